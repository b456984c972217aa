"""Cards and evidence in the database."""

import sqlite3
from dataclasses import asdict, fields

from culi_learn.language.words import terms
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database
from culi_learn.system.digest import digest


def select(db: Database, where: str = "1", *values: object) -> list[Card]:
    """Cards that meet an SQL condition, oldest first."""
    rows = db.rows(f"SELECT * FROM cards WHERE {where} ORDER BY rowid", *values)
    return [_card(row) for row in rows]


def get(db: Database, card_id: str) -> Card | None:
    return next(iter(select(db, "id = ?", card_id)), None)


def visible_in(db: Database, project: str) -> list[Card]:
    """A project's cards and the wider ones, whatever their status."""
    return select(db, "project IN (?, '')", project)


def unused_id(db: Database, *seed: object) -> str:
    hashed = digest(*seed)
    candidates = (f"c{hashed[:length]}" for length in range(6, len(hashed) + 1))
    return next(candidate for candidate in candidates if get(db, candidate) is None)


def save(db: Database, card: Card) -> Card:
    with db.transaction():
        db.upsert("cards", asdict(card))
        row = db.value("SELECT rowid FROM cards WHERE id = ?", card.id)
        indexed = " ".join(terms(card.text))
        db.run("INSERT OR REPLACE INTO card_terms (rowid, terms) VALUES (?, ?)", row, indexed)
    return card


def evidence_of(db: Database, card_id: str) -> list[Evidence]:
    columns = ", ".join(f.name for f in fields(Evidence))
    rows = db.rows(f"SELECT {columns} FROM evidence WHERE card = ? ORDER BY at, rowid", card_id)
    return [Evidence(*row) for row in rows]


def add_evidence(db: Database, card_id: str, evidence: Evidence) -> bool:
    """Return whether it is new: a window supports a card once, however often it is mined."""
    row = {"card": card_id, **asdict(evidence)}
    return db.insert("evidence", row, "ON CONFLICT DO NOTHING") is not None


def _card(row: sqlite3.Row) -> Card:
    values = {f.name: row[f.name] for f in fields(Card)}
    return Card(**{**values, "stated": bool(row["stated"])})
