"""Put merged cards into the database."""

from dataclasses import fields

import msgspec
from msgspec.structs import astuple

from culi_learn.share.backup import collecting
from culi_learn.share.backup.contents import SavedCard
from culi_learn.share.backup.merging import Merged
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.database import Database
from culi_learn.store.lineage import Birth
from culi_learn.store.restoring import Quote
from culi_learn.store.triggers import Triggers


def store(db: Database, merged: Merged) -> None:
    by_id = {card.id: card for card in merged.cards}
    for old, new in merged.new_ids.items():
        if old != new:
            db.cards.save(as_card(by_id[new]))
            db.restoring.hand_over(old, new)
            if old not in by_id:
                db.cards.note_merged(old, new)

    stored = {card.id: card for card in collecting.cards_of(db)}
    changed = [card for card in merged.cards if card != stored.get(card.id)]
    for card in changed:
        db.cards.save(as_card(card))
    for card in changed:  # these rows may name any of the cards
        _store_check(db, card)
        quotes = [Quote(*astuple(item)) for item in card.evidence]
        db.restoring.replace_quotes(card.id, card.project, quotes)
        db.restoring.set_duplicate(card.id, _kept_for(card, by_id))
        db.lineage.replace(card.id, [Birth(*birth) for birth in card.births], card.times)


def as_card(saved: SavedCard) -> Card:
    values = {field.name: getattr(saved, field.name) for field in fields(Card)}
    values["triggers"] = Triggers.from_json(msgspec.to_builtins(saved.triggers))
    values["drafted_check"] = Check(**values["drafted_check"])
    return Card(**values)


def _store_check(db: Database, card: SavedCard) -> None:
    if card.check is None:
        db.checks.remove(card.id)
        return
    check = Check(**msgspec.to_builtins(card.check.body))
    stored = db.checks.of(card.id)
    if not stored or (stored.check, stored.strength) != (check, card.check.strength):
        db.checks.set(card.id, check, card.check.strength)


def _kept_for(card: SavedCard, cards: dict[str, SavedCard]) -> str:
    """The card that a duplicate was merged into. Two homes may have merged a pair either way."""
    if not card.is_duplicate or card.replaced_by not in cards:
        return ""
    passed = set()
    current = card
    while current.is_duplicate and current.replaced_by in cards:
        if current.id in passed:
            return ""
        passed.add(current.id)
        current = cards[current.replaced_by]
    return card.replaced_by
