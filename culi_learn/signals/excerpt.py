"""What the model sees of a window, and how much of that goes in one call."""

from typing import Any

import orjson

from culi_learn.signals.window import Window

CALL_BYTES = 24_000  # of excerpts
# The instructions and the schema, for estimates that should not load them. A test compares them.
FIXED_BYTES = 2950


def excerpt(window: Window) -> dict[str, Any]:
    after = ""
    if window.cue in ("rejection", "interruption"):
        after = window.cue
    times = 0
    if window.kind == "loop":
        times = window.repeats
    fields = {
        "agent": window.before,
        "after": after,
        "said": window.said,
        "pasted": window.pasted,
        "failed": window.failed,
        "error": window.error or window.failure,
        "times": times,
        "worked": window.worked,
    }
    return {key: value for key, value in fields.items() if value}


def size_bytes(window: Window) -> int:
    return len(orjson.dumps(excerpt(window))) + len(",")
