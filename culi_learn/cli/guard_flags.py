"""The guard that the flags of `culi guard` ask for."""

import os

from culi_learn.cards.checks.drafts import draft_of
from culi_learn.cards.entries import as_check_entry
from culi_learn.store.card import Card
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.place import locate

# More entries under these keys make a check fire less. Under the others they would widen it.
_ADDED_TO = ("lacks", "unless_ran", "unless_changed")


def wanted_guard(db: Database, card: Card, typed: Check, *, once: bool) -> tuple[Check, str]:
    """The check and its strength. `typed` holds the flags as they were written."""
    if card.status != "active":
        raise UsageError(f"{card.id} is not active. Run `culi approve {card.id}` first.")
    typed = _checked(typed, _checkouts(db, card))
    strength = Strength.BLOCK
    if once:
        strength = Strength.ONCE
    if typed:
        return typed, strength

    draft = draft_of(card)
    guard = db.checks.guard_of(card.id)
    is_an_adjustment = bool(once or typed.as_json())
    if guard and (is_an_adjustment or not draft):
        if is_an_adjustment and not once:
            strength = guard.strength
        return _narrowed(guard.check, typed), strength
    if not draft:
        raise UsageError(
            f"{card.id} names no command or file to stop. "
            'Give one: --pattern "git push --force", or --path "generated/**"'
        )
    return _narrowed(draft, typed), strength


def _narrowed(check: Check, narrowers: Check) -> Check:
    lists = check.as_json()
    for key, entries in narrowers.as_json().items():
        if key in _ADDED_TO:
            entries = list(dict.fromkeys([*lists.get(key, ()), *entries]))
        lists[key] = entries
    return Check(**lists)


def _checked(typed: Check, checkouts: list[str]) -> Check:
    """In the form in which it is matched."""
    lists = {}
    for key, entries in typed.as_json().items():
        try:
            checked = [as_check_entry(key, entry, checkouts) for entry in entries]
        except UsageError as error:
            raise UsageError(f"--{key.replace('_', '-')}: {error}") from None
        lists[key] = list(dict.fromkeys(checked))
    return Check(**lists)


def _checkouts(db: Database, card: Card) -> list[str]:
    """For a card of no one project, those of the project at hand."""
    here = locate(os.getcwd())
    if not card.project or db.projects.find(here) == card.project:
        return here.aliases_of("dir")
    return db.projects.places()[card.project].aliases_of("dir")
