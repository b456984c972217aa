"""Our plugin in OpenCode's profile. Both versions load it, without approval."""

import os
from pathlib import Path

from culi_learn.documents import json_text
from culi_learn.hosts.installation import SwitchedOff
from culi_learn.hosts.plugin_file import PluginFile

_SWITCHED_OFF = "-culi-learn"  # in version 2, before the id that plugin.js exports


class OpenCodePlugin(PluginFile):
    file_name = os.path.join("plugins", "culi.js")
    source = Path(__file__).with_name("plugin.js")
    events = (
        "start",
        "subagent_start",
        "prompt",
        "tool_result",
        "failure",
        "turn_end",
        "session_end",
    )

    def switched_off(self) -> SwitchedOff | None:
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return SwitchedOff("OPENCODE_PURE switches its plugins off", "Unset OPENCODE_PURE.")
        for name in ("opencode.json", "opencode.jsonc"):
            settings = Path(self.path).parents[1] / name
            if _SWITCHED_OFF in _plugins_in(settings):
                fix = f'Take "{_SWITCHED_OFF}" out of `plugins` in {settings}.'
                return SwitchedOff("our plugin is switched off", fix)
        return super().switched_off()


def _plugins_in(file: Path) -> list[object]:
    """The client itself reports a file that it cannot read."""
    plugins = json_text.field_in(file, "plugins", allows_trailing_commas=True)
    if not isinstance(plugins, list):
        return []
    return plugins


INSTALLATION = OpenCodePlugin
