"""Our hooks in Cursor's hooks.json."""

import json

from culi_learn.hosts.cursor import HOOKS_FILE
from culi_learn.hosts.cursor.edits import WRITING_TOOLS
from culi_learn.hosts.cursor.entries import flat_entries
from culi_learn.hosts.hook_commands import is_here
from culi_learn.hosts.nested_entries import Entry
from culi_learn.hosts.nested_settings import NestedSettings, On, Start
from culi_learn.system.command_lines import POWERSHELL, SH, Command, shell_on
from culi_learn.system.home import Home

_GUARDED = "|".join(("Shell", *WRITING_TOOLS))
_VERSION = {"version": 1}


class CursorSettings(NestedSettings):
    """It differs from the nested kind only in having no groups."""

    file_name = HOOKS_FILE
    hooks = (
        On("sessionStart"),
        On("beforeSubmitPrompt"),
        On("postToolUse", f"Read|{_GUARDED}"),
        On("postToolUseFailure", "Read|Shell"),
        On("preCompact"),
        On("stop"),
        On("sessionEnd"),
    )
    guard_hooks = (On("preToolUse", _GUARDED),)
    first_tool_hooks = tuple(on for on in hooks if on.matcher)
    first_guard_hooks = guard_hooks
    allows_comments = True
    timeout = 5  # seconds
    after_removal = (
        "Cursor also runs the hooks in Claude Code's settings. While ours are there, they serve it "
        "and learn from it. To end that, turn off third-party imports in Cursor's settings."
    )

    def entries(self, event: str) -> list[Entry]:
        return flat_entries(self.settings.get("hooks", {}).get(event))

    def install(self, home: Home, *, guards: bool) -> None:
        self.settings = _VERSION | self.settings
        super().install(home, guards=guards)

    def _start(self, commands: list[Command]) -> Start:
        """Cursor puts the payload's redirection around the line, which must be one command.

        It needs no `|| true`: a hook that is gone never exits 2, and only that blocks.
        """
        if shell_on(self.platform) is SH:
            return {"command": SH.group(commands)}
        return {"command": POWERSHELL.call(next(filter(is_here, commands), commands[0]))}

    def _remove(self, event: str, keeping: list[Entry] | None = None) -> None:
        """`hooks` stays even when it is empty, since Cursor refuses a file without it."""
        hooks = self.settings["hooks"]
        kept_positions = [entry.position for entry in keeping or ()]
        for entry in reversed(self.entries(event)):
            if entry.position not in kept_positions:
                del hooks[event][entry.position[0]]
        if not hooks[event]:
            del hooks[event]

    def _our_part(self) -> str:
        hooks = {event: [entry.hook for entry in self.entries(event)] for event in self.commands}
        return json.dumps(_VERSION | {"hooks": hooks}, indent=2)

    @classmethod
    def _hook(cls, start: Start) -> dict[str, object]:
        return {**start, "timeout": cls.timeout}

    @classmethod
    def _group(cls, matcher: str, start: Start) -> dict[str, object]:
        if matcher:
            return cls._hook(start) | {"matcher": matcher}
        return cls._hook(start)


INSTALLATION = CursorSettings
