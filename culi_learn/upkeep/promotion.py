"""Propose as global what the person has taught in two projects."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold
from culi_learn.cards.similar import Similar
from culi_learn.language.reach import without_this_project
from culi_learn.language.stance import is_near_duplicate, stance
from culi_learn.run import Run
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database

_LEAST_PROJECTS = 2
_LEAST_MEAN_CONFIDENCE = 0.8


def promote(run: Run) -> None:
    db = run.db
    with db.transaction():
        cards = _in_own_words(db)
        projects = {card.project for card in cards}
        if len(projects) < _LEAST_PROJECTS:
            return
        everywhere = {card.id: card for card in db.cards.find(project="")}
        similar = Similar(everywhere.values())
        for twins in _groups_of_twins(cards):
            proposal = _proposal(twins)
            if proposal is None:
                continue
            known = [everywhere[card_id] for card_id in similar.possible_twins(proposal.text)]
            if any(is_near_duplicate(card.text, proposal.text) for card in known):
                continue
            evidence = []
            for card in twins:
                evidence += db.evidence.of(card.id)
            card_id = creation.unused_id(db, "promotion", proposal.text)
            creation.create(db, replace(proposal, id=card_id), evidence)
            run.summary.promoted += 1


def _in_own_words(db: Database) -> list[Card]:
    typed = db.evidence.cards_with_typed_words()
    ignored = db.exclusions.ignored_projects()
    found = []
    for card in db.cards.find(status="active"):
        is_standing = card.scope == "project" and card.kind in ("rule", "lesson", "style")
        if is_standing and card.id in typed and card.project not in ignored:
            found.append(card)
    return found


def _groups_of_twins(cards: list[Card]) -> list[list[Card]]:
    by_id = {card.id: card for card in cards}
    similar = Similar(cards)
    groups = []
    grouped: set[str] = set()
    shortest_first = sorted(cards, key=lambda card: len(set(stance(card.text).terms)))
    for card in shortest_first:
        if card.id in grouped or not stance(card.text).terms:
            continue
        twins = []
        for other_id in similar.possible_twins(card.text):
            other = by_id[other_id]
            if other.id not in grouped and is_near_duplicate(card.text, other.text):
                twins.append(other)
                grouped.add(other.id)
        groups.append(twins or [card])
    return groups


def _proposal(twins: list[Card]) -> Card | None:
    """A global card, if enough projects are sure enough. Each counts with its surest card."""
    confidence_in: dict[str, float] = defaultdict(float)
    for card in twins:
        confidence_in[card.project] = max(confidence_in[card.project], card.confidence)
    confidence = round(fmean(confidence_in.values()), 3)
    if len(confidence_in) < _LEAST_PROJECTS or confidence < _LEAST_MEAN_CONFIDENCE:
        return None

    shortest = min(twins, key=lambda card: len(card.text))
    return Card(
        without_this_project(shortest.text),
        kind=twins[0].kind,
        scope="global",
        confidence=confidence,
        origin=Origin.PROMOTION,
        hold=Hold.TAUGHT_IN_PROJECTS.format(len(confidence_in)),
        said_at=max(card.said_at for card in twins),
    )
