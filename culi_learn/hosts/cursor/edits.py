"""The edits in the arguments of Cursor's tools. Its hooks and transcripts name them differently."""

from culi_learn.hosts.moment import text_at
from culi_learn.system.edit import Edit

WRITING_TOOLS = ("Write", "StrReplace", "Delete", "ApplyPatch")


def path_in(arguments: object) -> str:
    return _first(arguments, "file_path", "path")


def edits_of(tool: str, arguments: object) -> list[Edit]:
    if tool == "ApplyPatch":
        from culi_learn.hosts.patches import edits_in

        return edits_in(text_at(arguments) or _first(arguments, "patch", "input"))
    path = path_in(arguments)
    if tool not in WRITING_TOOLS or not path:
        return []
    new_text = _first(arguments, "new_string", "content", "contents")
    return [Edit(path, new_text, text_at(arguments, "old_string"))]


def _first(arguments: object, *keys: str) -> str:
    return next(filter(None, (text_at(arguments, key) for key in keys)), "")
