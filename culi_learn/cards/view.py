"""A card as commands report it."""

from datetime import UTC, datetime
from typing import TypedDict

from culi_learn.cards.checks.drafts import check_of
from culi_learn.store.card import Card, Evidence, Kind, Origin, Scope, Status
from culi_learn.store.database import Database
from culi_learn.store.triggers import When

STALE_FILE = "{} still has the old text. `culi export --apply` updates it."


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
    when: When
    placed_by: str | None  # model or person; with neither, `when` is read off the text
    pinned: bool
    check: dict[str, list[str]] | None  # the guard's, or else the draft
    strength: str | None
    misses: int  # it was said again in a session that did not have it
    failed: str | None  # of a fix
    worked: str | None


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
        guards=guarded_patterns(db, card.id),
        tokens_saved=tokens_saved,
        evidence=quotes,
        when=card.when.as_json(),
        placed_by=card.placed_by or None,
        pinned=card.pinned,
        check=check_of(db, card).as_json() or None,
        strength=db.checks.strength_of(card.id),
        misses=db.evidence.count_misses(card.id),
        failed=card.failed or None,
        worked=card.worked or None,
    )


def guarded_patterns(db: Database, card_id: str) -> list[str]:
    guard = db.checks.guard_of(card_id)
    if guard is None:
        return []
    return list(guard.check.pattern)


def stale_files(db: Database, card: Card) -> list[str]:
    """The files that it was exported to, and that still have it though it has changed or gone."""
    files = []
    for export in db.exports.of(card.id):
        is_stale = export.text != card.text or card.status != "active"
        if is_stale and export.file not in files:
            files.append(export.file)
    return files


def consequences(db: Database, card: Card) -> list[str]:
    """What the person should know of a card that has just become active, or been retired."""
    if card.status == "active" and card.note:
        return [card.note]
    if card.status != "retired" or db.proposals.is_merged(card.id):
        return []
    lines = []
    if db.checks.guard_of(card.id):
        lines.append("Its guard is off with it.")
    files = stale_files(db, card)
    if card.origin == Origin.IMPORT:
        for file in files or ["The file that it came from"]:
            lines.append(f"{file} still says this. Change it there too.")
    else:
        lines += map(STALE_FILE.format, files)
    return lines


def _first_quotes(evidence: list[Evidence]) -> list[Quote]:
    """A session is one witness, however often the words were repeated in it."""
    first_in_session = {}
    for item in reversed(evidence):
        first_in_session[item.session] = item
    witnesses = sorted(first_in_session.values(), key=lambda item: item.at)
    return [Quote(quote=item.quote, session=item.session, at=iso(item.at)) for item in witnesses]
