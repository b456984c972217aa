"""`remember: …` at the start of a prompt makes a card at once, with no model."""

import os
import time

from culi_learn.cards.delivery.wording import related_to
from culi_learn.cards.dictation import card_text, dictated, remembered_id
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.hook.card_view import CardView
from culi_learn.hosts.moment import Moment
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.language.stance import contradicts, may_contradict
from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.queue.publish import publish_note
from culi_learn.store.check import GUARDING
from culi_learn.store.index import Tables
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.paths import may_be_within, real
from culi_learn.system.place import locate
from culi_learn.system.text import head, one_line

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
    related = {}
    if not hold:
        related = _related(view, text)
    # The worker will retire these. Until then, hooks must not deliver them beside the new card.
    replaces = [other for other, words in related.items() if contradicts(text, words)]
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
    try:
        publish_note(home, "remember", note)
    except OSError as error:
        cause = f"{home.root} cannot be written ({error.strerror})"
        return {}, f"culi: nothing was remembered, since {cause}. Mend that, and say it again."
    view.hide(replaces)
    if hold:
        approval = moment.offer(f"approve {card}")
        return {}, f"culi: this waits for approval, since {hold}. {approval}"
    instead = _in_place_of(view, moment.host, replaces, related)
    instead += _possible_rival(text, replaces, related)
    undo = moment.offer(f"reject {card}")
    return {card: text}, f'culi: remembered "{text}"{instead} (undo: {undo})'


def _is_ignored(home: Home, moment: Moment, view: CardView) -> bool:
    """Where the session started, or where the agent is now."""
    folders = [*filter(None, (moment.started_in, moment.working_folder, *moment.other_roots))]
    if not os.path.exists(home.ignored):  # the database has the list until the worker's next run
        places = [*map(real, folders), view.place.root]
        for entry in view.index.ignored():
            if entry in view.projects or any(may_be_within(folder, entry) for folder in places):
                return True
        return False
    ignored = IgnoreList.read(home)
    return any(ignored.covering(locate(folder), folder) for folder in folders)


def _hold(home: Home, moment: Moment, text: str) -> str:
    """Why the card must wait for approval, or ""."""
    if moment.is_scripted:
        return Hold.SCRIPTED
    if in_agents_shell(but=moment.hook_marks):
        return Hold.BY_AGENT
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


def _related(view: CardView, text: str) -> dict[str, str]:
    """The texts of other cards on its subject, by id."""
    related = related_to(view, text, _MOST_RELATED) | view.dictated
    return {card: words for card, words in related.items() if words != text}


def _in_place_of(view: CardView, host: str, replaces: list[str], texts: dict[str, str]) -> str:
    if not replaces:
        return ""
    told = " in place of " + ", ".join(f'{card} "{head(texts[card], 50)}"' for card in replaces)
    for _, number, strength, _ in view.rows(Tables.CHECKS):
        if strength in GUARDING and view.index.card(number).id in replaces:
            told += ", whose guard goes with it"
            break
    for _, file, exported in view.index.exported_for(host):
        if not exported.keys().isdisjoint(replaces):
            told += f"; the old rule is still in {one_line(os.path.basename(file))}"
            break
    return told


def _possible_rival(text: str, replaces: list[str], related: dict[str, str]) -> str:
    for card, words in related.items():
        if card not in replaces and may_contradict(text, words):
            return f'; it may contradict {card} "{head(words, 50)}", which `culi review` settles'
    return ""
