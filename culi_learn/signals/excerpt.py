"""What the model sees of a window, and how much of that goes in one call."""

from typing import Any

import orjson

from culi_learn.signals.window import Window

CALL_BYTES = 24_000  # of excerpts
# The instructions and the schema, for estimates that should not load them. A test compares them.
FIXED_BYTES = 2950


def excerpt(window: Window) -> dict[str, Any]:
    fields = {
        "agent": window.before,
        "after": window.cue if window.cue in ("rejection", "interruption") else "",
        "said": window.said,
        "pasted": window.pasted,
        "failed": window.failed,
        "error": window.error or window.failure,
        "times": window.repeats if window.kind == "loop" else 0,
        "worked": window.worked,
    }
    return {key: value for key, value in fields.items() if value}


def size_bytes(window: Window) -> int:
    return len(orjson.dumps(excerpt(window))) + 1
