"""Gemini CLI's payloads and replies."""

from culi_learn.hosts.moment import Kind, Moment, Payload
from culi_learn.hosts.nested_hook import NestedHook

_OWN_KINDS = {
    "BeforeAgent": Kind.PROMPT,
    "BeforeTool": Kind.TOOL_USE,
    "AfterTool": Kind.FAILURE,
    "AfterAgent": Kind.TURN_END,
}
# It puts the cards from the session's start before a scripted prompt, and only there.
_CONTEXT_OPENER = "<hook_context>"
_CONTEXT_CLOSER = "</hook_context>"
_EXIT_CODE = "Exit Code: "
_PROMPTS_BETWEEN_DELIVERIES = 20  # it does not say when it has compressed the context


class GeminiHook(NestedHook):
    @property
    def kinds(self) -> dict[str, str]:
        return super().kinds | _OWN_KINDS

    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        moment.prompts_between_deliveries = _PROMPTS_BETWEEN_DELIVERIES
        return moment

    def prompt(self, payload: Payload) -> str:
        prompt = super().prompt(payload)
        if prompt.startswith(_CONTEXT_OPENER):
            return prompt.partition(_CONTEXT_CLOSER)[2].lstrip()
        return prompt

    def is_scripted(self, payload: Payload) -> bool:
        return payload.text("prompt").lstrip().startswith(_CONTEXT_OPENER)

    def failure(self, payload: Payload) -> str:
        output = payload.text("tool_response", "llmContent")
        error = payload.text("tool_response", "error", "message")
        _, has_exit_code, exit_code = output.rpartition(_EXIT_CODE)
        exited_badly = has_exit_code and exit_code[:1] in "123456789"
        if error or exited_badly:
            return f"{output}\n{error}"
        return ""

    def denial(self, payload: Payload, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}

    def inert(self, context: str) -> str:
        """It would put the file of an `@path` in its place."""
        return context.replace("@", "\\@")


HOOK = GeminiHook
