"""The cards, with the index of their words."""

import json
import sqlite3
from dataclasses import fields

from culi_learn.language.words import terms
from culi_learn.store.card import Card, Kind, Origin, Status
from culi_learn.store.check import Check
from culi_learn.store.connection import Connection, Entry, Table
from culi_learn.store.lineage import Lineage
from culi_learn.store.triggers import PlacedBy, Triggers


def merged_into(sql: Connection, shown_id: str) -> Entry[str]:
    """A hook shows an id before the card is stored, and the card may prove to be a known one."""
    return Entry(sql, f"merged:{shown_id}", shown_id)


class Cards(Table):
    """Lists are oldest first, unless they say otherwise."""

    def get(self, card_id: str) -> Card | None:
        return next(iter(self._select("id = ?", card_id)), None)

    def find(
        self,
        *,
        project: str | None = None,
        status: Status | None = None,
        kind: Kind | None = None,
        origin: Origin | None = None,
        placed_by: PlacedBy | None = None,
    ) -> list[Card]:
        """The cards that have all the given values."""
        given = {
            "project": project,
            "status": status,
            "kind": kind,
            "origin": origin,
            "placed_by": placed_by,
        }
        wanted = {column: value for column, value in given.items() if value is not None}
        condition = " AND ".join(f"{column} = ?" for column in wanted)
        return self._select(condition or "1", *wanted.values())

    def visible_in(self, project: str) -> list[Card]:
        """A project's cards and the wider ones, whatever their status."""
        return self._select("project IN (?, '')", project)

    def retired_by(self, card_id: str) -> list[Card]:
        return self._select("status = 'retired' AND replaced_by = ?", card_id)

    def overriding(self, card_id: str) -> list[Card]:
        return self._select("overrides = ? AND overrides != ''", card_id)

    def with_id_prefix(self, prefix: str) -> list[Card]:
        return self._select("instr(id, ?) = 1", prefix)

    def containing(self, text: str) -> list[Card]:
        return self._select("instr(lower(text), lower(?))", text)

    def with_terms_starting(self, prefixes: list[str]) -> list[Card]:
        """The best match first."""
        rows = self._sql.rows(
            "SELECT cards.* FROM card_terms JOIN cards ON number = card_terms.rowid "
            "WHERE card_terms MATCH ? ORDER BY rank",
            # A term holds only letters and digits, so in quotes it is no syntax.
            " OR ".join(f'"{prefix}"*' for prefix in prefixes),
        )
        return [_card(row) for row in rows]

    def count_by_status(self) -> dict[Status, int]:
        return self._sql.pairs("SELECT status, count(*) FROM cards GROUP BY status")

    def projects_with_active_cards(self) -> list[str]:
        return self._sql.column("SELECT DISTINCT project FROM cards WHERE status = 'active'")

    def revision(self) -> str | None:
        """Differs after any card has changed or gained evidence."""
        sql = "SELECT max(number) || ' ' || (SELECT count(*) FROM evidence) FROM changes"
        revision: str | None = self._sql.value(sql)
        return revision

    def latest_changes(self) -> dict[str, int]:
        """For each card that was ever stored, the number of its last change of status, text or
        scope. A running session is told of those past the number that it has seen."""
        return self._sql.pairs("SELECT card, number FROM changes")

    def save(self, card: Card) -> Card:
        with self._sql.transaction():
            before = self.get(card.id)
            self._sql.upsert("cards", _row(card))
            Lineage(self._sql).note_saved(before, card)
            number = self._sql.value("SELECT number FROM cards WHERE id = ?", card.id)
            self._sql.run(
                "INSERT OR REPLACE INTO card_terms (rowid, terms) VALUES (?, ?)",
                number,
                " ".join(terms(card.text)),
            )
        return card

    def stored_id(self, shown_id: str) -> str:
        return merged_into(self._sql, shown_id).get()

    def note_merged(self, shown_id: str, card_id: str) -> None:
        merged_into(self._sql, shown_id).set(card_id)

    def shift_renewals(self, secs: float) -> None:
        self._sql.run("UPDATE cards SET renewed_at = renewed_at + ?", secs)

    def proposed_from(self, card_id: str) -> list[Card]:
        """The promotions that rest on its words, and were not approved."""
        return self._select(
            "origin = ? AND status != 'active' "
            "AND id IN (SELECT copy.card FROM evidence own JOIN evidence copy "
            "USING (window, quote) WHERE own.card = ?)",
            Origin.PROMOTION,
            card_id,
        )

    def erase(self, card_id: str) -> None:
        """Also the proposals that were made from it, and its words in the index."""
        for proposal in self.proposed_from(card_id):
            self._sql.run("DELETE FROM cards WHERE id = ?", proposal.id)
        self._sql.run("DELETE FROM cards WHERE id = ?", card_id)
        self._sql.run("INSERT INTO card_terms (card_terms) VALUES ('rebuild')")

    def _select(self, condition: str, *values: object) -> list[Card]:
        rows = self._sql.rows(f"SELECT * FROM cards WHERE {condition} ORDER BY number", *values)
        return [_card(row) for row in rows]


_FIELDS = [field.name for field in fields(Card)]


def _row(card: Card) -> dict[str, object]:
    return vars(card) | {
        "triggers": json.dumps(card.triggers.as_json()),
        "drafted_check": json.dumps(card.drafted_check.as_json()),
    }


def _card(row: sqlite3.Row) -> Card:
    values = {name: row[name] for name in _FIELDS}
    for flag in ("stated", "pinned", "offers_guard"):
        values[flag] = bool(row[flag])
    values["triggers"] = Triggers.from_json(json.loads(row["triggers"]))
    values["placed_by"] = PlacedBy(row["placed_by"])
    values["drafted_check"] = Check(**json.loads(row["drafted_check"]))
    values["origin"] = Origin(row["origin"])
    return Card(**values)
