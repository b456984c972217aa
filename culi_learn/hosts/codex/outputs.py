"""Codex has no flag for a call's outcome, so it is read from the output's text."""

import re
from typing import Any

import orjson
from msgspec import Struct

from culi_learn.transcripts.reader import string

REJECTED = ("exec command rejected by user", "patch rejected by user")
NO_OUTCOME = ("aborted by user", "This action was rejected due to")
FAILED_WITHOUT_CODE = (
    "apply_patch verification failed",
    "write_stdin failed",
    "exec_command failed",
    "collab spawn failed",
    "failed to parse function arguments",
    "timeout_ms must be",
    "Full-history forked agents",
    "Script failed",
    "Script terminated",
)
_STATUS_LINE = re.compile(
    r"^(?:(?:Process exited with code|Exit code:) (?P<code>-?\d+)"
    r"|Process running with session ID (?P<process>\d+))",
    re.MULTILINE,
)
_HEADER_CHARS = 600


class Outcome(Struct):
    body: str
    exit_code: int | None = None
    running_process: str = ""  # its id, if the command has outlasted the call


def outcome_of(output: str) -> Outcome:
    is_json = output.startswith("{") and (
        output.startswith('{"output"') or '"metadata"' in output[-200:]
    )
    if is_json:
        return _older_outcome(output)
    # Only the header counts: a command's own output may mention exit codes.
    header_end = output.find("Output:", 0, _HEADER_CHARS)
    if header_end < 0:
        return Outcome(output)
    status = _STATUS_LINE.search(output, 0, header_end)
    if status is None:
        return Outcome(output)
    body = output[header_end + len("Output:\n") :]
    if status["process"]:
        return Outcome(body, running_process=status["process"])
    return Outcome(body, exit_code=int(status["code"]))


def _older_outcome(output: str) -> Outcome:
    try:
        parsed: Any = orjson.loads(output)
        body = string(parsed["output"])
        exit_code = parsed["metadata"]["exit_code"]
    except (ValueError, KeyError, TypeError):
        return Outcome(output)  # a tool's own JSON
    if not isinstance(exit_code, int):
        exit_code = 0
    return Outcome(body, exit_code)
