"""Claude Code's payloads and replies."""

import os

from culi_learn.hosts.claude import (
    SETTINGS_FILE,
    SHELL_MARKS,
    config_folder,
    is_scripted_entrypoint,
)
from culi_learn.hosts.moment import Moment, Payload
from culi_learn.hosts.nested_hook import NestedHook
from culi_learn.system.edit import Edit
from culi_learn.system.shell import Grammar

_WAIT_SECS = 4
_ANSWERED = "culi-learn has handled this prompt."


class ClaudeHook(NestedHook):
    def expects(self, event: str) -> bool:
        return super().expects(event) and event != "PostToolUse"  # we install no line there

    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        # Its `cwd` follows the agent around, but a session belongs where it started.
        moment.started_in = os.environ.get("CLAUDE_PROJECT_DIR") or moment.working_folder
        moment.wait_secs = _WAIT_SECS
        if _was_started_as_a_hook():
            moment.hook_marks = SHELL_MARKS
        return moment

    def stopped_prompt(self, answer: str) -> dict[str, object]:
        """A blocked prompt would stay in the input box, and begin the next one. The model reads
        `stopReason` at its next turn, so the answer, which may quote a held card, goes apart."""
        return {"continue": False, "stopReason": _ANSWERED, "systemMessage": answer}

    def is_scripted(self, payload: Payload) -> bool:
        return is_scripted_entrypoint(os.environ.get("CLAUDE_CODE_ENTRYPOINT", ""))

    def grammar(self, payload: Payload) -> str:
        """On Windows its `Bash` tool runs Git Bash."""
        if payload.text("tool_name") == "PowerShell":
            return Grammar.POWERSHELL
        return Grammar.POSIX

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        notebook = payload.text("tool_input", "notebook_path")
        if not notebook:
            super().describe_tool(payload, moment)
            return
        moment.paths = (notebook,)
        moment.edits = (Edit(notebook, payload.text("tool_input", "new_source")),)

    def written(self, payload: Payload, path: str, content: str) -> Edit:
        old_text = payload.text("tool_response", "originalFile")
        is_new_file = payload.text("tool_response", "type") == "create"
        return Edit(path, content, old_text, is_new_file=is_new_file)

    def is_duplicate(self, payload: Payload) -> bool:
        """It runs a hook twice when that is both in a plugin and in the settings."""
        is_bare_line_in_a_plugin = "CLAUDE_PLUGIN_ROOT" in os.environ and not payload.line.home
        if not (payload.line.is_plugin or is_bare_line_in_a_plugin):
            return False
        from culi_learn.hosts.nested_entries import is_registered

        settings_file = os.path.join(config_folder(), SETTINGS_FILE)
        return is_registered(settings_file, payload.event, payload.text("tool_name"))


def _was_started_as_a_hook() -> bool:
    """And not from its agent's shell, which has the same mark."""
    is_a_tool_call = os.environ.get("AI_AGENT", "").endswith("_agent")
    return "CLAUDE_PROJECT_DIR" in os.environ and not is_a_tool_call


HOOK = ClaudeHook
