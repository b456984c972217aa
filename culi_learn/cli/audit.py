"""`culi audit`."""

from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.reports import audit as auditing
from culi_learn.reports.audit import Audit, AuditedCard, Counts
from culi_learn.store.check import GUARDING
from culi_learn.system.home import Home
from culi_learn.system.text import count

_SHOWN_CARDS = 10
_SHOWN_EXCERPTS = 3


def audit(
    paths: Annotated[
        list[str] | None, typer.Argument(help="Transcripts or folders. Default: all your history.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """See which cards your agent broke in past sessions. Free: it writes and calls nothing.

    Example: culi audit
    """
    home = Home()
    with snapshot_with_teams(home) as db, ProgressDisplay() as display:
        found = auditing.audit(home, db, display.step, paths=paths or [])
    if as_json:
        print_json(found)
        return

    broken = [card for card in found["cards"] if card["broken"]]
    if found["cards"]:
        checks = count(len(found["cards"]), "check")
        say(f"Replayed {checks} over {count(found['sessions'], 'session')}.")
    for card in broken[:_SHOWN_CARDS]:
        _show(card)
    if broken:
        say()
    for line in _the_rest(found, len(broken)):
        say(line)
    next_step = _next_step(found)
    if next_step:
        say(f"Next: {next_step}", "bold")


def _show(card: AuditedCard) -> None:
    say(f"\n{card['id']}  {card['text']}", "bold")
    label = "Check"
    if card["strength"] in GUARDING:
        label = "Guard"
    say(f"  {label}: {card['looks_for']}")
    sessions = f"{card['sessions_broken']:,} of {count(card['sessions'], 'session')}"
    before = f"Before it was learned: {_share(card['before'])}"
    say(f"  Possibly broken in {sessions}. {before}. Since: {_share(card['after'])}.")
    latest = {found["excerpt"]: found["at"][:10] for found in card["breaches"]}
    for excerpt in sorted(latest, key=lambda excerpt: latest[excerpt])[-_SHOWN_EXCERPTS:]:
        say(f"    {latest[excerpt]}  {excerpt}", "dim")


def _share(counts: Counts) -> str:
    if not counts["came_up"]:
        return "it never came up"
    return f"{counts['broken']:,} of the {count(counts['came_up'], 'time')} that it came up"


def _the_rest(found: Audit, broken: int) -> list[str]:
    unused = sum(not card["came_up"] for card in found["cards"])
    groups = {
        "Also possibly broken (see --json)": broken - _SHOWN_CARDS,
        "Kept whenever it came up": len(found["cards"]) - broken - unused,
        "No action matched the check": unused,
        "No check, so not audited": found["cards_without_check"],
    }
    return [f"{name}: {count(cards, 'card')}." for name, cards in groups.items() if cards > 0]


def _next_step(found: Audit) -> str:
    if found["worth_a_guard"]:
        return f"`culi guard {found['worth_a_guard']}` shows what its guard would stop, and asks."
    if found["cards"] and not found["sessions"]:
        return "no session of these cards' projects was found. Name some: `culi audit PATH`."
    if found["cards_without_check"]:
        return "`culi guard ID --dry-run` with `--pattern` or `--path` tries a check of your own."
    if not found["cards"]:
        return "there is no active card. `culi import CLAUDE.md` makes cards of your rules."
    return ""
