"""The edits in the text of an `apply_patch` call."""

import os

from culi_learn.hosts.whole_file import overwriting
from culi_learn.system.edit import Edit

BEGIN_PATCH = "*** Begin Patch"
END_PATCH = "*** End Patch"
_ADD = "*** Add File: "
_HEADINGS = (_ADD, "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def edits_in(patch: str) -> list[Edit]:
    """One for each file. A move gives one for each end, and its changes go with the second."""
    lines_by_path: dict[str, list[str]] = {}
    added_files = set()
    lines: list[str] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if not line.startswith(_HEADINGS):
            lines.append(line)
            continue
        path = line.partition(": ")[2].strip()
        lines = lines_by_path.setdefault(path, [])
        if line.startswith(_ADD):
            added_files.add(path)
    edits = []
    for path, lines in lines_by_path.items():
        new_text = _marked(lines, "+")
        old_text = _marked(lines, "-")
        edits.append(Edit(path, new_text, old_text, is_new_file=path in added_files))
    return edits


def edits_in_line(line: str, grammar: str) -> list[Edit]:
    """Those of a shell line that runs `apply_patch`, with the patch as an argument or as input."""
    from culi_learn.system.shell import commands

    patch = line.partition(BEGIN_PATCH)[2].rpartition(END_PATCH)[0]
    folder = ""
    for program, *arguments in commands(line, grammar):
        if program == "cd" and arguments:
            folder = os.path.join(folder, os.path.expanduser(arguments[-1]))
        elif program == "apply_patch":
            edits = edits_in(patch)
            for edit in edits:
                edit.path = os.path.join(folder, edit.path)
            return edits
    return []


def against_the_disk(folder: str, edits: list[Edit]) -> list[Edit]:
    """Before a patch is applied. A file that it "adds" may exist, and is then overwritten."""
    known = []
    for edit in edits:
        if edit.is_new_file:
            known.append(overwriting(folder, edit.path, edit.new_text))
        else:
            known.append(edit)
    return known


def _marked(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(mark))
