"""Script entries for the mock model."""

PNPM = "Use pnpm, not npm, in this repository."


def lesson(text=PNPM, quote="no, we use pnpm here", **fields):
    defaults = {"scope": "project", "explicit": True, "confidence": 0.9}
    return {"text": text, "quote": quote, **defaults, "same_as": None, "replaces": None, **fields}


def answer(*lessons, style=(), **entry):
    return {"json": {"lessons": list(lessons), "style": list(style)}, **entry}
