"""The text of a file in `.culi/`: one value a line, and nothing that is empty or private."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.documents import markdown, marked_block
from culi_learn.documents.marked_block import FileChange, inert
from culi_learn.share.team import folder
from culi_learn.share.team.content import Content
from culi_learn.share.team.outline import outline_of
from culi_learn.store.triggers import PlacedBy
from culi_learn.system.digest import digest

_OURS = ("type", "scope", "when", "placed_by", "pinned", "guard")


def new_file(top: str, card_id: str, content: Content) -> FileChange:
    """Two people can each have a card with this id. Their files then merge, since they have the
    same name only if they have the same text."""
    text = markdown.joined(_fields(content), inert(content.text))
    return marked_block.whole_file(Path(top, folder.NAME, f"{card_id}-{digest(text)[:4]}.md"), text)


def changed_file(path: Path, before: Content, after: Content) -> FileChange:
    """Only the lines of what has changed, so that comments and others' keys stay as they are."""
    file = marked_block.load(path)
    fields, body = markdown.split(file.text)
    body = body.strip("\n")
    old = _fields(before)
    new = _fields(after)
    changes = {key: new.get(key) for key in _OURS if old.get(key) != new.get(key)}
    if after.text != before.text:
        if "summary" in fields or "title" in fields:  # the Go culi's, whose body can run to pages
            changes["summary"] = after.text
        else:
            body = inert(after.text)

    fields = {key: value for key, value in (fields | changes).items() if value is not None}
    whole = markdown.joined(fields or new, body)
    text = _patched(file.text, changes, body)
    if not _have_the_same_fields(text, whole):  # its layout is too unusual to patch
        text = whole
    if "\r\n" in file.text:
        text = text.replace("\n", "\r\n")
    return replace(file, new=text.encode())


def _patched(text: str, changes: dict[str, Any], body: str) -> str:
    """A key whose value is None is removed."""
    lines = markdown.normalised(text).splitlines()
    for key, value in changes.items():
        outline = outline_of(lines)
        written: list[str] = []
        if value is not None:
            written = markdown.joined({key: value}, "").strip().splitlines()[1:-1]
        place = dict(outline.keys).get(key, slice(outline.closing, outline.closing))
        lines[place] = [outline.indent + line for line in written]
    end = outline_of(lines).closing + 1
    while end < len(lines) and not lines[end].strip():
        end += 1
    return "\n".join([*lines[:end], body]) + "\n"


def _have_the_same_fields(one: str, other: str) -> bool:
    try:
        return markdown.split(one)[0] == markdown.split(other)[0]
    except ValueError:
        return False


def removed_file(path: Path) -> FileChange:
    return replace(marked_block.load(path), new=None)


def _fields(content: Content) -> dict[str, Any]:
    fields: dict[str, Any] = {"type": content.kind, "scope": [content.scope]}
    if content.pinned:
        fields["pinned"] = True
    if content.when:
        fields["when"] = {key: value for key, value in content.when["triggers"].items() if value}
        if content.when["placed_by"] == PlacedBy.MODEL:
            fields["placed_by"] = PlacedBy.MODEL.value
    if content.guard:
        fields["guard"] = content.guard
    return fields
