"""Gemini CLI's payloads and replies."""

import os

from culi_learn.hosts.gemini import CONTEXT_OPENER
from culi_learn.hosts.moment import Kind, Moment, Payload, Reply
from culi_learn.hosts.nested_hook import NestedHook
from culi_learn.system.edit import Edit

_OWN_KINDS = {
    "BeforeAgent": Kind.PROMPT,
    "BeforeTool": Kind.TOOL_USE,
    "AfterTool": Kind.FAILURE,
    "AfterAgent": Kind.TURN_END,
}
_CONTEXT_CLOSER = "</hook_context>"
_WAIT_SECS = 4
_EXIT_CODE = "Exit Code: "
_PROMPTS_BETWEEN_DELIVERIES = 20  # it does not say when it has compressed the context


class GeminiHook(NestedHook):
    @property
    def kinds(self) -> dict[str, str]:
        return super().kinds | _OWN_KINDS

    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        moment.prompts_between_deliveries = _PROMPTS_BETWEEN_DELIVERIES
        moment.wait_secs = _WAIT_SECS
        moment.takes_context = moment.kind != Kind.TOOL_USE
        if moment.kind == Kind.FAILURE:
            moment.edits = ()  # nothing was written
        return moment

    def prompt(self, payload: Payload) -> str:
        prompt = super().prompt(payload)
        if prompt.startswith(CONTEXT_OPENER):
            return prompt.partition(_CONTEXT_CLOSER)[2].lstrip()
        return prompt

    def is_scripted(self, payload: Payload) -> bool:
        return payload.text("prompt").lstrip().startswith(CONTEXT_OPENER)

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        super().describe_tool(payload, moment)
        folder = payload.text("tool_input", "dir_path")
        if moment.command and folder:
            moment.working_folder = os.path.normpath(os.path.join(moment.working_folder, folder))
        if payload.text("tool_name") == "read_many_files":
            moment.paths = payload.texts("tool_input", "include")

    def written(self, payload: Payload, path: str, content: str) -> Edit:
        old_text = payload.text("tool_response", "returnDisplay", "originalContent")
        is_new_file = payload.value("tool_response", "returnDisplay", "isNewFile") is True
        return Edit(path, content, old_text, is_new_file=is_new_file)

    def failure(self, payload: Payload) -> str:
        output = payload.text("tool_response", "llmContent")
        error = payload.text("tool_response", "error", "message")
        _, has_exit_code, exit_code = output.rpartition(_EXIT_CODE)
        exited_badly = has_exit_code and exit_code[:1] in "123456789"
        is_about_a_file = payload.text("tool_input", "file_path")  # whose text is then the output
        if error or (exited_badly and not is_about_a_file):
            return f"{output}\n{error}"
        return ""

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        if self.kinds.get(payload.event) == Kind.START and not reply.context:
            # Only the context from the start, however blank, shows a prompt to be scripted.
            reply = Reply(context=" ", notice=reply.notice)
        return super().output(payload, reply)

    def denial(self, payload: Payload, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}

    def inert(self, context: str) -> str:
        """It would put the file of an `@path` in its place."""
        return context.replace("@", "\\@")


HOOK = GeminiHook
