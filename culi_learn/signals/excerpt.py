"""What the model sees of a window, and how much of that goes in one call."""

from typing import Any

import orjson

from culi_learn.signals.window import Done, Window

CALL_BYTES = 24_000  # of excerpts
RELATED_BYTES = 6000  # of cards and instruction lines, beside a full call's excerpts
# The instructions and the schema, for estimates that should not load them. A test compares them.
FIXED_BYTES = 5959


def excerpt(window: Window) -> dict[str, Any]:
    after = ""
    if window.cue in ("rejection", "interruption"):
        after = window.cue
    times = 0
    if window.kind == "loop":
        times = window.repeats
    pasted_key = "pasted"
    if window.is_relayed:
        pasted_key = "relayed"
    fields = {
        "branch": window.shown_branch,
        "did": [_in_words(done) for done in window.recent],
        "agent": window.before,
        "after": after,
        "said": window.said,
        pasted_key: window.pasted,
        "failed": window.failed,
        "error": window.error or window.failure,
        "times": times,
        "worked": window.worked,
    }
    return {key: value for key, value in fields.items() if value}


def _in_words(done: Done) -> str:
    kind, text = done
    if kind == "edited":
        return f"edited {text}"
    return text


def size_bytes(window: Window) -> int:
    return len(orjson.dumps(excerpt(window))) + len(",")
