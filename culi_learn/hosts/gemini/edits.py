"""The edit in the arguments of Gemini CLI's tools."""

from typing import Any

from culi_learn.system.edit import Edit
from culi_learn.transcripts.reader import string
from culi_learn.transcripts.work import NO_WORK, Work

_CREATED = ("Successfully created", "Created new file")


def work_of_edit(arguments: dict[str, Any], output: str) -> Work:
    path = string(arguments.get("file_path") or arguments.get("absolute_path"))
    if not path:
        return NO_WORK
    new_text = arguments.get("new_string") or arguments.get("content")
    old_text = arguments.get("old_string")
    is_new_file = old_text == "" or output.startswith(_CREATED)
    edit = Edit(path, string(new_text), string(old_text), is_new_file=is_new_file)
    return Work(edits=(edit,))
