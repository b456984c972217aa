"""The hook of a host that nests its replies in `hookSpecificOutput`, with payloads to match."""

from culi_learn.hosts.moment import Edit, Hook, Kind, Moment, Payload, Reply, Start, text_at

_KINDS = {
    "SessionStart": Kind.START,
    "SubagentStart": Kind.SUBAGENT_START,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.TOOL_USE,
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
        return _KINDS

    def moment(self, payload: Payload) -> Moment:
        moment = Moment(self.host, self.kinds.get(payload.event, Kind.OTHER))
        moment.session_id = payload.text("session_id")
        moment.transcript = payload.path("transcript_path")
        moment.is_transcript_rewritten = moment.transcript.endswith(".json")
        moment.started_in = payload.text("cwd")
        moment.working_folder = payload.text("cwd")
        moment.in_subagent = bool(payload.text("agent_id"))
        if moment.kind == Kind.SUBAGENT_START:
            agent = payload.text("agent_type")
            moment.has_instruction_files = agent not in _AGENTS_WITHOUT_INSTRUCTIONS
        if moment.kind in (Kind.START, Kind.PROMPT):
            moment.start = _STARTS.get(payload.text("source"), Start.OTHER)
            moment.prompt = _typed(self.prompt(payload))
            moment.is_scripted = self.is_scripted(payload)
            moment.is_unattended = moment.is_scripted
        if moment.kind in (Kind.TOOL_USE, Kind.FAILURE):
            self.describe_tool(payload, moment)
        if moment.kind == Kind.FAILURE:
            moment.failure = self.failure(payload)
            if not moment.failure:  # some hosts have one event for success and failure
                moment.kind = Kind.OTHER
        return moment

    def prompt(self, payload: Payload) -> str:
        return payload.text("prompt").lstrip()

    def is_scripted(self, payload: Payload) -> bool:
        raise NotImplementedError

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        moment.command = payload.text("tool_input", "command")
        path = payload.text("tool_input", "file_path")
        if path:
            moment.paths = (path,)
            moment.edits = tuple(_edits(path, payload.fields["tool_input"]))

    def failure(self, payload: Payload) -> str:
        """The output of a tool call if it failed, else ""."""
        if payload.fields.get("is_interrupt"):
            return ""
        return payload.text("error")

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        """No key is sent without need: Codex discards a reply with one that it does not know."""
        if reply.denial:
            return self.denial(payload, reply.denial)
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

    def inert(self, context: str) -> str:
        """Break what the host would act on in the text for the model."""
        return context


def _typed(prompt: str) -> str:
    """A background task reports through the prompt's event too."""
    if prompt.startswith("<task-notification>"):
        return ""
    return prompt


def _edits(path: str, tool_input: object) -> list[Edit]:
    if not isinstance(tool_input, dict):
        return []
    if "content" in tool_input:
        return [Edit(path, text_at(tool_input, "content"))]
    replacements = tool_input.get("edits")
    if not isinstance(replacements, list):
        replacements = [tool_input]
    edits = []
    for replacement in replacements:
        new_text = text_at(replacement, "new_string")
        old_text = text_at(replacement, "old_string")
        if new_text or old_text:
            edits.append(Edit(path, new_text, old_text))
    return edits
