"""What the person is told of their team's cards at a start. Each thing is told once."""

from __future__ import annotations

from culi_learn.share.team import folder
from culi_learn.system.text import count, head

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from culi_learn.hook.card_view import CardView
    from culi_learn.hosts.moment import Moment


def team_news(moment: Moment, view: CardView, noticed: dict[str, Any]) -> list[str]:
    """Notes in `noticed` what it tells."""
    if not view.has_team:
        return _invitation(moment, view, noticed)
    key = f"team {view.projects[0]}"
    news = [row for row in view.index.team_news() if row[0] > noticed.get(key, 0)]
    if not news:
        return []
    noticed[key] = max(row[0] for row in news)
    by_kind: dict[str, list[list[Any]]] = {}
    for _, kind, *rest in news:
        by_kind.setdefault(kind, []).append(rest)

    parts = []
    details = moment.offer("sync")
    if "active" in by_kind:
        parts.append(_in_force(moment, view, by_kind["active"]))
    if waiting := by_kind.get("waiting"):
        card, hold = waiting[0]
        parts.append(f"the team's {card}{_more(waiting)} waits for you, since {hold} ({details})")
    if contradicted := by_kind.get("contradicted"):
        theirs, own = contradicted[0]
        told = f"your {own} contradicts the team's {theirs}{_more(contradicted)}"
        parts.append(f"{told}, and wins for you alone ({details})")
    if skipped := by_kind.get("skipped"):
        name, why = skipped[0]
        cause = head(why.partition(". ")[0], 80)
        parts.append(f"{head(name, 80)}{_more(skipped)} is skipped: {cause} ({details})")
    return parts


def _invitation(moment: Moment, view: CardView, noticed: dict[str, Any]) -> list[str]:
    """No file is opened before the person has joined."""
    key = f"invited {view.place.aliases[0]}"
    if key in noticed or view.is_busy or view.problem:
        return []
    files = len(folder.card_entries(view.top))
    if not files:
        return []
    noticed[key] = True
    shares = f"this repository shares {count(files, 'card')} with its team"
    return [f"{shares}, and you get none until you join ({moment.offer('sync')})"]


def _in_force(moment: Moment, view: CardView, active: list[list[Any]]) -> str:
    guarded = [card for card, is_guarded in active if is_guarded]
    card_id = next(iter(guarded), active[0][0])
    card = view.index.card_with_id(card_id)
    assert card
    told = f'from the team: "{head(card.text, 50)}"{_more(active)}'
    if guarded:
        told += f", with {count(len(guarded), 'guard')}"
    return f"{told} (not for you: {moment.offer('reject ' + card_id)})"


def _more(rows: list[list[Any]]) -> str:
    if len(rows) == 1:
        return ""
    return f" (and {len(rows) - 1} more)"
