"""Which stored cards may go to a model."""

import os
from functools import cache

from culi_learn.privacy import consent
from culi_learn.run import Run
from culi_learn.store.card import Card


def sendable(run: Run, cards: list[Card]) -> list[Card]:
    """Nothing of an ignored project is sent, and its cards are part of it."""

    @cache
    def is_ignored(project: str, folder: str) -> bool:
        if not project:
            return False
        path = os.path.join(run.db.projects.root_of(project), folder)
        if run.db.exclusions.is_ignored(project, path):
            return True
        return consent.is_ignored(run.home, run.db, path)

    return [card for card in cards if not is_ignored(card.project, card.folder)]


def may_still_send(run: Run, cards: list[Card]) -> bool:
    """Just before a call: the person may have paused, ignored or forgotten something."""
    consent.catch_up(run.home, run.db)
    if run.is_paused() or sendable(run, cards) != cards:
        return False
    return all(run.db.cards.get(card.id) for card in cards)
