"""Every card begins here."""

import time
from collections.abc import Iterable
from dataclasses import replace

from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database
from culi_learn.system.digest import digest

_SHORTEST_HASH = 6


def create(db: Database, draft: Card, evidence: Iterable[Evidence] = ()) -> Card:
    """Store a draft that has its id, and its `said_at` if anybody said it."""
    now = time.time()
    card = replace(draft, created_at=now, changed_at=now, renewed_at=now)
    with db.transaction():
        db.cards.save(card)
        for item in evidence:
            db.evidence.add(card.id, item)
    return card


def unused_id(db: Database, *seed: object) -> str:
    """The same seed gives the same id, so a repeated run makes the same cards."""
    hashed = digest(*seed)
    length = _SHORTEST_HASH
    while db.cards.get(f"c{hashed[:length]}"):
        if length == len(hashed):
            hashed += digest(hashed)
        length += 1
    return f"c{hashed[:length]}"
