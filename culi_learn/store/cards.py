"""The cards, with the index of their words."""

import sqlite3
from dataclasses import asdict, fields

from culi_learn.language.words import terms
from culi_learn.store.card import Card, Kind, Origin, Status
from culi_learn.store.connection import Connection, Entry, Table
from culi_learn.store.lookup import any_of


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
    ) -> list[Card]:
        """The cards that have all the given values."""
        given = {"project": project, "status": status, "kind": kind, "origin": origin}
        wanted = {column: value for column, value in given.items() if value is not None}
        condition = " AND ".join(f"{column} = ?" for column in wanted)
        return self._select(condition or "1", *wanted.values())

    def visible_in(self, project: str) -> list[Card]:
        """A project's cards and the wider ones, whatever their status."""
        return self._select("project IN (?, '')", project)

    def with_id_prefix(self, prefix: str) -> list[Card]:
        return self._select("instr(id, ?) = 1", prefix)

    def containing(self, text: str) -> list[Card]:
        return self._select("instr(lower(text), lower(?))", text)

    def with_terms_starting(self, prefixes: list[str]) -> list[Card]:
        """The best match first."""
        rows = self._sql.rows(
            "SELECT cards.* FROM card_terms JOIN cards ON number = card_terms.rowid "
            "WHERE card_terms MATCH ? ORDER BY rank",
            any_of(prefixes, "*"),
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

    def save(self, card: Card) -> Card:
        with self._sql.transaction():
            self._sql.upsert("cards", asdict(card))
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

    def erase(self, card_id: str) -> None:
        """Also the proposals that were made from it, and its words in the index."""
        self._sql.run(
            "DELETE FROM cards WHERE id = ?1 OR origin = ?2 AND status != 'active' "
            "AND id IN (SELECT copy.card FROM evidence own JOIN evidence copy "
            "USING (window, quote) WHERE own.card = ?1)",
            card_id,
            Origin.PROMOTION,
        )
        self._sql.run("INSERT INTO card_terms (card_terms) VALUES ('rebuild')")

    def _select(self, condition: str, *values: object) -> list[Card]:
        rows = self._sql.rows(f"SELECT * FROM cards WHERE {condition} ORDER BY number", *values)
        return [_card(row) for row in rows]


_FIELDS = [field.name for field in fields(Card)]


def _card(row: sqlite3.Row) -> Card:
    values = {name: row[name] for name in _FIELDS}
    values["stated"] = bool(row["stated"])
    values["origin"] = Origin(row["origin"])
    return Card(**values)
