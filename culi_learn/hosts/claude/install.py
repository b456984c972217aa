"""Our hooks in Claude Code's settings."""

from culi_learn.hosts.claude import SETTINGS_FILE
from culi_learn.hosts.nested_settings import NestedSettings, On

_PLUGIN = "culi-learn"


class ClaudeSettings(NestedSettings):
    file_name = SETTINGS_FILE
    hooks = (
        On("SessionStart"),
        On("UserPromptSubmit"),
        On("SubagentStart"),
        On("PostToolUseFailure", "Bash|Read"),
        On("Stop"),
        On("SessionEnd"),
    )
    guard_hooks = (On("PreToolUse", "Bash"),)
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


INSTALLATION = ClaudeSettings
