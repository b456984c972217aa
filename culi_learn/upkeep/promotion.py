"""Propose as global what the person has taught in two projects."""

import re
from collections import defaultdict
from statistics import fmean

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold
from culi_learn.language.stance import is_near_duplicate, stance
from culi_learn.run import Run
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database

_LEAST_PROJECTS = 2
_LEAST_MEAN_CONFIDENCE = 0.8
_HERE = r"(?i),?\s+(?:(?:in|for) this (?:repo|repository|project|codebase)\b|here(?=\W*$))"


def promote(run: Run) -> None:
    db = run.db
    with db.transaction():
        cards = _in_own_words(db)
        if len({card.project for card in cards}) < _LEAST_PROJECTS:
            return
        everywhere = db.cards.find(project="")
        for same in _groups(cards):
            best = {c.project: c for c in sorted(same, key=lambda card: card.confidence)}
            mean = round(fmean(card.confidence for card in best.values()), 3)
            if len(best) < _LEAST_PROJECTS or mean < _LEAST_MEAN_CONFIDENCE:
                continue
            text = re.sub(_HERE, "", min((card.text for card in same), key=len))
            if any(is_near_duplicate(old.text, text) for old in everywhere):
                continue
            proposal = Card(
                text,
                kind=same[0].kind,
                scope="global",
                confidence=mean,
                origin=Origin.PROMOTION,
                hold=Hold.TAUGHT_IN_PROJECTS.format(len(best)),
                id=creation.unused_id(db, "promotion", text),
                said_at=max(card.said_at for card in same),
            )
            evidence = [item for card in same for item in db.evidence.of(card.id)]
            creation.create(db, proposal, evidence)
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


def _groups(cards: list[Card]) -> list[list[Card]]:
    """A near duplicate has every term of the shorter card, so its rarest term finds them all."""
    holders: dict[str, list[Card]] = defaultdict(list)
    own = {card.id: {term for side in stance(card.text) for term in side} for card in cards}
    for card in cards:
        for term in own[card.id]:
            holders[term].append(card)
    groups, grouped = [], set()
    for card in sorted(cards, key=lambda card: len(own[card.id])):
        if card.id not in grouped and own[card.id]:
            peers = min((holders[term] for term in own[card.id]), key=len)
            same = [
                p for p in peers if p.id not in grouped and is_near_duplicate(card.text, p.text)
            ]
            grouped |= {peer.id for peer in same}
            groups.append(same or [card])
    return groups
