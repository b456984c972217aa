"""Our hooks in Gemini CLI's settings."""

from culi_learn.hosts.installation import SwitchedOff
from culi_learn.hosts.nested_settings import NestedSettings, On


class GeminiSettings(NestedSettings):
    file_name = "settings.json"
    hooks = (
        On("SessionStart"),
        On("BeforeAgent"),
        On("AfterTool", "run_shell_command|read_file"),
        On("AfterAgent"),
        On("SessionEnd"),
    )
    guard_hooks = (On("BeforeTool", "run_shell_command"),)
    timeout = 5000  # milliseconds
    shipped_file = "gemini.json"

    def switched_off(self) -> SwitchedOff | None:
        config = self.settings.get("hooksConfig")
        if isinstance(config, dict) and config.get("enabled") is False:
            fix = f"Set `hooksConfig.enabled` to true in {self.path}."
            return SwitchedOff("all hooks are switched off", fix)
        return super().switched_off()


INSTALLATION = GeminiSettings
