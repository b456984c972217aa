"""Tidying proposes. Only the person settles, in `culi review` or with `culi tidy --apply`."""

from culi_learn.cards import proposing, settling
from culi_learn.cards.similar import Similar
from culi_learn.language.stance import contradicts, is_near_duplicate
from culi_learn.llm.metered import MeteredModel
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.proposals import FoundBy, Proposal
from culi_learn.upkeep.recent_failure import has_just_failed, noting_failure
from culi_learn.upkeep.sending import sendable
from culi_learn.upkeep.tidy import judging, stale

_ENOUGH_CHANGES = 20  # to any cards, for the free search
_ENOUGH_TAUGHT_CARDS = 25  # for a call. An import is one author's list, so it does not count
_MOST_UNASKED_CALLS = 3  # in one run


def search_if_due(run: Run) -> None:
    latest_change = max(run.db.cards.latest_changes().values(), default=0)
    if latest_change - run.db.runs.tidied_change.get() >= _ENOUGH_CHANGES:
        search(run)
        run.db.runs.tidied_change.set(latest_change)


def ask_if_due(run: Run, model: MeteredModel) -> None:
    db = run.db
    failed_at = db.runs.tidying_failed_at
    taught = db.evidence.cards_with_typed_words() - db.proposals.compared()
    if has_just_failed(failed_at) or len(taught) < _ENOUGH_TAUGHT_CARDS:
        return
    cards = sendable(run, _standing(db))
    if sum(card.id in taught for card in cards) < _ENOUGH_TAUGHT_CARDS:
        return
    with noting_failure(failed_at):
        judging.judge(run, model, cards, most_calls=_MOST_UNASKED_CALLS, background_share=True)


def ask(run: Run, model: MeteredModel) -> None:
    cards = sendable(run, _standing(run.db))
    judging.judge(run, model, cards, most_calls=len(cards), background_share=False)


def search(run: Run) -> None:
    """All that code can tell by itself."""
    db = run.db
    cards = _standing(db)
    found = _pairs(db, cards) + stale.find(db, sendable(run, cards))
    texts = {card.id: card.text for card in cards}
    with db.transaction():
        _withdraw_outdated(db, found)
        # The person may have reworded or forgotten a card meanwhile.
        unchanged = {card.id for card in _standing(db) if texts.get(card.id) == card.text}
        for proposal in found:
            if unchanged.issuperset(filter(None, (proposal.card, proposal.other))):
                db.proposals.add(proposal)


def _standing(db: Database) -> list[Card]:
    return [card for card in db.cards.find(status="active") if proposing.is_standing(card)]


def _withdraw_outdated(db: Database, found: list[Proposal]) -> None:
    """A file may have come back."""
    still_stale = {proposal.card for proposal in found if proposal.kind == "stale"}
    for proposal in settling.waiting(db):
        if proposal.kind == "stale" and proposal.card not in still_stale:
            db.proposals.withdraw(proposal)


def _pairs(db: Database, cards: list[Card]) -> list[Proposal]:
    """Each card meets the earlier ones of its project, and those that hold everywhere."""
    by_id = {card.id: card for card in cards}
    earlier_in = {project: Similar() for project in {"", *(card.project for card in cards)}}
    found = []
    spare: set[str] = set()  # many copies of a card give a proposal each, and not one for each pair
    for card in sorted(cards, key=lambda card: bool(card.project)):
        similar = earlier_in[card.project].to(card.text)
        if card.project:
            similar += earlier_in[""].to(card.text)
        for other_id in similar:
            if other_id in spare or card.id in spare:
                continue
            proposal = _proposal(db, by_id[other_id], card)
            if proposal is None or db.proposals.is_declined(proposal):
                continue
            found.append(proposal)
            if proposal.kind == "duplicate":
                spare.add(proposal.card)
        if card.id not in spare:
            earlier_in[card.project].add(card)
    return found


def _proposal(db: Database, one: Card, other: Card) -> Proposal | None:
    if is_near_duplicate(one.text, other.text):
        return proposing.for_twins(db, one, other, FoundBy.CODE)
    if contradicts(one.text, other.text):
        return proposing.for_rivals(one, other, FoundBy.CODE)
    return None
