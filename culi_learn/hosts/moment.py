"""What passes between a host and our hook: its payload becomes a moment, and our reply its JSON.

These are plain classes, since `dataclasses`, `enum` and `abc` are too slow to import in a hook.
"""

import os

from culi_learn.system import quick_json
from culi_learn.system.edit import Edit
from culi_learn.system.shell import Grammar


class Kind:
    START = "start"  # of a context: also after a resume, a fork or a compaction
    SUBAGENT_START = "subagent start"
    PROMPT = "prompt"
    TOOL_USE = "tool use"  # before the tool runs
    TOOL_RESULT = "tool result"  # after it has run well
    FAILURE = "failure"  # of a tool call
    COMPACTION = "compaction"  # the context is lost, and no start will follow
    TURN_END = "turn end"
    SESSION_END = "session end"
    OTHER = "other"


class Start:
    """How a context came to start."""

    NEW = "new"
    RESUMED = "resumed"
    FORKED = "forked"
    COMPACTED = "compacted"
    OTHER = "other"


class Moment:
    """One point in a session, in no host's words. What a host cannot tell keeps its default."""

    # The session. `transcript` is what the host's `Sessions` knows it by.
    session_id = ""
    transcript = ""
    is_transcript_rewritten = False  # in place, so that its size marks no point in the session
    is_seen_by_prompts = False  # neither its size nor its times mark what a hook has missed
    written_at = 0.0  # at a start, the session's last write, if it is no file whose time shows that
    started_in = ""  # the folder that it belongs to
    other_roots: tuple[str, ...] = ()  # of a workspace that has several
    working_folder = ""  # where the agent is now
    subagent = ""  # its id, if this happens in one and the host says so
    has_instruction_files = True  # whether this agent was given them
    # If the host does not say when it has compacted, cards come again after so many prompts.
    prompts_between_deliveries = 0
    resumes_unannounced = False  # an old session goes on with a prompt, and no start
    has_tool_moments = True  # whether this line's settings bring cards at tool calls
    announces_compaction = False  # as `Kind.COMPACTION`, so a tool call may be owed the cards

    # At a start or a prompt.
    start = Start.OTHER
    prompt = ""  # only what was typed
    is_scripted = False  # a program wrote the prompt, or may have
    has_lost_context = False  # since the last prompt, as by a rewind, and no start has followed
    is_unattended = False  # surely nobody reads our notices
    shows_notices = True
    notes_prompts = False  # its transcript does not tell typed words from a script's
    takes_commands = False  # whether the prompt can be stopped, and a reply shown in its place
    wait_secs = 2.3  # for a command's result; safely below the timeout of the hook's line
    hook_marks: tuple[str, ...] = ()  # those of its `SHELL_MARKS` that it set for this hook too

    # At a tool call.
    takes_context = True  # whether text for the model can be sent now
    command = ""  # a shell line
    grammar = Grammar.POSIX  # of that line
    paths: tuple[str, ...] = ()  # the files read or written, maybe relative to `working_folder`
    edits: tuple[Edit, ...] = ()
    failure = ""  # the output of the call that failed

    def __init__(self, host: str, kind: str) -> None:
        self.host = host
        self.kind = kind

    @property
    def in_subagent(self) -> bool:
        return bool(self.subagent)

    @property
    def is_at_a_tool(self) -> bool:
        return self.kind in (Kind.TOOL_USE, Kind.TOOL_RESULT, Kind.FAILURE)

    def offer(self, command: str) -> str:
        """A command of ours for a notice, as it can be given here."""
        if self.takes_commands:
            return f"`culi: {command}`"
        return f"`culi {command}`"


class Reply:
    """There is no "allow": it would skip the user's own permission check."""

    def __init__(
        self, *, context: str = "", notice: str = "", denial: str = "", answer: str = ""
    ) -> None:
        self.context = context  # for the model
        self.notice = notice  # for the user alone
        self.denial = denial  # why the tool call must not run
        self.answer = answer  # for the user, in place of the turn that their prompt would start


class HookLine:
    """The arguments of `culi-hook`. Not argparse: it is slow, and exits 2 on an unknown flag."""

    def __init__(self, arguments: list[str]) -> None:
        self.host: str | None = None
        self.home = ""
        self.event = ""  # for a host whose payloads do not name theirs
        self.is_plugin = False
        self.unknown: list[str] = []
        rest = iter(arguments)
        for argument in rest:
            flag, _, value = argument.partition("=")
            if flag == "--host":
                self.host = value or next(rest, "")
            elif flag == "--home":
                self.home = value or next(rest, "")
            elif flag == "--event":
                self.event = value or next(rest, "")
            elif flag == "--plugin":
                self.is_plugin = True
            else:
                self.unknown.append(argument)


class Payload:
    """What a host wrote to the hook's stdin, and the line that it ran."""

    def __init__(self, fields: object, line: HookLine) -> None:
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")
        self.fields: dict[str, object] = fields
        self.line = line
        self.event = self.text("hook_event_name") or line.event

    def value(self, *keys: str) -> object:
        return _value_at(self.fields, *keys)

    def text(self, *keys: str) -> str:
        return text_at(self.fields, *keys)

    def texts(self, *keys: str) -> tuple[str, ...]:
        """Those in a list."""
        items = self.value(*keys)
        if not isinstance(items, list):
            return ()
        return tuple(filter(None, map(text_at, items)))

    def path(self, *keys: str) -> str:
        return os.path.expanduser(self.text(*keys))


class Hook:
    """A host's half of the hook."""

    silence = b""  # what is printed when there is nothing to say, or when the hook has failed

    def __init__(self, host: str) -> None:
        self.host = host

    @property
    def kinds(self) -> dict[str, str]:
        """The `Kind` of each of its events."""
        raise NotImplementedError

    def expects(self, event: str) -> bool:
        """Whether a line that names no host may be this host's, at this event."""
        return event in self.kinds

    def has_sent(self, payload: Payload) -> bool:
        """Asked if its variable is set, which another host that it has started also passes on."""
        return False

    def moment(self, payload: Payload) -> Moment:
        raise NotImplementedError

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        """The JSON to print. If it is empty, `silence` is printed."""
        raise NotImplementedError

    def printed(self, output: dict[str, object]) -> bytes:
        return quick_json.dumps(output)

    def is_duplicate(self, payload: Payload) -> bool:
        """Whether another line of ours runs for this same event, and will act on it."""
        return False


def text_at(value: object, *keys: str) -> str:
    """The text under a path of keys, or ""."""
    value = _value_at(value, *keys)
    if not isinstance(value, str):
        return ""
    # Half a surrogate pair is valid JSON, but SQLite and files refuse it.
    return value.encode(errors="replace").decode()


def _value_at(value: object, *keys: str) -> object:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
