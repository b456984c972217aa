"""Find a quote in the windows that were sent. That fixes whose words it is."""

import re
from collections import defaultdict
from typing import NamedTuple

from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import redact
from culi_learn.signals.pasted import GAP
from culi_learn.signals.window import Window
from culi_learn.store.card import Evidence, Source

_MAX_QUOTE_CHARS = 2500
_SHORT_QUOTE_CHARS = 12
_QUOTE_MARKS = "\"'‘’“”"
_BEST_FIRST: tuple[Source, ...] = ("typed", "fix", "loop", "pasted")


class Match(NamedTuple):
    stored: StoredWindow
    evidence: Evidence


def find(quote: str, sent: list[StoredWindow]) -> list[Match]:
    """Each window that holds the quote, spacing and case aside, with the words as written.

    Only the best kind of source counts. The agent's words and tool output are no source at all.
    """
    letters = "".join(redact(quote).split())
    if not any(map(str.isalnum, letters)) or len(letters) > _MAX_QUOTE_CHARS:
        return []
    pattern = _pattern_for(letters)
    by_source = defaultdict(list)
    for stored in sent:
        evidence = _evidence_in(stored, pattern)
        if evidence:
            by_source[evidence.source].append(Match(stored, evidence))
    for source in _BEST_FIRST:
        if source in by_source:
            return by_source[source]
    return []


def _pattern_for(letters: str) -> re.Pattern[str]:
    pieces = []
    for letter in letters:
        if letter in _QUOTE_MARKS:
            pieces.append(f"[{_QUOTE_MARKS}]")
        else:
            pieces.append(re.escape(letter))
    pattern = r"\s*".join(pieces)
    if len(letters) < _SHORT_QUOTE_CHARS:  # "no" must not be found inside "notes"
        pattern = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"
    return re.compile(pattern, re.IGNORECASE)


def _evidence_in(stored: StoredWindow, pattern: re.Pattern[str]) -> Evidence | None:
    window = stored.window
    for source, text in _sources(window):
        if found := pattern.search(text):
            return stored.evidence(found[0].replace(GAP, "…"), source)
    return None


def _sources(window: Window) -> list[tuple[Source, str]]:
    if window.kind == "turn":
        return [("typed", window.said), ("pasted", window.pasted)]
    if window.worked:
        return [("fix", window.worked), ("fix", window.failed)]
    return [("loop", window.failed)]
