"""The edits in the arguments of pi's tools. The hook imports this."""

from culi_learn.hosts.moment import text_at
from culi_learn.hosts.pi import tool_path
from culi_learn.system.edit import Edit


def edits_in(arguments: dict[str, object]) -> tuple[Edit, ...]:
    """Those of `write` or `edit`. Earlier versions of `edit` took one replacement, not a list."""
    path = tool_path(text_at(arguments, "path"))
    if not path:
        return ()
    if "content" in arguments:
        return (Edit(path, text_at(arguments, "content")),)
    edits = []
    for replacement in [*_listed(arguments.get("edits")), arguments]:
        new_text = text_at(replacement, "newText")
        old_text = text_at(replacement, "oldText")
        if new_text or old_text:
            edits.append(Edit(path, new_text, old_text))
    return tuple(edits) or (Edit(path),)


def _listed(replacements: object) -> list[object]:
    """pi also takes one that is in no list, and a list that a model wrote as a string."""
    if isinstance(replacements, str):
        import json  # slow, and pi has decoded it by the time of a hook

        try:
            replacements = json.loads(replacements)
        except (ValueError, RecursionError):
            return []
    if isinstance(replacements, list):
        return replacements
    return [replacements]
