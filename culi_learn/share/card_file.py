"""One card as a Markdown file with front matter: ours, and the Go culi's."""

from dataclasses import dataclass, field
from typing import Any

from culi_learn.cards import scopes
from culi_learn.cards.scopes import NamedScope
from culi_learn.documents import markdown
from culi_learn.documents.marked_block import inert, plain
from culi_learn.language.programming import LANGUAGES
from culi_learn.redaction.redact import redact
from culi_learn.share import when_field
from culi_learn.share.fields import flag, text_list, text_of
from culi_learn.store.card import Card, Kind
from culi_learn.store.triggers import PlacedBy, Triggers

_KINDS: tuple[Kind, ...] = ("rule", "lesson", "fix", "style")
_OTHER_TYPES = ("pattern", "skill", "agent")


@dataclass(frozen=True)
class Entry:
    """A card as a file gives it, before its scopes are matched to projects."""

    text: str
    scopes: tuple[str, ...]
    kind: Kind = "rule"
    active: bool = True
    triggers: Triggers = field(default_factory=Triggers)
    placed_by: PlacedBy = PlacedBy.NOBODY
    pinned: bool = False
    former_text: str = ""  # of a bullet, as an import gave it before cards had folders and paths


def entry_of(card: Card, repository: str = "") -> Entry:
    """With no repository named, the card is for whichever project imports it."""
    scope = scopes.spell(NamedScope(card.scope, card.qualifier, repository), in_file=True)
    as_read_back = markdown.normalised(plain(inert(redact(card.text))))
    return Entry(
        as_read_back,
        (scope,),
        card.kind,
        triggers=when_field.as_read_back(card.triggers),
        placed_by=card.placed_by,
        pinned=card.pinned,
    )


def render(entry: Entry) -> str:
    fields: dict[str, object] = {
        "type": entry.kind,
        "scope": list(entry.scopes),
        "status": "active",
    }
    if entry.pinned:
        fields["pinned"] = True
    fields |= when_field.written(entry.triggers, entry.placed_by)
    return markdown.joined(fields, inert(entry.text))


def is_card(fields: dict[str, Any]) -> bool:
    if "summary" in fields or "scope" in fields or isinstance(fields.get("when"), dict):
        return True
    named = fields.get("type")
    return isinstance(named, str) and named.lower() in (*_KINDS, *_OTHER_TYPES)


def parse(fields: dict[str, Any], body: str) -> Entry:
    """Raises ValueError with the reason why this is no card to import."""
    kind = _kind(text_of(fields, "type").lower() or "rule")
    status = text_of(fields, "status").lower()
    if status in ("retired", "rejected"):
        raise ValueError(f"it is {status}")
    if status not in ("", "active", "confirmed", "candidate"):
        raise ValueError(f"its status is `{status}`. Write active, candidate or retired")
    title = text_of(fields, "title")
    if title:  # the Go culi's body can run to pages
        body = _first_paragraph(redact(body)) or title
    text = text_of(fields, "summary") or plain(body.strip())
    written_scopes = text_list(fields, "scope") or ["global"]
    triggers, placed_by = when_field.read(fields)
    return Entry(
        text,
        tuple(written_scopes),
        kind,
        active=status != "candidate",
        triggers=triggers,
        placed_by=placed_by,
        pinned=flag(fields, "pinned"),
    )


def parse_scope(written: str) -> NamedScope:
    """Raises ValueError with the cause and the fix."""
    try:
        return scopes.parse(written, in_file=True)
    except scopes.UnknownLanguage as error:
        why = f"its language `{error.name}` is not one of {', '.join(LANGUAGES)}"
    except scopes.OutsideTheProject:
        why = f"its scope `{written}` must name a folder from the project's top, as `dir:web` does"
    except scopes.UnknownScope:
        spellings = "global, project, dir:FOLDER, lang:X, repo:NAME and branch:REPO@GLOB"
        why = f"its scope `{written}` is none of {spellings}"
    raise ValueError(why)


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
