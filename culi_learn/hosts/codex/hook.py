"""Codex's payloads and replies."""

import os

from culi_learn.hosts.codex import SCRIPTED_ORIGINATORS, SCRIPTED_SOURCES
from culi_learn.hosts.moment import Kind, Moment, Payload
from culi_learn.hosts.nested_hook import NestedHook
from culi_learn.system import quick_json

_ALARMS = ("error", "fatal", "fail", "denied", "not found", "no such", "unknown", "no module")
_HEADER_BYTES = 4000
_PATCH_TOOL = "apply_patch"
_PATCH_APPLIED = "Success. Updated the following files"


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
            header = _header(transcript).replace(b" ", b"")
        except OSError:
            return True
        marks = [f'"source":"{source}"' for source in SCRIPTED_SOURCES]
        marks += [f'"originator":"{originator}"' for originator in SCRIPTED_ORIGINATORS]
        return any(mark.encode() in header for mark in marks)

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        moment.started_in = _sessions_folder(moment)
        tool = payload.text("tool_name")
        if tool == "view_image":
            moment.paths = (payload.text("tool_input", "path"),)
            return
        # A patch comes under the same key as a shell line.
        text = payload.text("tool_input", "command")
        if tool != _PATCH_TOOL:
            super().describe_tool(payload, moment)
            if _PATCH_TOOL not in text:
                return
        from culi_learn.hosts import patches

        if tool == _PATCH_TOOL:
            edits = patches.edits_in(text)
        else:
            edits = patches.edits_in_line(text, moment.grammar)
        if moment.kind == Kind.TOOL_USE:
            edits = patches.against_the_disk(moment.working_folder, edits)
        moment.edits = tuple(edits)
        moment.paths = tuple(edit.path for edit in edits)

    def failure(self, payload: Payload) -> str:
        """It gives no exit status, so the words must show a failure."""
        output = payload.text("tool_response")
        if payload.text("tool_name") == _PATCH_TOOL and _PATCH_APPLIED in output:
            return ""
        lowered = output.lower()
        if any(alarm in lowered for alarm in _ALARMS):
            return output
        return ""


def _header(transcript: str) -> bytes:
    with open(transcript, "rb") as file:
        return file.read(_HEADER_BYTES)


def _sessions_folder(moment: Moment) -> str:
    """At a tool call `cwd` is the call's own folder, but the hook is started in the session's."""
    try:
        here = os.getcwd()
        if here == moment.working_folder or not os.path.isfile(moment.transcript):
            return moment.working_folder
        after_key = _header(moment.transcript).partition(b'"cwd":')[2].lstrip()
    except OSError:
        return moment.working_folder
    spellings = (os.fsencode(f'"{here}"'), quick_json.dumps(here))
    if after_key.startswith(spellings):
        return here
    return moment.working_folder


HOOK = CodexHook
