"""A card as commands report it."""

from datetime import UTC, datetime
from typing import TypedDict

from culi_learn.store.card import Card, Evidence, Kind, Origin, Scope, Status
from culi_learn.store.database import Database


class Quote(TypedDict):
    quote: str
    session: str
    at: str


class CardView(TypedDict):
    """The JSON of a card."""

    id: str
    kind: Kind
    text: str
    scope: Scope
    project: str | None  # its name
    qualifier: str | None
    status: Status
    confidence: float
    stated: bool
    origin: Origin
    hold: str | None
    note: str | None
    overrides: str | None
    replaced_by: str | None
    created_at: str
    evidence_count: int
    deliveries: int
    repeats: int
    guards: list[str]
    tokens_saved: int | None  # of a fix
    evidence: list[Quote]


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def describe(db: Database, card: Card) -> CardView:
    evidence = db.evidence.of(card.id)
    quotes = _first_quotes(evidence)
    tokens_saved = None
    if card.kind == "fix":
        tokens_saved = sum(item.wasted_tokens for item in evidence)
    return CardView(
        id=card.id,
        kind=card.kind,
        text=card.text,
        scope=card.scope,
        project=db.projects.name_of(card.project) or None,
        qualifier=card.qualifier or None,
        status=card.status,
        confidence=card.confidence,
        stated=card.stated,
        origin=card.origin,
        hold=card.hold or None,
        note=card.note or None,
        overrides=card.overrides or None,
        replaced_by=card.replaced_by or None,
        created_at=iso(card.created_at),
        evidence_count=len(quotes),
        deliveries=db.deliveries.count(card.id),
        repeats=db.deliveries.repeats(card.id),
        guards=db.guards.patterns_of(card.id),
        tokens_saved=tokens_saved,
        evidence=quotes,
    )


def stale_files(db: Database, card: Card) -> list[str]:
    """The files that it was exported to, and that still have it though it has changed or gone."""
    files = []
    for export in db.exports.of(card.id):
        is_stale = export.text != card.text or card.status != "active"
        if is_stale and export.file not in files:
            files.append(export.file)
    return files


def _first_quotes(evidence: list[Evidence]) -> list[Quote]:
    """A session is one witness, however often the words were repeated in it."""
    first_in_session = {}
    for item in reversed(evidence):
        first_in_session[item.session] = item
    witnesses = sorted(first_in_session.values(), key=lambda item: item.at)
    return [Quote(quote=item.quote, session=item.session, at=iso(item.at)) for item in witnesses]
