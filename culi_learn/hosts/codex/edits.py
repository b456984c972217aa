"""The edits in Codex's records: a patch as a tool's input or in a shell line, or a file change."""

import os

import orjson

from culi_learn.hosts.codex.records import FileChange
from culi_learn.hosts.patches import BEGIN_PATCH, END_PATCH, edits_in
from culi_learn.system.edit import Edit
from culi_learn.system.shell import Grammar, commands
from culi_learn.transcripts.reader import string
from culi_learn.transcripts.work import NO_WORK, ShellLine, Work

_PROGRAMS = ("apply_patch", "applypatch")


def work_of_patch(raw: str, output: str) -> Work:
    """As a function, the tool takes the patch in JSON."""
    if raw.startswith("{"):
        try:
            raw = string(orjson.loads(raw).get("input"))
        except orjson.JSONDecodeError:
            return NO_WORK
    return Work(edits=tuple(edits_in(raw)))


def work_of_line(line: ShellLine) -> Work:
    """A patch is taken out of the line. If the line does nothing else, only its edits remain."""
    before, has_patch, rest = line.text.partition(BEGIN_PATCH)
    # PowerShell has no here-documents, so there the patch is piped to the program.
    around = before
    if line.grammar == Grammar.POWERSHELL:
        around += rest.rpartition(END_PATCH)[2]
    if not (has_patch and any(program in around for program in _PROGRAMS)):
        return Work((line,))
    patch, _, after = rest.rpartition(END_PATCH)
    if not patch:  # it has no end
        patch = rest
        after = ""
    if before.endswith("'"):  # it is one quoted argument
        patch = patch.replace("'\"'\"'", "'").replace("'\\''", "'")

    folder = line.folder
    for words in commands(before, line.grammar):
        if words[0] == "cd" and len(words) == 2:
            folder = os.path.join(folder, words[1])
    edits = tuple(edits_in(patch))
    for edit in edits:
        edit.path = os.path.join(folder, edit.path)

    remainder = ShellLine(before + after, line.folder, line.grammar)
    programs = {words[0] for words in commands(remainder.text, line.grammar)}
    if programs <= {"cd", "Set-Location", *_PROGRAMS}:
        return Work(edits=edits)
    return Work((remainder,), edits)


def work_of_changes(changes: dict[str, FileChange], output: str) -> Work:
    """As in a patch, a move gives an edit for each end, and its changes go with the second."""
    edits = []
    for path, change in changes.items():
        if change.type == "add":
            edits.append(Edit(path, change.content, is_new_file=True))
            continue
        if change.move_path:
            edits.append(Edit(path))
        edits.append(_edit_in_diff(change.move_path or path, change.unified_diff))
    return Work(edits=tuple(edits))


def _edit_in_diff(path: str, diff: str) -> Edit:
    _headers, _, hunks = diff.partition("@@")
    [edit, *_] = edits_in(f"*** Update File: -\n@@{hunks}")
    return Edit(path, edit.new_text, edit.old_text)
