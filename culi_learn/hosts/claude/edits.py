"""The edits in the arguments of Claude Code's tools."""

from typing import Any

from culi_learn.system.edit import Edit
from culi_learn.transcripts.reader import string
from culi_learn.transcripts.work import NO_WORK, Work

_CREATED = "File created successfully"


def work_of_edit(arguments: dict[str, Any], output: str) -> Work:
    path = string(arguments.get("file_path")) or string(arguments.get("notebook_path"))
    if not path:
        return NO_WORK
    changes = arguments.get("edits")
    if not (changes and isinstance(changes, list)):
        changes = [arguments]
    edits = []
    for change in changes:
        if not isinstance(change, dict):
            continue
        new_text = change.get("new_string") or change.get("content") or change.get("new_source")
        old_text = change.get("old_string")
        is_new_file = old_text == "" or output.startswith(_CREATED)
        edits.append(Edit(path, string(new_text), string(old_text), is_new_file=is_new_file))
    return Work(edits=tuple(edits))
