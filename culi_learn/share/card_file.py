"""One card as a Markdown file with front matter: ours, and the Go culi's."""

from dataclasses import dataclass
from typing import Any

from culi_learn.documents import markdown
from culi_learn.documents.marked_block import inert, plain
from culi_learn.store.card import Card, Kind

_KINDS: tuple[Kind, ...] = ("rule", "lesson", "fix", "style")
_OTHER_TYPES = ("pattern", "skill", "agent")


@dataclass(frozen=True)
class Entry:
    """A card as a file gives it, before its scopes are matched to projects."""

    text: str
    scopes: tuple[str, ...]
    kind: Kind = "rule"
    active: bool = True


def entry_of(card: Card, repository: str = "") -> Entry:
    """With no repository named, the card is for whichever project imports it."""
    scope = {
        "global": "global",
        "language": f"lang:{card.qualifier}",
        "project": f"repo:{repository}" if repository else "project",
        "branch": f"branch:{repository}@{card.qualifier}",
    }[card.scope]
    return Entry(markdown.normalised(plain(inert(card.text))), (scope,), card.kind)


def render(entry: Entry) -> str:
    fields = {"type": entry.kind, "scope": list(entry.scopes), "status": "active"}
    return markdown.joined(fields, inert(entry.text))


def is_card(fields: dict[str, Any]) -> bool:
    named = fields.get("type")
    known_type = isinstance(named, str) and named.lower() in (*_KINDS, *_OTHER_TYPES)
    return known_type or not fields.keys().isdisjoint(("summary", "scope"))


def parse(fields: dict[str, Any], body: str, default_scope: str = "global") -> Entry:
    """Raises ValueError with the reason why this is no card to import."""
    named, status = _text(fields, "type").lower() or "rule", _text(fields, "status").lower()
    if not (kind := next((kind for kind in _KINDS if kind == named), None)):
        raise ValueError(f"its type is `{named}`; a card's is one of {', '.join(_KINDS)}")
    if status in ("retired", "rejected"):
        raise ValueError(f"it is {status}")
    if status not in ("", "active", "confirmed", "candidate"):
        raise ValueError(f"its status is `{status}`. Write active, candidate or retired")
    if title := _text(fields, "title"):  # the Go culi's body can run to pages
        paragraphs = (part.strip() for part in body.split("\n\n"))
        body = next((part for part in paragraphs if part and not part.startswith("#")), title)
    text = _text(fields, "summary") or plain(body.strip())
    scopes = text_list(fields, "scope") or [default_scope]
    return Entry(text, tuple(scopes), kind, status != "candidate")


def text_list(fields: dict[str, Any], key: str) -> list[str]:
    value = fields.get(key, "")
    items = value.split(",") if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise ValueError(f"its `{key}` must be a list of texts, with no space after a colon")
    return [item.strip() for item in items if item.strip()]


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key, ""), str):
        raise ValueError(f"its `{key}` must be text. Put quotes around it")
    return value.strip()
