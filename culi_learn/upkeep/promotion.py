"""Propose as global what the person has taught in two projects."""

import re
import time
from collections import defaultdict
from statistics import fmean

from culi_learn.cards import table
from culi_learn.language.stance import is_near_duplicate, stance
from culi_learn.run import Run
from culi_learn.store.card import Card

_LEAST_PROJECTS = 2
_LEAST_MEAN_CONFIDENCE = 0.8
_OWN_WORDS = (
    "status = 'active' AND scope = 'project' AND kind IN ('rule', 'lesson', 'style') "
    "AND id IN (SELECT card FROM evidence WHERE source = 'typed') "
    "AND project NOT IN (SELECT value FROM exclusions WHERE kind = 'project')"
)
_HERE = r"(?i),?\s+(?:(?:in|for) this (?:repo|repository|project|codebase)\b|here(?=\W*$))"


def promote(run: Run) -> None:
    db, now = run.db, time.time()
    with db.transaction():
        cards = table.select(db, _OWN_WORDS)
        if len({card.project for card in cards}) < _LEAST_PROJECTS:
            return
        everywhere = table.select(db, "project = ''")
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
                origin="promotion",
                hold=f"it was taught in {len(best)} projects, and would apply to all",
                id=table.unused_id(db, "promotion", text),
                created_at=now,
                changed_at=now,
                renewed_at=now,
                said_at=max(card.said_at for card in same),
            )
            table.save(db, proposal)
            for item in (item for card in same for item in table.evidence_of(db, card.id)):
                table.add_evidence(db, proposal.id, item)
            run.summary.promoted += 1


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
