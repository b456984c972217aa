"""Our hooks in Gemini CLI's settings."""

from culi_learn.hosts.installation import SwitchedOff
from culi_learn.hosts.nested_settings import NestedSettings, On


class GeminiSettings(NestedSettings):
    file_name = "settings.json"
    hooks = (
        On("SessionStart"),
        On("BeforeAgent"),
        On("AfterTool", "run_shell_command|read_file|read_many_files|write_file|replace"),
        On("AfterAgent"),
        On("SessionEnd"),
    )
    guard_hooks = (On("BeforeTool", "run_shell_command|write_file|replace"),)
    first_tool_hooks = (On("AfterTool", "run_shell_command|read_file"),)
    first_guard_hooks = (On("BeforeTool", "run_shell_command"),)
    allows_comments = True
    timeout = 5000  # milliseconds
    shipped_file = "gemini.json"

    def switched_off(self) -> SwitchedOff | None:
        config = self.settings.get("hooksConfig")
        if not isinstance(config, dict):
            config = {}
        if config.get("enabled") is False:
            fix = f"Set `hooksConfig.enabled` to true in {self.path}."
            return SwitchedOff("all hooks are switched off", fix)
        disabled = config.get("disabled")
        for entry in self._all_entries:
            name = entry.hook.get("name") or entry.hook["command"]
            if isinstance(disabled, list) and name in disabled:
                fix = f"Take it out of `hooksConfig.disabled` in {self.path}."
                return SwitchedOff("our hook is switched off", fix)
        return super().switched_off()


INSTALLATION = GeminiSettings
