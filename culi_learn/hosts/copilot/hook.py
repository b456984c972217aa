"""Copilot CLI's payloads and replies, for hooks whose events are spelled as in Claude Code."""

import os

from culi_learn.hosts import nested_hook
from culi_learn.hosts.copilot import (
    EVENTS_FILE,
    HOOKS_FILE,
    SESSIONS_FOLDER,
    config_folder,
    split_exit_code,
)
from culi_learn.hosts.moment import Hook, Kind, Moment, Payload, Reply, Start
from culi_learn.system import quick_json
from culi_learn.system.home import plain_name
from culi_learn.system.shell import grammar_at

_KINDS = nested_hook.KINDS | {"PreCompact": Kind.COMPACTION}
_STARTS = {"new": Start.NEW, "startup": Start.NEW, "resume": Start.RESUMED}  # a fork is resumed
# Under an editor or a script it ends the session after each turn, before that is all written.
_REASONS_AFTER_A_TURN = ("complete", "error")
_SHELL_TOOLS = ("Bash", "powershell")
_WAIT_SECS = 4
_AGENT_WITH_INSTRUCTIONS = "general-purpose"

# What the client sends through the prompt's event by itself.
_CLIENTS_OWN = (
    "<system_notification>",
    "[Scheduled prompt #",
    "The user explicitly invoked the ",
    "You have not yet marked the task as complete",
)
_PLAN_MODE = "[[PLAN]]"
_REQUEST_IN_PLAN_MODE = "\nMy request: "

# In a transcript. A text's own quotes are escaped, so nothing that was said can match these.
_REWOUND = (b'"infoType":"rewind"', b'"pendingRewriteSources":["rewind"')
_GONE_ON = (b'"type":"user.message"', b'"type":"assistant.', b'"type":"session.resume"')
_TAIL_BYTES = 2**16


class CopilotHook(Hook):
    @property
    def kinds(self) -> dict[str, str]:
        return _KINDS

    def expects(self, event: str) -> bool:
        return False  # without `--host`, only `has_sent` shows it

    def has_sent(self, payload: Payload) -> bool:
        """It runs the lines in a project's Claude Code settings, whose payloads have no time."""
        return payload.line.host in (None, "claude") and "timestamp" in payload.fields

    def moment(self, payload: Payload) -> Moment:
        moment = Moment(self.host, _kind_of(payload))
        moment.subagent = payload.text("agent_id")
        # In a subagent, `session_id` is the subagent's own.
        moment.session_id = payload.text("parent_agent_id") or payload.text("session_id")
        moment.transcript = _transcript_of(moment.session_id)
        moment.started_in = payload.text("cwd")
        moment.working_folder = payload.text("cwd")
        moment.announces_compaction = True
        if moment.in_subagent:
            moment.has_instruction_files = payload.text("agent_type") == _AGENT_WITH_INSTRUCTIONS
        if moment.kind in (Kind.START, Kind.PROMPT):
            _describe_prompt(payload, moment)
        elif moment.is_at_a_tool:
            _describe_tool(payload, moment)
        elif moment.kind == Kind.SESSION_END:
            # A start waits for the first prompt, so a session can end with no start and no file.
            moment.resumes_unannounced = True
            if not os.path.isfile(moment.transcript):
                moment.kind = Kind.OTHER
        return moment

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        """Flat, since it silently drops most of what is inside `hookSpecificOutput`."""
        if reply.denial:
            return {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        if reply.answer:
            return {"decision": "block", "reason": reply.answer}
        output: dict[str, object] = {}
        if reply.notice:
            output |= {"type": "progress", "message": reply.notice}
        if reply.context:
            output["additionalContext"] = reply.context
        return output

    def printed(self, output: dict[str, object]) -> bytes:
        """Only a progress line is shown to the person, and all else on that line is lost."""
        if not output.keys() >= {"message", "additionalContext"}:
            return super().printed(output)
        progress = dict(output)
        context = {"additionalContext": progress.pop("additionalContext")}
        return quick_json.dumps(progress) + b"\n" + quick_json.dumps(context)

    def is_duplicate(self, payload: Payload) -> bool:
        if payload.line.host == self.host:
            return False
        from culi_learn.hosts.copilot.entries import runs_our_hook

        return runs_our_hook(os.path.join(config_folder(), HOOKS_FILE))


def _kind_of(payload: Payload) -> str:
    if not payload.event and "agentName" in payload.fields:  # the one payload that names no event
        return Kind.SUBAGENT_START
    if payload.event == "SessionEnd" and payload.text("reason") in _REASONS_AFTER_A_TURN:
        return Kind.TURN_END
    return _KINDS.get(payload.event, Kind.OTHER)


def _transcript_of(session_id: str) -> str:
    """Few payloads name it."""
    if not session_id:
        return ""
    folder = plain_name(session_id[:100])
    return os.path.join(config_folder(), SESSIONS_FOLDER, folder, EVENTS_FILE)


def _describe_prompt(payload: Payload, moment: Moment) -> None:
    moment.start = _STARTS.get(payload.text("source"), Start.OTHER)
    moment.prompt = _typed(payload.text("prompt").lstrip())
    is_at_a_terminal = _is_open_at_a_terminal(moment.session_id)
    moment.is_scripted = not is_at_a_terminal
    moment.shows_notices = is_at_a_terminal
    # An editor's prompts look like a script's from here. Unnoted, they stay in doubt.
    moment.notes_prompts = is_at_a_terminal
    moment.takes_commands = True
    moment.wait_secs = _WAIT_SECS
    if "COPILOT_PROJECT_DIR" in os.environ:  # which its agent's shell does not get
        moment.hook_marks = ("COPILOT_CLI",)
    if moment.kind == Kind.PROMPT:
        moment.has_lost_context = _was_just_rewound(moment.transcript)


def _typed(prompt: str) -> str:
    if prompt.startswith(_CLIENTS_OWN):
        return ""
    if prompt.startswith(_PLAN_MODE):
        return prompt.partition(_REQUEST_IN_PLAN_MODE)[2].lstrip()
    return prompt


def _is_open_at_a_terminal(session_id: str) -> bool:
    """No payload tells. The variable is also set for a piped prompt, and the list outlives a
    client that was killed, so both are needed."""
    if "COPILOT_LOADER_PID" not in os.environ:
        return False
    return session_id in quick_json.read(os.path.join(config_folder(), "open-sessions-state.json"))


def _was_just_rewound(transcript: str) -> bool:
    """`/rewind` and a cancelled prompt rebuild the context without what we gave at its start."""
    if not os.path.isfile(transcript):
        return False
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
            tail = file.read(_TAIL_BYTES)
    except OSError:
        return False
    return max(map(tail.rfind, _REWOUND)) > max(map(tail.rfind, _GONE_ON))


def _describe_tool(payload: Payload, moment: Moment) -> None:
    if payload.text("tool_name") in _SHELL_TOOLS:
        moment.command = payload.text("tool_input", "command")
        moment.grammar = grammar_at(moment.working_folder)
        # A command that exits badly counts as a tool that has run well.
        printed, code = split_exit_code(payload.text("tool_result", "text_result_for_llm"))
        if code and moment.kind == Kind.TOOL_RESULT:
            moment.kind = Kind.FAILURE
            moment.failure = f"Exit code {code}\n{printed}"
    else:
        _describe_files(payload, moment)
    if moment.kind == Kind.FAILURE:
        moment.failure = moment.failure or payload.text("error")
        moment.edits = ()  # nothing was written


def _describe_files(payload: Payload, moment: Moment) -> None:
    from culi_learn.hosts.copilot.edits import edits_of
    from culi_learn.hosts.patches import against_the_disk

    edits = edits_of(payload.value("tool_input"))
    if moment.kind == Kind.TOOL_USE:
        edits = against_the_disk(moment.working_folder, edits)
    moment.edits = tuple(edits)
    moment.paths = tuple(edit.path for edit in edits)
    viewed = payload.text("tool_input", "path")
    if viewed and not edits:
        moment.paths = (viewed,)


HOOK = CopilotHook
