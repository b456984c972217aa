"""Once a run, have the cards in doubt read, and act on what the reader says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import orjson

from culi_learn.cards.holds import Hold
from culi_learn.cards.lifecycle import set_status
from culi_learn.language.stance import contradicts
from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.mine.second_reader.doubts import Doubt, doubt_about, waiting
from culi_learn.privacy import consent
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.upkeep.recent_failure import has_just_failed, noting_failure

if TYPE_CHECKING:
    from culi_learn.mine.second_reader.prompt import Reading

_CALL_BYTES = 20_000
_NOT_MEANT = "A second reader found that your words do not say this."
_NOT_LASTING = "A second reader found that this was about one task."


def read_doubts(run: Run, model: MeteredModel) -> None:
    failed_at = run.db.runs.reading_failed_at
    if run.settings.review_first or (has_just_failed(failed_at) and run.automatic):
        return
    for batch in _batches(waiting(run.db)):
        with noting_failure(failed_at):
            _read(run, model, batch)


def _batches(doubts: list[Doubt]) -> Iterator[list[Doubt]]:
    batch: list[Doubt] = []
    size = 0
    for doubt in doubts:
        own_size = len(orjson.dumps(doubt.as_json()))
        if batch and size + own_size > _CALL_BYTES:
            yield batch
            batch = []
            size = 0
        batch.append(doubt)
        size += own_size
    if batch:
        yield batch


def _read(run: Run, model: MeteredModel, doubts: list[Doubt]) -> None:
    from culi_learn.mine.second_reader import prompt  # loads pydantic

    db = run.db

    def as_it_is_now(doubt: Doubt) -> Card | None:
        """None if the person has changed, forgotten or ignored it meanwhile."""
        now = doubt_about(db, db.cards.get(doubt.card.id))
        if now is None or now.as_json() != doubt.as_json():
            return None
        return now.card

    def may_send() -> bool:
        consent.catch_up(run.home, db)
        return not run.is_paused() and all(map(as_it_is_now, doubts))

    def store(readings: prompt.Readings) -> None:
        by_id = {reading.id: reading for reading in readings.cards}
        unanswered = dict(db.runs.unanswered.get())
        for doubt in doubts:
            card = as_it_is_now(doubt)
            if card and card.id in by_id:
                _settle(run, card, by_id[card.id])
            elif card:
                unanswered[card.id] = len(doubt.said)
        db.runs.unanswered.set(unanswered)

    request = prompt.request([doubt.as_json() for doubt in doubts])
    parse = prompt.Readings.parse
    model.ask(Question("confirm", request, parse, store, tier="strong", may_send=may_send))


def _settle(run: Run, card: Card, reading: Reading) -> None:
    db = run.db
    if not reading.meant:
        _refuse(run, card, _NOT_MEANT)
    elif not reading.lasts:
        _refuse(run, card, _NOT_LASTING)
    elif not reading.safe:
        db.cards.save(replace(card, hold=Hold.RISKY))
    else:
        _confirm(run, card)


def _refuse(run: Run, card: Card, why: str) -> None:
    """The candidates that it had put aside wait again."""
    db = run.db
    set_status(db, replace(card, hold=Hold.UNCONFIRMED, note=why), "retired")
    run.summary.dropped += 1
    for old in db.cards.find(project=card.project, status="retired"):
        if old.replaced_by == card.id:
            set_status(db, old, "candidate")


def _confirm(run: Run, card: Card) -> None:
    """It is active as an inferred card, and takes the place of those that it contradicts."""
    db = run.db
    if card.note in (_NOT_MEANT, _NOT_LASTING):  # of an earlier reading, before it was said again
        card = replace(card, note="")
    card = replace(card, hold="", stated=False)
    active = db.cards.find(project=card.project, status="active")
    rivals = [other for other in active if _is_rival(card, other)]
    for rival in rivals:
        if rival.said_at > card.said_at:  # the person has gone back to it since
            set_status(db, card, "retired", replaced_by=rival.id)
            return
    set_status(db, card, "active")
    run.summary.confirmed += 1
    for rival in rivals:
        set_status(db, rival, "retired", replaced_by=card.id)
        run.summary.retired += 1


def _is_rival(card: Card, other: Card) -> bool:
    """A wider card stays, and is only hidden where this one holds."""
    if other.kind == "pattern" or not other.shares_scope_with(card) or other.is_wider_than(card):
        return False
    return other.id == card.overrides or contradicts(card.text, other.text)
