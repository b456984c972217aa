"""Find a quote in the windows that were sent. That fixes whose words it is."""

import re
from collections.abc import Iterator

from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import redact
from culi_learn.signals.pasted import GAP
from culi_learn.store.card import Evidence, Source

_MAX_QUOTE_CHARS = 2500
_ANY_QUOTE_MARK = "[\"'‘’“”]"


def find(quote: str, sent: list[StoredWindow]) -> list[tuple[StoredWindow, Evidence]]:
    """Each window that holds the quote, spacing and case aside, with the words as written.

    Only the best kind of source counts. The agent's words and tool output are no source at all.
    """
    letters = "".join(redact(quote).split())
    if not any(c.isalnum() for c in letters) or len(letters) > _MAX_QUOTE_CHARS:
        return []
    body = r"\s*".join(
        _ANY_QUOTE_MARK if c in _ANY_QUOTE_MARK[1:-1] else re.escape(c) for c in letters
    )
    # "no" must not be found inside "notes".
    start, end = (r"(?<![a-z0-9])", r"(?![a-z0-9])") if len(letters) < 12 else ("", "")
    pattern = re.compile(start + body + end, re.IGNORECASE)
    found: dict[Source, list[tuple[StoredWindow, Evidence]]] = {}
    for stored in sent:
        window = stored.window
        for source, text in _sources(stored):
            if match := pattern.search(text):
                words = match[0].replace(GAP, "…")
                facts = (window.session, window.at, source, stored.id, window.wasted_tokens)
                found.setdefault(source, []).append((stored, Evidence(words, *facts)))
                break
    order: tuple[Source, ...] = ("typed", "fix", "loop", "pasted")
    return next((found[source] for source in order if source in found), [])


def _sources(stored: StoredWindow) -> Iterator[tuple[Source, str]]:
    window = stored.window
    if window.kind == "turn":
        yield "typed", window.said
        yield "pasted", window.pasted
    else:
        yield "fix", window.worked
        yield "fix" if window.worked else "loop", window.failed
