"""Ask once, in batches, when each dictated, imported or earlier card is needed."""

from functools import partial

from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.store.triggers import PlacedBy
from culi_learn.upkeep.recent_failure import has_just_failed, noting_failure
from culi_learn.upkeep.sending import may_still_send, sendable

_CARDS_IN_A_CALL = 40


def place_cards(run: Run, model: MeteredModel) -> None:
    failed_at = run.db.runs.placing_failed_at
    if has_just_failed(failed_at) and run.automatic:
        return
    waiting = sendable(run, _unplaced(run))
    for start in range(0, len(waiting), _CARDS_IN_A_CALL):
        run.progress.step("Placing", start, len(waiting))
        with noting_failure(failed_at):
            _place(run, model, waiting[start : start + _CARDS_IN_A_CALL])


def _unplaced(run: Run) -> list[Card]:
    """The newest first. A fix has its moment already, and a pattern is found by its words."""
    found = []
    for card in reversed(run.db.cards.find(status="active", placed_by=PlacedBy.NOBODY)):
        if card.kind not in ("fix", "pattern"):
            found.append(card)
    return found


def _place(run: Run, model: MeteredModel, cards: list[Card]) -> None:
    from culi_learn.upkeep.placing import answer, prompt  # these load pydantic

    db = run.db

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
        may_send=partial(may_still_send, run, cards),
    )
    model.ask(question)
