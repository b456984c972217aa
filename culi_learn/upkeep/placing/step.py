"""Ask once, in batches, when each dictated, imported or earlier card is needed."""

import os
import time
from functools import cache

from culi_learn.cards.clock import DAY_SECS
from culi_learn.llm.metered import CallFailed, MeteredModel, Question
from culi_learn.privacy import consent
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.store.triggers import PlacedBy

_CARDS_IN_A_CALL = 40


def place_cards(run: Run, model: MeteredModel) -> None:
    has_just_failed = abs(time.time() - run.db.runs.placing_failed_at.get()) < DAY_SECS
    if has_just_failed and run.automatic:  # or every run would pay for the same failure
        return
    waiting = sendable(run, _unplaced(run))
    for start in range(0, len(waiting), _CARDS_IN_A_CALL):
        run.progress.step("Placing", start, len(waiting))
        try:
            _place(run, model, waiting[start : start + _CARDS_IN_A_CALL])
        except CallFailed:
            run.db.runs.placing_failed_at.set(time.time())
            raise


def _unplaced(run: Run) -> list[Card]:
    """The newest first. A fix has its moment already, and a pattern is found by its words."""
    found = []
    for card in reversed(run.db.cards.find(status="active", placed_by=PlacedBy.NOBODY)):
        if card.kind not in ("fix", "pattern"):
            found.append(card)
    return found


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


def _place(run: Run, model: MeteredModel, cards: list[Card]) -> None:
    from culi_learn.upkeep.placing import answer, prompt  # these load pydantic

    db = run.db

    def may_send() -> bool:
        consent.catch_up(run.home, db)
        if run.is_paused() or sendable(run, cards) != cards:
            return False
        return all(db.cards.get(card.id) for card in cards)

    def store(placements: prompt.Placements) -> None:
        by_id = {placement.id: placement for placement in placements.cards}
        for sent in cards:
            card = db.cards.get(sent.id)  # the person may have changed it meanwhile
            if card and card.text == sent.text:
                said = by_id.get(card.id, prompt.Placement())
                db.cards.save(answer.placed(card, said.when, said.check))
                run.summary.placed += 1

    question = Question(
        purpose="place",
        request=prompt.request(cards),
        parse=prompt.Placements.parse,
        store=store,
        background_share=run.automatic,
        may_send=may_send,
    )
    model.ask(question)
