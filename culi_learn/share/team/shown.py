"""The wording in which the person last saw a team's card that is not in force. A pull can change
it between their reading and their command. Only hashes are kept."""

from collections.abc import Iterable
from contextlib import suppress

from culi_learn.hosts.registry import in_agents_shell
from culi_learn.store.card import Card, Origin
from culi_learn.system import quick_json
from culi_learn.system.digest import digest
from culi_learn.system.home import Home, Note, write_atomic


def note(home: Home, cards: Iterable[Card]) -> None:
    """What an agent's shell prints, the person has not seen."""
    theirs = [card for card in cards if card.origin == Origin.TEAM]
    if not theirs or in_agents_shell():
        return
    before = quick_json.read(_file(home))
    wordings = dict(before)
    for card in theirs:
        if card.status == "active":
            wordings.pop(_key(card), None)
        else:
            wordings[_key(card)] = digest(card.text)
    if wordings != before:
        with suppress(OSError):  # a home that cannot be written still shows its cards
            write_atomic(_file(home), quick_json.dumps(wordings))


def has_changed(home: Home, card: Card) -> bool:
    wording = quick_json.read(_file(home)).get(_key(card))
    return card.origin == Origin.TEAM and wording not in (None, digest(card.text))


def _file(home: Home) -> str:
    return home.note(Note.TEAM_MARKS, "shown")


def _key(card: Card) -> str:
    return f"{card.project} {card.id}"
