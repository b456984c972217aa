"""The edits in the arguments of Copilot CLI's tools. Its hooks and its records have the same."""

from culi_learn.hosts.moment import text_at
from culi_learn.hosts.patches import edits_in
from culi_learn.system.edit import Edit


def edits_of(arguments: object) -> list[Edit]:
    """OpenAI's models write with `apply_patch`, which takes a bare text."""
    patch = text_at(arguments) or text_at(arguments, "input")
    if patch:
        return edits_in(patch)
    path = text_at(arguments, "path")
    if not (path and isinstance(arguments, dict)):
        return []
    if "file_text" in arguments:
        return [Edit(path, text_at(arguments, "file_text"), is_new_file=True)]
    if "new_str" in arguments or "old_str" in arguments:
        return [Edit(path, text_at(arguments, "new_str"), text_at(arguments, "old_str"))]
    return []
