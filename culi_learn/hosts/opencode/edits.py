"""The edits in the arguments of OpenCode's tools."""

from typing import Any

from culi_learn.hosts.patches import edits_in
from culi_learn.system.edit import Edit
from culi_learn.transcripts.reader import string
from culi_learn.transcripts.work import NO_WORK, Work


def path_in(arguments: dict[str, Any]) -> str:
    return string(arguments.get("filePath") or arguments.get("path"))


def work_of_edit(arguments: dict[str, Any], *, has_created: bool) -> Work:
    if "patchText" in arguments:
        return Work(edits=tuple(edits_in(string(arguments["patchText"]))))
    path = path_in(arguments)
    if not path:
        return NO_WORK
    new_text = string(arguments.get("newString") or arguments.get("content"))
    old_text = arguments.get("oldString")
    is_new_file = has_created or old_text == ""
    return Work(edits=(Edit(path, new_text, string(old_text), is_new_file=is_new_file),))
