"""The hook of a host that nests its replies in `hookSpecificOutput`, with payloads to match."""

from culi_learn.hosts.moment import Hook, Kind, Moment, Payload, Reply, Start, text_at
from culi_learn.system.edit import Edit
from culi_learn.system.shell import grammar_at

KINDS = {
    "SessionStart": Kind.START,
    "SubagentStart": Kind.SUBAGENT_START,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.TOOL_USE,
    "PostToolUse": Kind.TOOL_RESULT,
    "PostToolUseFailure": Kind.FAILURE,
    "Stop": Kind.TURN_END,
    "SessionEnd": Kind.SESSION_END,
}
_STARTS = {
    "startup": Start.NEW,
    "resume": Start.RESUMED,
    "fork": Start.FORKED,
    "compact": Start.COMPACTED,
}
_AGENTS_WITHOUT_INSTRUCTIONS = ("Explore", "Plan")


class NestedHook(Hook):
    @property
    def kinds(self) -> dict[str, str]:
        return KINDS

    def moment(self, payload: Payload) -> Moment:
        moment = Moment(self.host, self.kinds.get(payload.event, Kind.OTHER))
        moment.session_id = payload.text("session_id")
        moment.transcript = payload.path("transcript_path")
        moment.is_transcript_rewritten = moment.transcript.endswith(".json")
        moment.started_in = payload.text("cwd")
        moment.working_folder = payload.text("cwd")
        moment.subagent = payload.text("agent_id")
        if moment.kind == Kind.SUBAGENT_START:
            agent = payload.text("agent_type")
            moment.has_instruction_files = agent not in _AGENTS_WITHOUT_INSTRUCTIONS
        if moment.kind in (Kind.START, Kind.PROMPT):
            moment.start = _STARTS.get(payload.text("source"), Start.OTHER)
            moment.prompt = _typed(self.prompt(payload))
            moment.is_scripted = self.is_scripted(payload)
            moment.is_unattended = moment.is_scripted
            moment.takes_commands = True
        if moment.is_at_a_tool:
            self.describe_tool(payload, moment)
        if moment.kind == Kind.FAILURE:
            moment.failure = self.failure(payload)
            if not moment.failure:  # some hosts have one event for success and failure
                moment.kind = Kind.TOOL_RESULT
        return moment

    def prompt(self, payload: Payload) -> str:
        return payload.text("prompt").lstrip()

    def is_scripted(self, payload: Payload) -> bool:
        raise NotImplementedError

    def grammar(self, payload: Payload) -> str:
        """Of the line that a tool call runs."""
        return grammar_at(payload.text("cwd"))

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        moment.command = payload.text("tool_input", "command")
        moment.grammar = self.grammar(payload)
        path = payload.text("tool_input", "file_path")
        if not path:
            return
        moment.paths = (path,)
        tool_input = payload.fields["tool_input"]
        assert isinstance(tool_input, dict)  # it has given a path
        if "content" not in tool_input:
            moment.edits = tuple(_replacements(path, tool_input))
            return
        content = text_at(tool_input, "content")
        if moment.kind == Kind.TOOL_USE:
            from culi_learn.hosts.whole_file import overwriting

            moment.edits = (overwriting(moment.working_folder, path, content),)
        else:
            moment.edits = (self.written(payload, path, content),)

    def written(self, payload: Payload, path: str, content: str) -> Edit:
        """A whole file that has been written. Only the tool's response knows what was there."""
        return Edit(path, content)

    def failure(self, payload: Payload) -> str:
        """The output of a tool call if it failed, else ""."""
        if payload.fields.get("is_interrupt"):
            return ""
        return payload.text("error")

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        """No key is sent without need: Codex discards a reply with one that it does not know."""
        if reply.denial:
            return self.denial(payload, reply.denial)
        if reply.answer:
            return self.stopped_prompt(reply.answer)
        output: dict[str, object] = {}
        if reply.notice:
            output["systemMessage"] = reply.notice
        if reply.context:
            output["hookSpecificOutput"] = {
                "hookEventName": payload.event,
                "additionalContext": self.inert(reply.context),
            }
        return output

    def denial(self, payload: Payload, reason: str) -> dict[str, object]:
        decision = {
            "hookEventName": payload.event,
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return {"hookSpecificOutput": decision}

    def stopped_prompt(self, answer: str) -> dict[str, object]:
        return {"decision": "block", "reason": answer}

    def inert(self, context: str) -> str:
        """Break what the host would act on in the text for the model."""
        return context


def _typed(prompt: str) -> str:
    """A background task reports through the prompt's event too."""
    if prompt.startswith("<task-notification>"):
        return ""
    return prompt


def _replacements(path: str, tool_input: dict[str, object]) -> list[Edit]:
    replacements = tool_input.get("edits")
    if not isinstance(replacements, list):
        replacements = [tool_input]
    edits = []
    for replacement in replacements:
        new_text = text_at(replacement, "new_string")
        old_text = text_at(replacement, "old_string")
        if new_text or old_text:
            # Replacing nothing is how these tools create a file.
            edits.append(Edit(path, new_text, old_text, is_new_file=not old_text))
    return edits
