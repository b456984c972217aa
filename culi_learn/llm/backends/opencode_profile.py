"""The profile that OpenCode runs with: the user's provider, and nothing else of theirs."""

import json
import time
from collections.abc import Mapping
from typing import Any

from culi_learn.llm.backend import Request
from culi_learn.llm.backends.client import isolating
from culi_learn.llm.backends.provider_client import script
from culi_learn.llm.backends.wire import count, text
from culi_learn.llm.workspace import Workspace

AGENT = "culi-learn"

_SWITCHED_OFF = (
    "AUTOUPDATE",
    "CLAUDE_CODE",
    "EXTERNAL_SKILLS",
    "LSP_DOWNLOAD",
    "MODELS_FETCH",
    "PROJECT_CONFIG",
)
# Version 1 installs this package into a config folder from npm, unless it seems to be there.
_LOCK_FILE = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
_RENEWAL_MARGIN_SECS = 6 * 60  # the client renews a token shortly before it ends


def write(
    space: Workspace, request: Request, provider: str, sections: Mapping[str, object], major: int
) -> dict[str, str]:
    """Returns the variables that make the client use it. `sections` define the provider."""
    nothing_allowed = {"*": "deny"}
    agent = {"mode": "primary", "prompt": request.system_with_schema, "permission": nothing_allowed}
    config = {
        "agent": {AGENT: agent},
        "permission": nothing_allowed,
        "enabled_providers": [provider],
        "compaction": {"auto": False},
        "share": "disabled",
        "snapshot": False,
        **sections,
    }
    space.write("config/opencode/opencode.json", json.dumps(config, ensure_ascii=False))
    space.write("config/opencode/plugins/limits.js", script("opencode_limits.js"))
    space.write("config/opencode/package-lock.json", json.dumps(_LOCK_FILE))
    (space.files / "config/opencode/node_modules").mkdir(exist_ok=True)
    env = isolating(space) | {
        "XDG_CONFIG_HOME": str(space.files / "config"),
        "XDG_STATE_HOME": str(space.files / "state"),
        "OPENCODE_CONFIG_DIR": str(space.files / "config" / "opencode"),
        "OPENCODE_CONFIG": "",
        "OPENCODE_CONFIG_CONTENT": "",
        # Hides ~/.opencode, ~/.claude and ~/.agents, and leaves a cloud's credentials in sight.
        "OPENCODE_TEST_HOME": str(space.files),
        "OPENCODE_DB": str(space.files / "opencode.db"),
        "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": str(request.max_output_tokens),
        "CULI_MAX_OUTPUT_TOKENS": str(request.max_output_tokens),
    }
    for feature in _SWITCHED_OFF:
        env[f"OPENCODE_DISABLE_{feature}"] = "1"
    if major > 1:  # version 1 keeps its data folder, to use and renew the logins there
        env["XDG_DATA_HOME"] = str(space.files / "data")
    return env


def is_due_for_renewal(login: dict[str, Any]) -> bool:
    ends_at = count(login, "expires") / 1000
    return 0 < ends_at < time.time() + _RENEWAL_MARGIN_SECS


def lent(provider: str, login: dict[str, Any]) -> str:
    """A login of version 2, as `opencode auth import` takes it.

    Renewing a copy would use up the refresh token and sign the user out, so that stays behind.
    GitHub's login has its only token in that field, and is never renewed.
    """
    if text(login, "refresh") and not provider.startswith("github-copilot"):
        login = login | {"refresh": ""}
    entry = {"id": "cred_culi", "integrationID": provider, "label": AGENT, "active": True}
    return json.dumps([entry | {"value": login}])
