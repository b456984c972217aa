"""`remember: …` at the start of a prompt makes a card at once, with no model."""

import os
import time

from culi_learn.cards.dictation import card_text, dictated, remembered_id
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.hook.memory import Memory
from culi_learn.hook.payload import Payload
from culi_learn.language.stance import contradicts
from culi_learn.language.words import terms
from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.queue.publish import publish_note
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import locate


def remember(
    home: Home, payload: Payload, memory: Memory, prompt: str
) -> tuple[dict[str, str], str]:
    """The card if it is active, and a line for the user."""
    try:
        if _is_ignored(home, payload, memory):
            return {}, "culi: this project is ignored, so nothing was remembered."
        text = card_text(dictated(prompt))
    except UsageError as error:
        return {}, f"culi: nothing was remembered. {error}"
    hold = hold_reason(text) or _reviewed_first(home)
    hold = Hold.SCRIPTED if payload.is_scripted else hold
    card, place = remembered_id(text, memory.place.aliases[0]), memory.place
    note = {"id": card, "text": text, "hold": hold, "root": place.root, "aliases": place.aliases}
    replaces = [] if hold else _contradicted(memory, text)
    when = {"session_id": payload.session_id, "at": time.time(), "replaces": replaces}
    publish_note(home, "remember", {**note, **when})
    memory.hidden.update(replaces)
    memory.remembered = {c: t for c, t in memory.remembered.items() if c not in replaces}
    if hold:
        return {}, f"culi: this waits for approval, since {hold}. `culi approve {card}`"
    instead = f" in place of {', '.join(replaces)}" if replaces else ""
    return {card: text}, f'culi: remembered "{text}"{instead} (undo: `culi reject {card}`)'


def _is_ignored(home: Home, payload: Payload, memory: Memory) -> bool:
    """Where the session started, or where the agent is now."""
    folders = [folder for folder in (payload.cwd, payload.working_folder) if folder]
    if not os.path.exists(home.ignored):  # the database has the list until the worker's next run
        real = [os.path.realpath(folder) for folder in folders]
        return memory.lookup.any_ignored(memory.projects, [*real, memory.place.root])
    ignored = IgnoreList.read(home)
    return any(ignored.covering(locate(folder), folder) for folder in folders)


def _contradicted(memory: Memory, text: str) -> list[str]:
    """The worker will retire these. Until then, hooks must not deliver them beside the new card."""
    related = memory.cards.related_to([term for term in terms(text) if term != "not"], 30)
    others = [*related.items(), *memory.remembered.items()]
    return [card for card, other in others if other != text and contradicts(text, other)]


def _reviewed_first(home: Home) -> str:
    if not os.path.isfile(home.config):
        return ""
    with open(home.config, "rb") as file:
        lines = file.read().lower().split(b"\n")
    # Parsing the config would double the hook's time, and it is rarely needed.
    if not any(b"review" in line and b"true" in line.partition(b"#")[0] for line in lines):
        return ""
    from culi_learn.system import config

    try:
        return Hold.REVIEW_FIRST if config.load(home).review_first else ""
    except UsageError:
        return Hold.CONFIG_UNREADABLE
