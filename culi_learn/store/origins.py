"""Where things were before projects were merged, and moving them when one is split."""

from collections import defaultdict
from dataclasses import replace

from culi_learn.store.card import Status
from culi_learn.store.cards import Cards
from culi_learn.store.checks import Checks
from culi_learn.store.connection import Table

_NOTED = (("aliases", "alias"), ("cards", "id"), ("transcripts", "path"))


class Origins(Table):
    def note(self, project: str) -> None:
        """Only a thing's first project is kept."""
        for table, key in _NOTED:
            self._sql.run(
                f"INSERT OR IGNORE INTO origins SELECT ?, {key}, project FROM {table} "
                "WHERE project = ?",
                table,
                project,
            )

    def of(self, kind: str) -> dict[str, str]:
        """For `aliases`, `cards` or `transcripts`, the first project; for `twins`, the kept."""
        return self._sql.pairs("SELECT name, origin FROM origins WHERE kind = ?", kind)

    def retire_twins(self, project: str, now: float) -> None:
        """Of active cards in the same words one stays, and so does each that has a guard."""
        guarded = {guard.card for guard in Checks(self._sql).guards()}
        alike = defaultdict(list)
        for card in Cards(self._sql).find(project=project, status="active"):
            words = tuple(word.strip("`,") for word in card.text.casefold().rstrip(".!").split())
            reach = (card.scope, card.qualifier, card.own_paths)
            alike[words, reach, card.overrides, card.failed].append(card)
        for cards in alike.values():
            kept = max(cards, key=lambda card: (card.id in guarded, card.pinned, card.stated))
            for card in cards:
                if card is not kept and card.id not in guarded:
                    self._set_status(card.id, "retired", kept.id, now)
                    self._sql.run(
                        "INSERT OR REPLACE INTO origins VALUES ('twins', ?, ?)", card.id, kept.id
                    )

    def restore_twin(self, card_id: str, now: float) -> None:
        self._set_status(card_id, "active", "", now)
        self._sql.run("DELETE FROM origins WHERE kind = 'twins' AND name = ?", card_id)

    def folders_of_transcripts(self, project: str) -> dict[str, str]:
        """Where each started, or "" if that is no longer stored."""
        return self._sql.pairs(
            "SELECT path, coalesce(json_extract(state, '$.builder.cwd'), "
            "(SELECT json_extract(body, '$.folder') FROM windows "
            "WHERE transcript = transcripts.path AND json_valid(body) ORDER BY id), '') "
            "FROM transcripts WHERE project = ? AND json_valid(state)",
            project,
        )

    def transcripts_behind(self, card_id: str) -> list[str]:
        return self._sql.column(
            "SELECT DISTINCT transcript FROM evidence JOIN windows "
            "ON windows.id = evidence.window "
            "OR evidence.window IS NULL AND windows.session = evidence.session WHERE card = ?",
            card_id,
        )

    def move_transcript(self, path: str, project: str) -> None:
        self._sql.run("UPDATE transcripts SET project = ? WHERE path = ?", project, path)
        self._sql.run("UPDATE windows SET project = ? WHERE transcript = ?", project, path)
        self._sql.run(
            "UPDATE observations SET project = ? "
            "WHERE window IN (SELECT id FROM windows WHERE transcript = ?)",
            project,
            path,
        )

    def _set_status(self, card_id: str, status: Status, replaced_by: str, now: float) -> None:
        cards = Cards(self._sql)
        card = cards.get(card_id)
        if card:
            cards.save(replace(card, status=status, replaced_by=replaced_by, changed_at=now))
