"""Codex's payloads and replies."""

import os

from culi_learn.hosts.moment import Edit, Kind, Moment, Payload
from culi_learn.hosts.nested_hook import NestedHook

_ALARMS = ("error", "fatal", "fail", "denied", "not found", "no such", "unknown", "no module")
_HEADER_BYTES = 4000
_FILE_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class CodexHook(NestedHook):
    @property
    def kinds(self) -> dict[str, str]:
        return {**super().kinds, "PostToolUse": Kind.FAILURE}

    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        # Without a transcript we only suspect a script.
        moment.is_unattended = moment.is_scripted and os.path.isfile(moment.transcript)
        return moment

    def is_scripted(self, payload: Payload) -> bool:
        transcript = payload.path("transcript_path")
        if not os.path.isfile(transcript):
            return True  # only `codex exec --ephemeral` keeps no transcript
        try:
            with open(transcript, "rb") as file:
                header = file.read(_HEADER_BYTES).replace(b" ", b"")
        except OSError:
            return True
        return b'"source":"exec"' in header or b'"originator":"codex_exec"' in header

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        if payload.text("tool_name") != "apply_patch":
            super().describe_tool(payload, moment)
            return
        # A patch comes under the same key as a shell line.
        moment.edits = tuple(_edits(payload.text("tool_input", "command")))
        moment.paths = tuple(edit.path for edit in moment.edits)

    def failure(self, payload: Payload) -> str:
        """It gives no exit status, so the words must show a failure."""
        output = payload.text("tool_response")
        lowered = output.lower()
        if any(alarm in lowered for alarm in _ALARMS):
            return output
        return ""


def _edits(patch: str) -> list[Edit]:
    lines_by_path: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.split("\n"):
        if line.startswith(_FILE_HEADINGS):
            path = line.partition(": ")[2].strip()
            lines = lines_by_path.setdefault(path, [])
        else:
            lines.append(line)
    edits = []
    for path, lines in lines_by_path.items():
        added = [line[1:] for line in lines if line.startswith("+")]
        removed = [line[1:] for line in lines if line.startswith("-")]
        edits.append(Edit(path, "\n".join(added), "\n".join(removed)))
    return edits


HOOK = CodexHook
