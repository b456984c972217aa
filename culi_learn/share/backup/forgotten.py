"""Keep out of a merge what either home has forgotten."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from culi_learn.privacy import tombstones
from culi_learn.privacy.forget import Phrases
from culi_learn.share.backup.contents import SavedCard
from culi_learn.store.database import Database
from culi_learn.store.lineage import Birth


class Forgotten:
    def __init__(self, db: Database, exclusions: Iterable[tuple[str, str]]) -> None:
        self._db = db
        self._times = tombstones.times_by_mark(exclusions)
        self._phrases: dict[tuple[str, float], list[Phrases]] = defaultdict(list)  # by turn

    def sift(self, cards: list[SavedCard]) -> tuple[list[SavedCard], list[SavedCard]]:
        """Those that stay, and those that go."""
        staying = []
        going = []
        for card in cards:
            said_at = [item.at for item in card.evidence] or [at for at, _ in card.births]
            if max(said_at) > self._forgotten_at(card):
                staying.append(self.trimmed(card))
                continue
            going.append(card)
            phrases = Phrases(card.id, card.text, card.evidence)
            for item in card.evidence:
                if item.hashes:
                    self._phrases[item.session, item.at].append(phrases)
        return staying, going

    def trimmed(self, card: SavedCard) -> SavedCard:
        """Without what was said before it was forgotten, or words of a card that has gone."""
        forgotten_at = self._forgotten_at(card)
        evidence = []
        for item in card.evidence:
            quote = item.quote
            for phrases in self._phrases.get((item.session, item.at), ()):
                quote = phrases.removed_from(quote)
            if item.at > forgotten_at:
                evidence.append(replace(item, quote=quote))
        return replace(card, evidence=evidence)

    def _forgotten_at(self, card: SavedCard) -> float:
        itself = self._latest(tombstones.birth_marks(Birth(*birth) for birth in card.births))
        its_words = self._latest(
            tombstones.word_marks(self._db, card.text, card.project, card.qualifier)
        )
        edited_at = max(card.times.get("wording", 0), card.times.get("scope", 0))
        if edited_at > its_words:  # to give a card those words is to say them anew
            return itself
        return max(itself, its_words)

    def _latest(self, marks: list[str]) -> float:
        return max(self._times.get(mark, -math.inf) for mark in marks)
