"""Show a guard with its back-test, and turn it on or off. `culi review` offers guards too."""

from collections import Counter
from dataclasses import replace

from culi_learn.cards.checks.drafts import check_of
from culi_learn.cards.checks.wording import in_words
from culi_learn.cli.desk import Desk
from culi_learn.cli.output import print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import refuse_agents
from culi_learn.reports.replay.finding import LATEST_SESSIONS
from culi_learn.reports.replay.trials import Trial, try_on_history
from culi_learn.setup.hook_health import where_guards_act
from culi_learn.setup.wiring import has_guards, sync_guard_hooks
from culi_learn.store.card import Card, Origin
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count

_SHOWN = 8


def show_guard(
    home: Home,
    db: Database,
    card: Card,
    check: Check,
    strength: str = Strength.BLOCK,
    *,
    stderr: bool = False,
) -> Trial:
    """Print the check in words, and what it would have stopped. This changes nothing."""
    trial = Trial(card, check)
    with ProgressDisplay() as display:
        try_on_history(home, db, [trial], display.step, latest=LATEST_SESSIONS)

    say(f"It stops {in_words(check)}.", stderr=stderr)
    if strength == Strength.ONCE:
        say("The agent is given the card as the reason, and a retry passes.", stderr=stderr)
    kinds = []
    if check.pattern:
        kinds.append(count(trial.commands, "command"))
    if check.path:
        kinds.append(count(trial.edits, "edit"))
    past = f"{' and '.join(kinds)} in {count(trial.sessions, 'past session')}"
    say(f"It would have stopped {len(trial.breaches):,} of {past}.", stderr=stderr)
    if trial.breaches:
        rows = [(times, excerpt) for excerpt, times in matched(trial).most_common(_SHOWN)]
        print_table((">times", "action"), rows, stderr=stderr)
    return trial


def matched(trial: Trial) -> Counter[str]:
    return Counter(found.excerpt for found in trial.breaches)


def enable_guard(desk: Desk, card: Card, check: Check, strength: str = Strength.BLOCK) -> str:
    """Returns what to tell the person."""
    _store(desk, card, check, strength)
    hosts, problems = where_guards_act(desk.home, on_files=bool(check.path))
    if has_guards(desk.db):  # or else its card is not in force, and no hook is due
        for problem in problems:
            say(f"{problem.name}: {problem.detail}. {problem.fix}", "yellow", stderr=True)
    told = "It is stored, and takes effect once you run `culi install`."
    if problems:
        told = "It is stored, but stops nothing yet."
    if hosts:
        undo = f"Undo: `culi guard {card.id} --off`"
        told = f"It is on in {', '.join(hosts)}, from the next session at the latest. {undo}"
    return "\n".join([told, *desk.what_follows(card)])


def turn_off(desk: Desk, card: Card) -> None:
    """The card's check then neither stops nor tells."""
    _store(desk, card, check_of(desk.db, card), Strength.OFF)


def refuse_agents_change(db: Database, card: Card, strength: str) -> None:
    """An agent may add a guard, but not undo what the person decided, nor silence a check."""
    stored = db.checks.of(card.id)
    was_decided = stored and (stored.is_guard or stored.strength == Strength.OFF)
    if was_decided or strength == Strength.OFF or card.origin == Origin.TEAM:
        refuse_agents("change a guard")


def _store(desk: Desk, card: Card, check: Check, strength: str) -> None:
    db = desk.db
    with db.transaction():  # a settings file that is refused leaves the guards as they were
        refuse_agents_change(db, card, strength)
        current = db.cards.get(card.id)
        if current is None and card.origin != Origin.TEAM:
            raise UsageError(f"{card.id} has been forgotten meanwhile. Nothing was changed.")
        if current and current.offers_guard:
            db.cards.save(replace(current, offers_guard=False))
        desk.set_check(card, check, strength)
        sync_guard_hooks(desk.home, db)
