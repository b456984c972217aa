"""What our extension sends from pi."""

from culi_learn.hosts.moment import Kind, Moment, Payload
from culi_learn.hosts.pi import tool_path, without_attachments
from culi_learn.hosts.plugin_hook import PluginHook
from culi_learn.system.shell import Grammar

# On Windows its `bash` tool runs Git Bash.
_SHELLS = {"bash": Grammar.POSIX, "powershell": Grammar.POWERSHELL}


class PiHook(PluginHook):
    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        moment.prompt = without_attachments(moment.prompt)
        # Words in doubt get no note, so they are learned from, and their card waits for approval.
        moment.notes_prompts = payload.value("is_in_doubt") is False
        return moment

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        tool = payload.text("tool")
        arguments = payload.value("input")
        moment.failure = payload.text("output")
        if tool in _SHELLS:
            moment.command = payload.text("input", "command")
            moment.grammar = _SHELLS[tool]
            return
        path = tool_path(payload.text("input", "path"))
        if not path or not isinstance(arguments, dict):
            return
        moment.paths = (path,)
        if moment.kind == Kind.FAILURE:
            return  # nothing was written
        if tool == "write" and moment.kind == Kind.TOOL_USE:
            from culi_learn.hosts.whole_file import overwriting

            content = payload.text("input", "content")
            moment.edits = (overwriting(moment.working_folder, path, content),)
        elif tool in ("write", "edit"):
            from culi_learn.hosts.pi.edits import edits_in

            moment.edits = edits_in(arguments)


HOOK = PiHook
