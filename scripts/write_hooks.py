"""Write the files in hooks/ from the tables that `culi install` uses."""

import json
import shlex
from pathlib import Path

from culi_learn.hosts import registry
from culi_learn.hosts.nested_settings import NestedSettings

FOLDER = Path(__file__).parents[1] / "hooks"
PLUGIN_HOOKS = FOLDER / "hooks.json"
# The project is on no package index, where its bare name could be anyone's.
HOW_TO_INSTALL = (
    "culi: the plugin cannot run culi-hook, so it does nothing. "
    "Run `uv tool install --force .` in a clone of culi-learn, "
    "and start Claude Code with culi-hook on the PATH."
)


def shipped_files() -> dict[Path, str]:
    texts = {}
    for host in registry.hosts():
        settings = host.installation_class
        if issubclass(settings, NestedSettings) and settings.shipped_file:
            texts[FOLDER / settings.shipped_file] = settings.shipped_text(host)
    texts[PLUGIN_HOOKS] = _with_notice(texts[PLUGIN_HOOKS])
    return texts


def _with_notice(text: str) -> str:
    """The hook always exits 0, so a failure means that it is missing or its Python is gone."""
    settings = json.loads(text)
    (group,) = settings["hooks"]["SessionStart"]
    (hook,) = group["hooks"]
    reply = shlex.quote(json.dumps({"systemMessage": HOW_TO_INSTALL}))
    # The event comes again after each compaction. Only the shell's built-ins are sure to be there.
    tell = f"""{{ read -r event; case $event in *'"compact"'*) ;; *) echo {reply} ;; esac; }}"""
    hook["command"] = hook["command"].replace("|| true", f"|| {tell} || true")
    return json.dumps(settings, indent=2) + "\n"


if __name__ == "__main__":
    for file, text in shipped_files().items():
        file.write_text(text)
