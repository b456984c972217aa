"""The one line that the user, and not the model, gets at the start of a session."""

import os
import time

from culi_learn.hook.card_view import CardView
from culi_learn.hook.old_lines import lacks_tool_moments
from culi_learn.hook.team_notice import team_news
from culi_learn.hosts.moment import Moment
from culi_learn.queue import stop_notice
from culi_learn.store.index import Brief, Tables
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names, write_atomic
from culi_learn.system.text import count, head, one_line

_FILE = "noticed.json"
_REMINDER_SECS = 86_400


def start_notice(home: Home, moment: Moment, view: CardView) -> str:
    parts = []
    stopped = _why_learning_stopped(home, view)
    if stopped:
        parts.append(stopped)
    if not moment.is_unattended:  # news is told once, so it is kept for a person's session
        parts += _news(home, moment, view)
    if not parts:
        return ""
    return "culi: " + " · ".join(parts)


def last_told_since(home: Home, project: str) -> int:
    """The change after which the cards of the project's latest news begin."""
    since: int = quick_json.read(home.path(_FILE)).get(f"since {project}", 0)
    return since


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


def _news(home: Home, moment: Moment, view: CardView) -> list[str]:
    host = moment.host
    file = home.path(_FILE)
    noticed = quick_json.read(file)
    project = next(iter(view.projects), "")
    seen_change, reminded_at = noticed.get(project, (0, 0))
    parts = []

    if view.latest_change > seen_change:
        parts += _newly_active(moment, view, seen_change)
        parts += _newly_retired(moment, view, seen_change)
        parts += _new_conflicts(view, seen_change)
    if parts:
        noticed[f"since {project}"] = seen_change

    candidates = []
    for change, scope, qualifier in view.rows(Tables.CANDIDATES):
        if scope == "dir" or view.covers(scope, qualifier):
            candidates.append(change)
    offers = view.rows(Tables.OFFERS)
    has_new_candidate = any(change > seen_change for change in candidates)
    proposals = view.rows(Tables.PROPOSALS)
    latest_proposal = max(proposals, default=0)
    has_new_proposal = latest_proposal > noticed.get(f"proposal {project}", 0)
    is_reminder_due = abs(time.time() - reminded_at) > _REMINDER_SECS
    is_worth_telling = has_new_candidate or has_new_proposal or is_reminder_due
    if (candidates or offers or proposals) and is_worth_telling:
        parts.append(_to_review(moment, len(candidates), len(offers), len(proposals)))
        noticed[f"proposal {project}"] = latest_proposal
        reminded_at = time.time()

    parts += team_news(moment, view, noticed)

    if f"upgrade {host}" not in noticed and lacks_tool_moments(home, host):
        noticed[f"upgrade {host}"] = True
        parts.append("cards can now come at tool calls: `culi install` adds those moments")

    if parts:
        noticed[project] = (view.latest_change, reminded_at)
        try:
            home.create()
            write_atomic(file, quick_json.dumps(noticed))
        except OSError:
            pass
    return parts


def _newly_active(moment: Moment, view: CardView, seen_change: int) -> list[str]:
    newest = None
    new_cards = 0
    for _, number, holds_throughout in view.changes_since(seen_change):
        if newest and holds_throughout:  # reading thousands of cards to count them would be slow
            new_cards += 1
        elif _is_news(view, card := view.index.card(number)):
            newest = newest or card
            new_cards += 1
    if newest is None:
        return []
    more = ""
    if new_cards > 1:
        more = f" and {new_cards - 1} more in {moment.offer('cards --new')}"
    undo = moment.offer(f"reject {newest.id}")
    return [f'now active: "{head(newest.text, 50)}"{more} (undo: {undo})']


def _newly_retired(moment: Moment, view: CardView, seen_change: int) -> list[str]:
    retired = []
    guards = 0
    files = set()
    for change, card, scope, qualifier, was_guarded, file in view.rows(Tables.RETIRED):
        if change > seen_change and (scope == "dir" or view.covers(scope, qualifier)):
            retired.append((change, card))
            if was_guarded:
                guards += 1
            if file:
                files.add(one_line(file))
    if not retired:
        return []
    _, latest = max(retired)
    told = f'retired: "{head(view.index.retired_text(latest), 50)}"'
    if len(retired) > 1:
        told += f" and {len(retired) - 1} more in {moment.offer('cards --new')}"
    if guards:
        told += f", and with that {count(guards, 'guard')}"
    if files:
        told += f"; the old rule is still in {head(', '.join(sorted(files)), 60)}"
    return [told]


def _new_conflicts(view: CardView, seen_change: int) -> list[str]:
    for change, number in sorted(view.rows(Tables.CONFLICTS), reverse=True):
        if change <= seen_change:
            break
        card = view.index.card(number)
        if _is_news(view, card):
            return [f"your instruction file says the opposite of {card.id} (`culi cards --new`)"]
    return []


def _is_news(view: CardView, card: Brief) -> bool:
    return view.holds(card) and view.is_near(card)


def _to_review(moment: Moment, candidates: int, offers: int, proposals: int) -> str:
    waiting = []
    if candidates:
        waiting.append(count(candidates, "candidate"))
    if offers:
        waiting.append(f"{count(offers, 'guard')} for what was broken again")
    if proposals:
        waiting.append(f"{count(proposals, 'proposal')} to tidy up")
    how = "`culi review`"
    if candidates and moment.takes_commands:
        how = f"{moment.offer('cards')} here, or {how}"
    return f"{' and '.join(waiting)} to review ({how})"
