"""Our hooks in Claude Code's settings."""

import os

from culi_learn.hosts.claude import SETTINGS_FILE
from culi_learn.hosts.installation import Launch
from culi_learn.hosts.nested_entries import Entry
from culi_learn.hosts.nested_settings import NestedSettings, On, Start
from culi_learn.system.command_lines import SH, Command, shell_of, shell_on

_PLUGIN = "culi-learn"
# One hook carries both cards and denials, so none is needed after a tool that has run well.
_BEFORE_A_TOOL = On("PreToolUse", "Bash|PowerShell|Monitor|Read|Edit|MultiEdit|Write|NotebookEdit")


class ClaudeSettings(NestedSettings):
    file_name = SETTINGS_FILE
    hooks = (
        On("SessionStart"),
        On("UserPromptSubmit"),
        On("SubagentStart"),
        _BEFORE_A_TOOL,
        On("PostToolUseFailure", "Bash|PowerShell|Read"),
        On("Stop"),
        On("SessionEnd"),
    )
    guard_hooks = (_BEFORE_A_TOOL,)
    first_tool_hooks = (On("PostToolUseFailure", "Bash|Read"),)
    first_guard_hooks = (On("PreToolUse", "Bash"),)
    timeout = 5  # seconds
    shipped_file = "hooks.json"  # where it looks in a plugin
    shipped_arguments = ("--plugin",)

    @property
    def has_plugin(self) -> bool:
        plugins = self.settings.get("enabledPlugins")
        if not isinstance(plugins, dict):
            return False
        for plugin, is_enabled in plugins.items():
            name, _, _marketplace = plugin.partition("@")
            if is_enabled and name == _PLUGIN:
                return True
        return False

    @property
    def plugin_removal(self) -> str:
        return "Remove it with /plugin in Claude Code."

    def _start(self, commands: list[Command]) -> Start:
        """On Windows its shell is Git Bash or PowerShell, and both are slow to start. With `args`
        it uses neither. A launcher that is gone or broken never exits 2, so it blocks nothing."""
        if shell_on(self.platform) is SH:
            return super()._start(commands)
        # Only a shell can choose between machines. Going back would break the other one again.
        was_shared = any(entry.hook.get("shell") == "powershell" for entry in self._all_entries)
        if was_shared or len(commands) > 1:
            return super()._start(commands) | {"shell": "powershell"}
        program, *arguments = commands[0]
        return {"command": os.path.normpath(os.path.expanduser(program)), "args": arguments}

    def _launch_of_entry(self, entry: Entry) -> Launch:
        line = entry.hook["command"]
        if "args" in entry.hook:
            return Launch(line, entry.commands, entry.commands[0])
        is_for_git_bash = shell_of(line) is SH and shell_on(self.platform) is not SH
        if is_for_git_bash:  # which only Claude Code knows how to find
            return Launch(line, entry.commands, entry.commands[0])
        return super()._launch_of_entry(entry)


INSTALLATION = ClaudeSettings
