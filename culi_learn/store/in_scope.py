"""The cards that hold where a session runs. Hooks use this, so it imports next to nothing."""

from __future__ import annotations

from culi_learn.store.lookup import Lookup, among, any_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

_STANDING = "kind IN ('rule', 'lesson', 'style')"
_CHANGED_SINCE = "id IN (SELECT card FROM changes WHERE number > ?)"
_IMPORTANT_FIRST = (
    "stated DESC, kind = 'style', project = '', round(confidence, 1) DESC, said_at DESC"
)
_LOOPS_FIRST = (
    "(SELECT max(source = 'loop') FROM evidence WHERE card = id) DESC, "
    "(SELECT total(wasted_tokens) FROM evidence WHERE card = id) DESC"
)


class CardsInScope:
    """A card *applies* if it is in scope and active, and no narrower card shadows it.

    Texts come by id, the most important first.
    """

    def __init__(
        self, lookup: Lookup, projects: Sequence[str], branch: str, languages: Collection[str]
    ) -> None:
        self._query = lookup.query
        self._branch = branch
        self.hidden: set[str] = set()  # cards that are about to be retired, and apply no more
        self._in_scope = (
            # The + keeps SQLite from walking a whole project to find a few ids.
            f"+project IN {among(projects)} AND (scope != 'branch' OR ? GLOB qualifier) "
            f"AND (scope != 'language' OR qualifier IN {among(languages)})"
        )
        self._scope_values = (*projects, branch, *languages)

    def ids(self) -> set[str]:
        """Whatever their status."""
        rows = self._query(f"SELECT id FROM cards WHERE {self._in_scope}", *self._scope_values)
        return {card for (card,) in rows}

    def changes_of_candidates(self) -> list[int]:
        rows = self._query(
            "SELECT changes.number FROM cards JOIN changes ON card = id "
            f"WHERE status = 'candidate' AND {self._in_scope}",
            *self._scope_values,
        )
        return [number for (number,) in rows]

    def ranked_by(self, terms: Sequence[str], limit: int) -> list[str]:
        """The ids of the active cards that hold any of the terms, the best match first."""
        rows = self._query(
            "SELECT id FROM card_terms JOIN cards ON number = card_terms.rowid WHERE card_terms "
            f"MATCH ? AND status = 'active' AND {self._in_scope} ORDER BY rank LIMIT ?",
            any_of(terms),
            *self._scope_values,
            limit,
        )
        return [card for (card,) in rows]

    def applying(self) -> dict[str, str]:
        return self._texts("1")

    def applying_among(self, cards: Collection[str]) -> dict[str, str]:
        return self._texts(f"id IN {among(cards)}", *cards)

    def worth_telling(self, cards: Collection[str]) -> dict[str, str]:
        """A pattern points to another branch's work; on that branch it is no news."""
        condition = f"id IN {among(cards)} AND NOT (kind = 'pattern' AND qualifier = ?)"
        return self._texts(condition, *cards, self._branch)

    def standing(self, limit: int = -1) -> dict[str, str]:
        """The rules, lessons and style that apply."""
        return self._texts(_STANDING, limit=limit)

    def standing_changed_since(self, change: int) -> dict[str, str]:
        return self._texts(f"{_STANDING} AND {_CHANGED_SINCE}", change)

    def related_to(self, terms: Sequence[str], limit: int) -> dict[str, str]:
        """Those that apply, of the `limit` cards of any project that match the terms best."""
        best = "SELECT rowid FROM card_terms WHERE card_terms MATCH ? ORDER BY rank LIMIT ?"
        return self._texts(f"number IN ({best})", any_of(terms) or '""', limit)

    def newest_since(self, change: int) -> tuple[str, str, int] | None:
        """Of the cards that have come to apply: the newest one's id and text, and their number."""
        # With max(), SQLite takes the other columns from the newest row.
        columns = "id, text, count(*), max(changed_at)"
        condition = f"kind != 'pattern' AND {_CHANGED_SINCE}"
        for card, text, count, _ in self._rows(columns, condition, change, order="1"):
            if count:
                return card, text, count
        return None

    def fixes(self, failures: Sequence[str], names: Sequence[str]) -> list[tuple[str, ...]]:
        """The fixes whose failed call holds one of the names: (id, text, failed, worked)."""
        holds_a_name = "0" + " OR instr(failed, ?)" * len(names)
        classes = ", ".join("?" * len(failures))
        condition = f"kind = 'fix' AND failure IN ({classes}) AND ({holds_a_name})"
        columns = "id, text, failed, worked"
        rows = self._rows(columns, condition, *failures, *names, order=_LOOPS_FIRST)
        return [tuple(row) for row in rows]

    def guards(self) -> dict[str, tuple[str, str]]:
        """By pattern, the id and the text of the card that forbids it."""
        texts = self._texts("id IN (SELECT card FROM guards)")
        rows = self._query("SELECT card, pattern FROM guards")
        return {pattern: (card, texts[card]) for card, pattern in rows if card in texts}

    def _texts(self, condition: str, *values: object, limit: int = -1) -> dict[str, str]:
        rows = self._rows("id, text", condition, *values, limit=limit)
        return {card: text for card, text in rows}  # noqa: C416 (a row is no tuple to mypy)

    def _rows(
        self,
        columns: str,
        condition: str,
        *values: object,
        order: str = _IMPORTANT_FIRST,
        limit: int = -1,
    ) -> Sequence[Sequence[Any]]:
        active = f"status = 'active' AND {self._in_scope}"
        shadowed = f"SELECT overrides FROM cards WHERE overrides != '' AND {active}"
        return self._query(
            f"SELECT {columns} FROM cards WHERE {active} AND ({condition}) "
            f"AND id NOT IN ({shadowed}) AND id NOT IN {among(self.hidden)} "
            f"ORDER BY {order} LIMIT {limit}",
            *self._scope_values,
            *values,
            *self._scope_values,
            *self.hidden,
        )
