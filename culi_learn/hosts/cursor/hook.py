"""Cursor's payloads and replies. It sends them to the lines in Claude Code's settings too."""

import os

from culi_learn.hosts.cursor import SUBAGENTS, TRANSCRIPTS, config_folder, slug_words
from culi_learn.hosts.moment import Hook, Kind, Moment, Payload, Reply, Start, text_at
from culi_learn.system import quick_json
from culi_learn.system.edit import Edit
from culi_learn.system.home import plain_name
from culi_learn.system.shell import grammar_at

_KINDS = {
    "sessionStart": Kind.START,
    "beforeSubmitPrompt": Kind.PROMPT,
    "preToolUse": Kind.TOOL_USE,
    "postToolUse": Kind.TOOL_RESULT,
    "postToolUseFailure": Kind.FAILURE,
    "preCompact": Kind.COMPACTION,
    "stop": Kind.TURN_END,
    "sessionEnd": Kind.SESSION_END,
}
_WAIT_SECS = 4
_PROMPTS_BETWEEN_DELIVERIES = 20  # no line in Claude Code's settings hears of a compaction


class CursorHook(Hook):
    # Before a tool, what is not JSON blocks the call, and some versions count no output as that.
    # An empty object decides nothing, so the person's own approval still applies.
    silence = b"{}"

    @property
    def kinds(self) -> dict[str, str]:
        return _KINDS

    def moment(self, payload: Payload) -> Moment:
        moment = Moment(self.host, _KINDS.get(payload.event, Kind.OTHER))
        moment.session_id = payload.text("conversation_id") or payload.text("session_id")
        roots = payload.texts("workspace_roots") or (os.environ.get("CURSOR_PROJECT_DIR", ""),)
        moment.started_in = _native(roots[0])
        moment.other_roots = tuple(map(_native, roots[1:]))
        moment.working_folder = _native(payload.text("cwd")) or moment.started_in
        moment.transcript = _native(payload.path("transcript_path"))
        if os.path.basename(os.path.dirname(moment.transcript)) == SUBAGENTS:
            moment.subagent = os.path.basename(moment.transcript).removesuffix(".jsonl")
        moment.resumes_unannounced = True
        moment.is_seen_by_prompts = True  # it rewrites the file, and its times are whole minutes
        moment.announces_compaction = True
        if payload.line.host != self.host:
            moment.has_tool_moments = False
            moment.prompts_between_deliveries = _PROMPTS_BETWEEN_DELIVERIES
        if moment.is_at_a_tool:
            _describe_tool(payload, moment)
            return moment
        moment.transcript = moment.transcript or _coming_transcript(moment)
        moment.start = Start.NEW
        moment.prompt = payload.text("prompt").lstrip()
        moment.notes_prompts = True  # a scripted run has no prompt hook
        moment.shows_notices = False
        moment.takes_commands = True
        moment.wait_secs = _WAIT_SECS
        return moment

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        if reply.denial:
            messages = dict.fromkeys(("agent_message", "user_message"), reply.denial)
            return {"permission": "deny", **messages}
        if reply.answer:
            return {"continue": False, "user_message": reply.answer}
        if not reply.context:
            return {}
        if _KINDS.get(payload.event) == Kind.PROMPT:
            return {"continue": True, "additional_context": reply.context}
        return {"additional_context": reply.context}

    def is_duplicate(self, payload: Payload) -> bool:
        if payload.line.host == self.host:
            return False
        from culi_learn.hosts.cursor.entries import runs_a_better_line

        return runs_a_better_line(payload)


def _native(path: str) -> str:
    """On Windows it writes a folder as in a URL, `/C:/src`."""
    if path[:1] == "/" and path[2:4] == ":/":
        return path[1:]
    return path


def _coming_transcript(moment: Moment) -> str:
    """It names no transcript until the file exists, which is after the first prompt."""
    if not (moment.session_id and moment.started_in):
        return ""
    projects = os.path.join(os.environ.get("CURSOR_DATA_DIR") or config_folder(), "projects")
    slug = "-".join(slug_words(moment.started_in))
    if os.path.isdir(projects):
        for name in os.listdir(projects):  # versions differ on case and on runs of dashes
            if slug_words(name.lower()) == slug_words(slug.lower()):
                slug = name
    session = plain_name(moment.session_id[:100])
    return os.path.join(projects, slug, TRANSCRIPTS, session, f"{session}.jsonl")


def _describe_tool(payload: Payload, moment: Moment) -> None:
    tool = payload.text("tool_name")
    arguments = _decoded(payload.value("tool_input"))
    moment.takes_context = moment.kind != Kind.TOOL_USE
    if tool == "Shell":
        moment.command = text_at(arguments, "command")
        folder = text_at(arguments, "working_directory") or text_at(arguments, "cwd")
        if folder:
            moment.working_folder = os.path.join(moment.working_folder, _native(folder))
        moment.grammar = grammar_at(moment.working_folder)
    else:
        _describe_files(tool, arguments, moment)
    if moment.kind == Kind.TOOL_USE:
        return
    moment.failure = _failure(payload)
    if moment.kind == Kind.FAILURE:
        moment.edits = ()  # nothing was written
    if moment.failure:
        moment.kind = Kind.FAILURE
    elif moment.kind == Kind.FAILURE:
        moment.kind = Kind.OTHER  # it was refused or interrupted


def _describe_files(tool: str, arguments: object, moment: Moment) -> None:
    from culi_learn.hosts.cursor.edits import edits_of, path_in

    edits: list[Edit] = edits_of(tool, arguments)
    if tool == "Write" and moment.kind == Kind.TOOL_USE:
        from culi_learn.hosts.whole_file import overwriting

        edits = [
            edit if edit.old_text else overwriting(moment.working_folder, edit.path, edit.new_text)
            for edit in edits
        ]
    moment.edits = tuple(edits)
    moment.paths = tuple(edit.path for edit in edits)
    if tool == "Read" and path_in(arguments):
        moment.paths = (path_in(arguments),)


def _failure(payload: Payload) -> str:
    """A command that exits badly may come with either event."""
    if payload.value("is_interrupt") or payload.text("failure_type") == "permission_denied":
        return ""
    result = _decoded(payload.value("tool_output"))
    if isinstance(result, dict) and result.get("exitCode"):
        output = "".join(text_at(result, key) for key in ("output", "stdout", "stderr"))
        return f"Exit code {result['exitCode']}\n{output}"
    return payload.text("error_message")


def _decoded(value: object) -> object:
    """It passes some objects as JSON in a string."""
    if not (isinstance(value, str) and value.startswith("{")):
        return value
    try:
        return quick_json.loads(value.encode(errors="replace"))
    except ValueError:
        return value


HOOK = CursorHook
