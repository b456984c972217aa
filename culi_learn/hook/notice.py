"""The one line that the user, and not the model, gets at the start of a session."""

import os
import time

from culi_learn.hook.card_view import CardView
from culi_learn.hosts.moment import Moment
from culi_learn.queue import stop_notice
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names, write_atomic
from culi_learn.system.text import count, head, one_line

_REMINDER_SECS = 86_400


def start_notice(home: Home, moment: Moment, view: CardView) -> str:
    parts = []
    stopped = _why_learning_stopped(home, view)
    if stopped:
        parts.append(stopped)
    if not moment.is_unattended:  # news is told once, so it is kept for a person's session
        parts += _news(home, view)
    if not parts:
        return ""
    return "culi: " + " · ".join(parts)


def _why_learning_stopped(home: Home, view: CardView) -> str:
    if os.path.exists(home.paused):
        return "learning is paused (`culi resume`)"
    why = view.problem or stop_notice.read(home)
    if why:
        first_sentence = one_line(why).partition(". ")[0].rstrip(".")
        return f"learning has stopped: {head(first_sentence, 160)} (`culi doctor`)"
    parked = len(json_names(home.parked))
    if parked:
        return f"{count(parked, 'session')} could not be learned from (`culi status`)"
    return ""


def _news(home: Home, view: CardView) -> list[str]:
    file = home.path("noticed.json")
    noticed = quick_json.read(file)
    project = next(iter(view.projects), "")
    seen_change, reminded_at = noticed.get(project, (0, 0))
    parts = []

    newest = view.cards.newest_since(seen_change)
    if newest:
        card, text, new_cards = newest
        more = ""
        if new_cards > 1:
            more = f" and {new_cards - 1} more in `culi cards`"
        parts.append(f'now active: "{head(text, 50)}"{more} (undo: `culi reject {card}`)')

    candidates = view.cards.changes_of_candidates()
    has_new_candidate = any(change > seen_change for change in candidates)
    is_reminder_due = abs(time.time() - reminded_at) > _REMINDER_SECS
    if candidates and (has_new_candidate or is_reminder_due):
        parts.append(f"{count(len(candidates), 'candidate')} to review (`culi review`)")
        reminded_at = time.time()

    if parts:
        noticed[project] = (view.latest_change, reminded_at)
        try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
            write_atomic(file, quick_json.dumps(noticed))
        except OSError:
            pass
    return parts
