"""Our extension in pi's profile."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from culi_learn.hosts.installation import SwitchedOff
from culi_learn.hosts.pi import SETTINGS_FILE
from culi_learn.hosts.pi.settings import setting
from culi_learn.hosts.plugin_file import PluginFile


class PiExtension(PluginFile):
    file_name = os.path.join("extensions", "culi.js")
    source = Path(__file__).with_name("extension.js")
    events = ("start", "prompt", "tool_use", "tool_result", "failure", "turn_end", "session_end")

    def switched_off(self) -> SwitchedOff | None:
        profile = Path(self.path).parents[1]
        entry = self._excluding_entry(setting(profile, "extensions"))
        if entry:
            fix = f"Take `{entry}` out of `extensions` in {profile / SETTINGS_FILE}."
            return SwitchedOff("our extension is switched off", fix)
        return super().switched_off()

    def _excluding_entry(self, entries: object) -> str:
        """`-path`, which `pi config` writes, outranks `+path`, and that outranks `!pattern`."""
        if not isinstance(entries, list):
            return ""
        by_sign = {entry[0]: entry for entry in map(str, entries) if self._names_us(entry)}
        if "+" in by_sign:
            return by_sign.get("-", "")
        return by_sign.get("-") or by_sign.get("!", "")

    def _names_us(self, entry: str) -> bool:
        file = Path(self.path)
        paths = [Path(self.file_name).as_posix(), file.as_posix()]
        named = os.path.expanduser(entry[1:]).replace(os.sep, "/")
        if entry.startswith("!"):
            return any(fnmatchcase(path, named) for path in (*paths, file.name))
        return named.removeprefix("./") in paths


INSTALLATION = PiExtension
