"""What our plugin in OpenCode sends. Beside the fields of `PluginHook`:

generation, channel      1 or 2, and the release channel: they name the database
written_at               when the session was last written before this start, in milliseconds
is_scripted              left out if the plugin cannot tell
tool, input              a call, as the model made it
is_new_file, output      its outcome
"""

import os

from culi_learn.hosts import opencode
from culi_learn.hosts.moment import Kind, Moment, Payload
from culi_learn.hosts.plugin_hook import PluginHook
from culi_learn.system.edit import Edit
from culi_learn.system.shell import grammar_at

_MAIN_CHANNELS = ("", "latest", "beta", "prod")
_MORE_MAIN_CHANNELS_IN_2 = ("dev", "next")


class OpenCodeHook(PluginHook):
    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        moment.is_transcript_rewritten = True
        database = _database(payload)
        if database:
            moment.transcript = opencode.key_of(database, moment.session_id)
        if not moment.transcript and moment.kind in (Kind.TURN_END, Kind.SESSION_END):
            moment.kind = Kind.OTHER  # there is nothing to learn from
        written_at = payload.value("written_at")
        if isinstance(written_at, int):
            moment.written_at = written_at / 1000
        if moment.kind == Kind.PROMPT:
            _describe_sender(payload, moment)
        return moment

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        moment.takes_context = moment.kind != Kind.TOOL_USE
        if moment.kind == Kind.FAILURE:
            moment.failure = payload.text("output")
        tool = payload.text("tool")
        if tool in opencode.SHELL_TOOLS:
            _describe_line(payload, moment)
            return
        path = payload.text("input", "filePath") or payload.text("input", "path")
        edits = _edits(payload, moment, tool, path)
        if edits:
            moment.paths = tuple(edit.path for edit in edits)
        elif path:
            moment.paths = (path,)
        if moment.kind != Kind.FAILURE:  # or nothing was written
            moment.edits = tuple(edits)


def _database(payload: Payload) -> str:
    """Empty if it keeps its sessions in memory."""
    if os.environ.get("OPENCODE_DB") == ":memory:":
        return ""
    file = opencode.renamed_database() or os.path.join(opencode.data_folder(), _file_name(payload))
    return os.path.realpath(file)  # a link can no longer be followed once it is part of a key


def _file_name(payload: Payload) -> str:
    channel = payload.text("channel")
    is_main = channel in _MAIN_CHANNELS
    if payload.value("generation") == 2 and channel in _MORE_MAIN_CHANNELS_IN_2:
        is_main = True
    if is_main or os.environ.get("OPENCODE_DISABLE_CHANNEL_DB") in ("1", "true"):
        return "opencode.db"
    return f"opencode-{''.join(map(_in_a_file_name, channel))}.db"


def _in_a_file_name(character: str) -> str:
    if character.isascii() and (character.isalnum() or character in "._"):
        return character
    return "-"


def _describe_sender(payload: Payload, moment: Moment) -> None:
    moment.notes_prompts = isinstance(payload.value("is_scripted"), bool)
    argument = opencode.argument_of_run(moment.prompt)
    if argument:
        moment.prompt = argument.lstrip()
        moment.is_scripted = True
    # Version 1 tells the plugin when it has expanded a command.
    elif payload.value("generation") == 2 and not moment.is_scripted:
        from culi_learn.hosts.opencode.templates import is_expanded_command

        moment.is_scripted = is_expanded_command(moment.prompt, moment.started_in)


def _describe_line(payload: Payload, moment: Moment) -> None:
    moment.command = payload.text("input", "command")
    moment.grammar = grammar_at(moment.started_in)
    folder = payload.text("input", "workdir")
    if folder:
        moment.working_folder = os.path.normpath(os.path.join(moment.working_folder, folder))


def _edits(payload: Payload, moment: Moment, tool: str, path: str) -> list[Edit]:
    if tool in opencode.PATCH_TOOLS:
        from culi_learn.hosts import patches

        edits = patches.edits_in(payload.text("input", "patchText"))
        if moment.kind == Kind.TOOL_USE:
            return patches.against_the_disk(moment.working_folder, edits)
        return edits
    if path and tool == "edit":
        old_text = payload.text("input", "oldString")
        return [Edit(path, payload.text("input", "newString"), old_text, is_new_file=not old_text)]
    if path and tool == "write":
        content = payload.text("input", "content")
        if moment.kind == Kind.TOOL_USE:
            from culi_learn.hosts.whole_file import overwriting

            return [overwriting(moment.working_folder, path, content)]
        return [Edit(path, content, is_new_file=payload.value("is_new_file") is True)]
    return []


HOOK = OpenCodeHook
