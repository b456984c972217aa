"""The cards for a context that has none yet."""

from culi_learn.cards.delivery.picks import Pick, fitting
from culi_learn.cards.delivery.selection import Selection
from culi_learn.store.index import Brief, Tables, Tier

_WHY = {
    Tier.PINNED: "pinned",
    Tier.FRESH: "one of the latest corrections",
    Tier.ALWAYS: "always needed",
    Tier.UNPLACED: "it has no triggers of its own yet",
    Tier.PLACED: "no hook runs at tool calls",
}
_ALL_FIT = "all cards fit the budget"


def at_start(selection: Selection, room_bytes: int, *, has_tool_moments: bool = True) -> list[Pick]:
    """All if they fit. Otherwise only those that no later moment would bring."""
    cards = _foremost(selection, room_bytes)
    picks = [Pick.of(card, _ALL_FIT) for card in cards]
    if sum(pick.size_bytes for pick in picks) > room_bytes:
        cards.sort(key=lambda card: (card.tier, card.rank))
        if has_tool_moments:
            cards = [card for card in cards if card.tier < Tier.PLACED]
        picks = fitting((Pick.of(card, _WHY[card.tier]) for card in cards), room_bytes)
    ranks = {card.id: card.rank for card in cards}
    return sorted(picks, key=lambda pick: ranks[pick.card])


def is_due_at_start(selection: Selection, card: Brief) -> bool:
    """Whether a start would bring it if there were room."""
    if card.tier == Tier.PINNED:
        return selection.holds(card) and selection.is_near(card)
    return card.tier < Tier.LIMITED and selection.applies(card)


def _foremost(selection: Selection, room_bytes: int) -> list[Brief]:
    """Of each project only the first, up to some way past what could fit."""
    sources = [selection.index.standing_in(project) for project in (*selection.projects, "")]
    for folder, numbers in selection.rows(Tables.FOLDERS):
        if selection.covers("dir", folder):
            sources.append(map(selection.index.card, numbers))
    found = {}
    for source in sources:
        size = 0
        for card in source:
            if is_due_at_start(selection, card) and not selection.is_in_files(card):
                found[card.id] = card
                size += len(card.text)
            if size > room_bytes:
                break
    return list(found.values())
