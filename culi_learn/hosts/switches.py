"""Reasons for which a host would silently skip hooks that are registered."""

import hashlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from culi_learn.hosts.hook_entries import hooks_in, our_program
from culi_learn.hosts.registration import SettingsFile
from culi_learn.system.text import count

CODEX_APPROVAL = "Start Codex, and approve the new hooks at its “Hooks need review” prompt."


def switched_off(file: SettingsFile) -> tuple[str, str] | None:
    """The cause and the fix."""
    if file.settings.get("disableAllHooks"):
        return "all hooks are switched off", f"Remove `disableAllHooks` from {file.path}."
    switch = file.settings.get("hooksConfig")
    if isinstance(switch, dict) and switch.get("enabled") is False:
        return "all hooks are switched off", f"Set `hooksConfig.enabled` to true in {file.path}."
    if file.host == "codex" and (events := _unapproved(file)):
        return f"it skips {count(len(events), 'hook')} of ours, not yet approved", CODEX_APPROVAL
    return None


def _unapproved(file: SettingsFile) -> list[str]:
    """Read for diagnosis only: approving is the user's step."""
    try:
        config = tomllib.loads(Path(file.path).with_name("config.toml").read_text("utf-8-sig"))
        approved = {key: s.get("trusted_hash") for key, s in config["hooks"]["state"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        approved = {}
    events = []
    for event in file.commands:
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for at, group in enumerate(file.settings["hooks"][event]):
            for index, hook in enumerate(hooks_in([group])):
                stored = approved.get(f"{file.path}:{name}:{at}:{index}")
                # How a matcher enters the hash is not known, so there any approval counts.
                if our_program(hook) and not (
                    stored and ("matcher" in group or stored == _hash(name, hook))
                ):
                    events.append(event)
    return events


def _hash(event: str, hook: dict[str, Any]) -> str:
    identity = {"event_name": event, "hooks": [{"async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()
