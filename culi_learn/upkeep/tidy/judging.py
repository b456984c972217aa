"""A model finds the twins and rivals that share too few words for code to see."""

from functools import partial
from itertools import islice

from culi_learn.cards import proposing
from culi_learn.language.stance import contradicts, is_opposed
from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.proposals import FoundBy, Proposal
from culi_learn.upkeep.sending import may_still_send
from culi_learn.upkeep.tidy.batches import Batch, batches


def judge(
    run: Run, model: MeteredModel, cards: list[Card], *, most_calls: int, background_share: bool
) -> None:
    due = list(islice(batches(cards, run.db.proposals.compared()), most_calls))
    paid_for: list[set[str]] = []
    for done, batch in enumerate(due):
        run.progress.step("Tidying", done, len(due))
        if any(batch.cards.keys() <= ids for ids in paid_for):  # global cards, with a project's
            with run.db.transaction():
                _mark_as_compared(run.db, batch)
            continue
        _ask(run, model, batch, background_share)
        paid_for.append(set(batch.cards))


def _ask(run: Run, model: MeteredModel, batch: Batch, background_share: bool) -> None:
    from culi_learn.upkeep.tidy import prompt  # loads pydantic

    db = run.db
    cards = list(batch.cards.values())

    def store(answer: prompt.Pairs) -> None:
        current = _unchanged(db, cards)
        for pairs, propose in ((answer.contradictions, _rivals), (answer.duplicates, _twins)):
            for pair in pairs:
                if pair.one == pair.other or not current.keys() >= {pair.one, pair.other}:
                    continue
                proposal = propose(db, current[pair.one], current[pair.other])
                if proposal:
                    db.proposals.add(proposal)
        _mark_as_compared(db, batch)

    question = Question(
        purpose="tidy",
        request=prompt.request(cards),
        parse=prompt.Pairs.parse,
        store=store,
        background_share=background_share,
        may_send=partial(may_still_send, run, cards),
    )
    model.ask(question)


def _rivals(db: Database, one: Card, other: Card) -> Proposal | None:
    if one.text == other.text:
        return None
    return proposing.for_rivals(one, other, FoundBy.MODEL)


def _twins(db: Database, one: Card, other: Card) -> Proposal | None:
    """The model's word counts, unless the texts plainly show otherwise."""
    if is_opposed(one.text, other.text) or contradicts(one.text, other.text):
        return None
    return proposing.for_twins(db, one, other, FoundBy.MODEL)


def _mark_as_compared(db: Database, batch: Batch) -> None:
    for card_id in _unchanged(db, batch.new):
        db.proposals.mark_as_compared(card_id)


def _unchanged(db: Database, sent: list[Card]) -> dict[str, Card]:
    """As they are stored now: the person may have reworded or forgotten one meanwhile."""
    found = {}
    for card in sent:
        stored = db.cards.get(card.id)
        if stored and stored.text == card.text:
            found[card.id] = stored
    return found
