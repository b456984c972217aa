"""Erase a card, and its words wherever the home holds them. Only hashes stay."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from culi_learn.language.words import words
from culi_learn.privacy import exclusions, notes, tombstones
from culi_learn.signals.window import Window
from culi_learn.store import copies
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.store.publishing import OUTDATED_NS
from culi_learn.system.digest import digest
from culi_learn.system.home import Home, remove, write_atomic

GAP = "[forgotten]"
_SHORTEST_PHRASE_BYTES = 6  # "no" occurs everywhere, and gives nothing away
_LOG_ENTRY = re.compile(r"(?m)^(?=\d{4}-\d\d-\d\dT)")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-f]{4})|x([0-9a-f]{2})|[nrt])")


class _Quoted(Protocol):
    @property
    def quote(self) -> str: ...

    @property
    def source(self) -> str: ...


class Phrases:
    """The card's text and the person's quoted words. A fix's commands are everyone's."""

    def __init__(self, card_id: str, text: str, evidence: Sequence[_Quoted]) -> None:
        quotes = [item.quote for item in evidence if item.source in ("typed", "pasted")]
        phrases = [phrase.rstrip(".。") for phrase in (text, *quotes)]
        phrases = [phrase for phrase in phrases if len(phrase.encode()) >= _SHORTEST_PHRASE_BYTES]
        patterns = (r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
        whole_words = rf"(?<![a-z0-9])(?:{'|'.join(patterns) or '(?!)'})(?![a-z0-9])"
        self._pattern = re.compile(whole_words, re.IGNORECASE)
        self._bare = [card_id, *filter(None, (" ".join(words(phrase)) for phrase in phrases))]

    def removed_from(self, text: str) -> str:
        return self._pattern.sub(GAP, text)

    def are_in(self, message: str) -> bool:
        """Also through the quoting and escapes of JSON and of Python's `repr`."""
        unescaped = _ESCAPE.sub(lambda found: chr(int(found[1] or found[2] or "20", 16)), message)
        readings = [" ".join(words(text)) for text in (message, unescaped)]
        return any(phrase in reading for phrase in self._bare for reading in readings)


def forget(home: Home, db: Database, card: Card) -> None:
    """Follow this with `db.free_space.wipe_if_owed`."""
    _erase(home, db, card, leaves_tombstones=True)


def erase(home: Home, db: Database, card: Card) -> None:
    """For a card that was forgotten on another machine, whose tombstones tell when."""
    _erase(home, db, card, leaves_tombstones=False)


def _erase(home: Home, db: Database, card: Card, *, leaves_tombstones: bool) -> None:
    evidence = db.evidence.of(card.id)
    phrases = Phrases(card.id, card.text, evidence)
    copies.remove_before_migrations(home.database)
    copies.remove_damaged(home.database)
    with db.transaction():
        if leaves_tombstones:
            tombstones.leave(db, card)
        db.cards.erase(card.id)
        db.deliveries.erase(card.id)
        db.arrivals.erase(card.id)
        db.drafts.erase_words(card.project)
        for item in evidence:
            if item.window is None:  # a `remember:` prompt, which may not have been read yet
                db.exclusions.add(ExclusionKind.DICTATION, digest(item.quote))
        _forget_windows(db, card, evidence, phrases)
        _forget_messages(db, phrases)
        exclusions.save(home, db)
        db.free_space.owe_wipe()
    _remove_old_snapshots(home)
    notes.erase_words(home)
    remove(home.report)
    _forget_log_entries(home, phrases)


def _remove_old_snapshots(home: Home) -> None:
    """The commit has published a new one, unless there was no room for it."""
    for file in Path(home.root).glob(Path(home.snapshot).name + "*"):
        with suppress(FileNotFoundError):
            is_a_leftover_draft = file.suffix == ".tmp"
            if is_a_leftover_draft or file.stat().st_mtime_ns == OUTDATED_NS:
                remove(file)


def _forget_windows(db: Database, card: Card, evidence: list[Evidence], phrases: Phrases) -> None:
    """Those behind the card, and others of its own project and sessions that repeat it."""
    behind = {item.window for item in evidence if item.window is not None}
    sessions = {item.session for item in evidence}
    for window_id, project, _, session, body in db.windows.with_words():
        if project != card.project and session not in sessions:
            continue
        window = Window(**json.loads(body))
        scrubbed = window._replace(
            said=phrases.removed_from(window.said),
            pasted=phrases.removed_from(window.pasted),
            before=phrases.removed_from(window.before),
            shown_branch=phrases.removed_from(window.shown_branch),
        )
        if phrases.are_in(window.recent_text):
            scrubbed = scrubbed._replace(recent=())
        if scrubbed != window:
            db.windows.replace_body(window_id, json.dumps(scrubbed._asdict()))
        is_same_fix = card.failed and (window.failed, window.worked) == (card.failed, card.worked)
        if is_same_fix or (scrubbed.said, scrubbed.pasted) != (window.said, window.pasted):
            behind.add(window_id)
    for window_id in behind:
        _forget_window(db, window_id, phrases)
    for path, state in db.transcripts.states().items():
        if phrases.are_in(state):
            db.transcripts.rewind(path)


def _forget_window(db: Database, window: int, phrases: Phrases) -> None:
    db.windows.forget(window)
    for hashed in db.windows.hashes_of(window):
        db.exclusions.add(ExclusionKind.WINDOW, hashed)
    db.evidence.rewrite_quotes(window, phrases.removed_from)
    db.transcripts.rewind(db.windows.transcript_of(window))


def _forget_messages(db: Database, phrases: Phrases) -> None:
    """A provider's or a client's error can quote the request."""
    if last_run := db.runs.last.get():
        db.runs.last.set(_without_mentions(last_run, phrases))
    for call in db.calls.latest():
        messages = {key: call.receipt.get(key) for key in ("why", "cause", "log")}
        cleaned = _without_mentions(messages, phrases)
        if cleaned != messages:
            db.calls.update(call.id, call.receipt | cleaned)
    for path, error in db.transcripts.last_errors().items():
        if phrases.are_in(error):
            db.transcripts.replace_last_error(path, GAP)


def _without_mentions(value: Any, phrases: Phrases) -> Any:
    if isinstance(value, dict):
        return {key: _without_mentions(item, phrases) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_mentions(item, phrases) for item in value]
    if isinstance(value, str) and phrases.are_in(value):
        return GAP
    return value


def _forget_log_entries(home: Home, phrases: Phrases) -> None:
    for log in Path(home.logs).glob("culi.log*"):
        entries = _LOG_ENTRY.split(log.read_text("utf-8", "replace"))
        kept = [entry for entry in entries if not phrases.are_in(entry)]
        write_atomic(str(log), "".join(kept).encode())
