"""What passes between a host and our hook: its payload becomes a moment, and our reply its JSON.

These are plain classes, since `dataclasses`, `enum` and `abc` are too slow to import in a hook.
"""

import os


class Kind:
    START = "start"  # of a context: also after a resume, a fork or a compaction
    SUBAGENT_START = "subagent start"
    PROMPT = "prompt"
    TOOL_USE = "tool use"  # before the tool runs
    FAILURE = "failure"  # of a tool call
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


class Edit:
    """What a tool call would write to one file."""

    def __init__(self, path: str, new_text: str = "", old_text: str = "") -> None:
        self.path = path
        self.new_text = new_text
        self.old_text = old_text  # what it replaces, where the call says


class Moment:
    """One point in a session, in no host's words. What a host cannot tell keeps its default."""

    # The session. `transcript` is what the host's `Sessions` knows it by.
    session_id = ""
    transcript = ""
    is_transcript_rewritten = False  # in place, so that its size marks no point in the session
    started_in = ""  # the folder that it belongs to
    working_folder = ""  # where the agent is now
    in_subagent = False
    has_instruction_files = True  # whether this agent was given them
    # If the host does not say when it has compacted, cards come again after so many prompts.
    prompts_between_deliveries = 0

    # At a start or a prompt.
    start = Start.OTHER
    prompt = ""  # only what was typed
    is_scripted = False  # a program wrote the prompt, or may have
    is_unattended = False  # surely nobody reads our notices

    # At a tool use or a failure.
    command = ""  # a shell line
    paths: tuple[str, ...] = ()  # the files read or written
    edits: tuple[Edit, ...] = ()
    failure = ""  # the output of the call that failed

    def __init__(self, host: str, kind: str) -> None:
        self.host = host
        self.kind = kind


class Reply:
    """There is no "allow": it would skip the user's own permission check."""

    def __init__(self, *, context: str = "", notice: str = "", denial: str = "") -> None:
        self.context = context  # for the model
        self.notice = notice  # for the user alone
        self.denial = denial  # why the tool call must not run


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

    def text(self, *keys: str) -> str:
        return text_at(self.fields, *keys)

    def path(self, *keys: str) -> str:
        return os.path.expanduser(self.text(*keys))


class Hook:
    """A host's half of the hook."""

    def __init__(self, host: str) -> None:
        self.host = host

    @property
    def kinds(self) -> dict[str, str]:
        """The `Kind` of each of its events."""
        raise NotImplementedError

    def moment(self, payload: Payload) -> Moment:
        raise NotImplementedError

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        """The JSON to print. If it is empty, nothing is printed."""
        raise NotImplementedError

    def is_duplicate(self, payload: Payload) -> bool:
        """Whether another line of ours runs for this same event, and will act on it."""
        return False


def text_at(value: object, *keys: str) -> str:
    """The text under a path of keys, or ""."""
    for key in keys:
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    if not isinstance(value, str):
        return ""
    # Half a surrogate pair is valid JSON, but SQLite and files refuse it.
    return value.encode(errors="replace").decode()
