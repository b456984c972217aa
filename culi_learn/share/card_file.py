"""One card as a Markdown file with front matter: ours, and the Go culi's."""

from dataclasses import dataclass
from typing import Any

from culi_learn.cards import scopes
from culi_learn.cards.scopes import NamedScope
from culi_learn.documents import markdown
from culi_learn.documents.marked_block import inert, plain
from culi_learn.redaction.redact import redact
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
    scope = scopes.spell(NamedScope(card.scope, card.qualifier, repository), in_file=True)
    as_read_back = markdown.normalised(plain(inert(card.text)))
    return Entry(as_read_back, (scope,), card.kind)


def render(entry: Entry) -> str:
    fields = {"type": entry.kind, "scope": list(entry.scopes), "status": "active"}
    return markdown.joined(fields, inert(entry.text))


def is_card(fields: dict[str, Any]) -> bool:
    if "summary" in fields or "scope" in fields:
        return True
    named = fields.get("type")
    return isinstance(named, str) and named.lower() in (*_KINDS, *_OTHER_TYPES)


def parse(fields: dict[str, Any], body: str) -> Entry:
    """Raises ValueError with the reason why this is no card to import."""
    kind = _kind(_text(fields, "type").lower() or "rule")
    status = _text(fields, "status").lower()
    if status in ("retired", "rejected"):
        raise ValueError(f"it is {status}")
    if status not in ("", "active", "confirmed", "candidate"):
        raise ValueError(f"its status is `{status}`. Write active, candidate or retired")
    title = _text(fields, "title")
    if title:  # the Go culi's body can run to pages
        body = _first_paragraph(redact(body)) or title
    text = _text(fields, "summary") or plain(body.strip())
    written_scopes = text_list(fields, "scope") or ["global"]
    return Entry(text, tuple(written_scopes), kind, active=status != "candidate")


def _kind(named: str) -> Kind:
    for kind in _KINDS:
        if kind == named:
            return kind
    raise ValueError(f"its type is `{named}`; a card's is one of {', '.join(_KINDS)}")


def _first_paragraph(body: str) -> str:
    for part in body.split("\n\n"):
        paragraph = part.strip()
        if paragraph and not paragraph.startswith("#"):
            return paragraph
    return ""


def text_list(fields: dict[str, Any], key: str) -> list[str]:
    """A list, or one text with commas."""
    items = fields.get(key, "")
    if isinstance(items, str):
        items = items.split(",")
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"its `{key}` must be a list of texts, with no space after a colon")
    return [item.strip() for item in items if item.strip()]


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f"its `{key}` must be text. Put quotes around it")
    return value.strip()
