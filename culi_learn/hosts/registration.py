"""Merge our hooks into a host's settings file, and take them out again."""

import copy
import json
import re
from pathlib import Path
from typing import Any

from culi_learn.hosts.hook_entries import entry, group, hooks_in, our_program
from culi_learn.system.errors import UsageError
from culi_learn.system.home import write_atomic


class SettingsFile:
    """Reading refuses a file that cannot be parsed. Nothing is written before `save`."""

    def __init__(self, host: str, path: str) -> None:
        self.host, self.path = host, path
        self._target = Path(path).resolve()  # a link stays a link
        try:
            self._text = self._target.read_bytes().decode() if self._target.exists() else ""
            self.settings: dict[str, Any] = json.loads(self._text.lstrip("\ufeff").strip() or "{}")
        except UnicodeDecodeError:
            raise self._refusal("it is not UTF-8 text") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not plain JSON ({error})") from None
        hooks = self.settings.get("hooks", {}) if isinstance(self.settings, dict) else None
        if not isinstance(hooks, dict):
            raise self._refusal("it must be an object, and so must its `hooks`")
        self._original: dict[str, Any] = copy.deepcopy(self.settings)

    @property
    def commands(self) -> dict[str, str]:
        """Our command for each event that has one."""
        return {
            event: hook["command"]
            for event, groups in self.settings.get("hooks", {}).items()
            for hook in hooks_in(groups)
            if our_program(hook)
        }

    def runs_on(self, event: str, matcher: str) -> bool:
        groups = self.settings.get("hooks", {}).get(event)
        ours = (g for g in groups or () if any(map(our_program, hooks_in([g]))))
        return any(g.get("matcher", "") in (matcher, "", "*") for g in ours)

    @property
    def has_plugin(self) -> bool:
        plugins = self.settings.get("enabledPlugins")
        names = [name for name, on in plugins.items() if on] if isinstance(plugins, dict) else []
        return any(name.partition("@")[0] == "culi-learn" for name in names)

    @property
    def is_changed(self) -> bool:
        return self.settings != self._original

    def register(self, matchers: dict[str, str], command: str = "") -> None:
        """Leave our hooks on exactly these events. Codex knows an approved hook by its position,
        so an entry of ours is updated where it stands, and a new one goes last."""
        for event in self.commands.keys() - matchers.keys():
            self._remove(event)
        for event, matcher in matchers.items():
            groups = self.settings.setdefault("hooks", {}).setdefault(event, [])
            if not isinstance(groups, list):
                raise self._refusal(f"`hooks.{event}` must be a list")
            if ours := [hook for hook in hooks_in(groups) if our_program(hook)]:
                ours[0].update(entry(self.host, command))
                kept = ours[0] if self.runs_on(event, matcher) else None
                self._remove(event, keeping=kept)
            if not self.runs_on(event, matcher):
                hooks = self.settings.setdefault("hooks", {})
                hooks.setdefault(event, []).append(group(self.host, matcher, command))

    def save(self) -> None:
        """Keeps the file's indentation, line ends and mode."""
        if not self.is_changed:
            return
        indent = re.search(r"\n([ \t]+)", self._text)
        text = json.dumps(self.settings, indent=indent[1] if indent else 2, ensure_ascii=False)
        text = "\ufeff" * self._text.startswith("\ufeff") + text + "\n" * (self._text[-1:] != "}")
        text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
        self._target.parent.mkdir(parents=True, exist_ok=True)
        mode = self._target.stat().st_mode & 0o777 if self._target.exists() else 0o600
        write_atomic(str(self._target), text.encode(errors="backslashreplace"), mode, durable=True)

    def _remove(self, event: str, keeping: object = None) -> None:
        """Only lists that this empties are removed with our entries."""
        hooks = self.settings["hooks"]
        for one in list(hooks[event]):
            kept = [h for h in hooks_in([one]) if h is keeping or not our_program(h)]
            if len(kept) < len(hooks_in([one])):
                one["hooks"] = kept
                hooks[event] = [other for other in hooks[event] if kept or other is not one]
        if not hooks[event]:
            del hooks[event]
        if not hooks:
            del self.settings["hooks"]

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self.path} was left as it is: {cause}. Mend it, then run this again.")
