"""`remember: …` at the start of a prompt makes a card at once, with no model."""

import os
import time

from culi_learn.cards.dictation import card_text, dictated, remembered_id
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.hook.card_view import CardView
from culi_learn.hosts.moment import Moment
from culi_learn.language.stance import contradicts
from culi_learn.language.words import terms
from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.queue.publish import publish_note
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import locate

_MOST_RELATED = 30


def remember(home: Home, moment: Moment, view: CardView) -> tuple[dict[str, str], str]:
    """The card if it is active, and a line for the user."""
    try:
        if _is_ignored(home, moment, view):
            return {}, "culi: this project is ignored, so nothing was remembered."
        text = card_text(dictated(moment.prompt))
    except UsageError as error:
        return {}, f"culi: nothing was remembered. {error}"
    card = remembered_id(text, view.place.aliases[0])
    hold = _hold(home, moment, text)
    replaces = []
    if not hold:
        replaces = _contradicted(view, text)
    note = {
        "id": card,
        "text": text,
        "hold": hold,
        "root": view.place.root,
        "aliases": view.place.aliases,
        "session_id": moment.session_id,
        "at": time.time(),
        "replaces": replaces,
    }
    publish_note(home, "remember", note)
    view.hide(replaces)
    if hold:
        return {}, f"culi: this waits for approval, since {hold}. `culi approve {card}`"
    instead = ""
    if replaces:
        instead = f" in place of {', '.join(replaces)}"
    return {card: text}, f'culi: remembered "{text}"{instead} (undo: `culi reject {card}`)'


def _is_ignored(home: Home, moment: Moment, view: CardView) -> bool:
    """Where the session started, or where the agent is now."""
    folders = [folder for folder in (moment.started_in, moment.working_folder) if folder]
    if not os.path.exists(home.ignored):  # the database has the list until the worker's next run
        real = [os.path.realpath(folder) for folder in folders]
        return view.lookup.any_ignored(view.projects, [*real, view.place.root])
    ignored = IgnoreList.read(home)
    return any(ignored.covering(locate(folder), folder) for folder in folders)


def _hold(home: Home, moment: Moment, text: str) -> str:
    """Why the card must wait for approval, or ""."""
    if moment.is_scripted:
        return Hold.SCRIPTED
    return hold_reason(text) or _hold_from_config(home)


def _hold_from_config(home: Home) -> str:
    if not _may_ask_for_review(home):
        return ""
    from culi_learn.system import config

    try:
        settings = config.load(home)
    except UsageError:
        return Hold.CONFIG_UNREADABLE
    if settings.review_first:
        return Hold.REVIEW_FIRST
    return ""


def _may_ask_for_review(home: Home) -> bool:
    """Parsing the config would double the hook's time, and it is rarely needed."""
    if not os.path.isfile(home.config):
        return False
    with open(home.config, "rb") as file:
        lines = file.read().lower().split(b"\n")
    return any(b"review" in line and b"true" in line.partition(b"#")[0] for line in lines)


def _contradicted(view: CardView, text: str) -> list[str]:
    """The worker will retire these. Until then, hooks must not deliver them beside the new card."""
    subject = [term for term in terms(text) if term != "not"]
    related = view.cards.related_to(subject, _MOST_RELATED)
    contradicted = []
    for card, other in [*related.items(), *view.dictated.items()]:
        if other != text and contradicts(text, other):
            contradicted.append(card)
    return contradicted
