"""A card as commands report it."""

from datetime import UTC, datetime
from typing import Any

from culi_learn.store.card import Card
from culi_learn.store.database import Database


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def describe(db: Database, card: Card) -> dict[str, Any]:
    evidence = db.evidence.of(card.id)
    # A session is one witness, however often the words were repeated in it.
    witnesses = {e.session: e for e in reversed(evidence)}
    return {
        "id": card.id,
        "kind": card.kind,
        "text": card.text,
        "scope": card.scope,
        "project": db.projects.name_of(card.project) or None,
        "qualifier": card.qualifier or None,
        "status": card.status,
        "confidence": card.confidence,
        "stated": card.stated,
        "origin": card.origin,
        "hold": card.hold or None,
        "note": card.note or None,
        "overrides": card.overrides or None,
        "replaced_by": card.replaced_by or None,
        "created_at": iso(card.created_at),
        "evidence_count": len(witnesses),
        "deliveries": db.deliveries.count(card.id),
        "repeats": db.deliveries.repeats(card.id),
        "guards": db.guards.patterns_of(card.id),
        "tokens_saved": sum(e.wasted_tokens for e in evidence) if card.kind == "fix" else None,
        "evidence": [
            {"quote": e.quote, "session": e.session, "at": iso(e.at)}
            for e in sorted(witnesses.values(), key=lambda e: e.at)
        ],
    }
