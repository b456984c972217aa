"""Script entries for the mock model."""

PNPM = "Use pnpm, not npm, in this repository."


def lesson(text=PNPM, quote="no, we use pnpm here", **fields):
    defaults = {"scope": "project", "explicit": True, "confidence": 0.9}
    return {"text": text, "quote": quote, **defaults, "same_as": None, "replaces": None, **fields}


def whole_lesson():
    """With every field of the schema, for a client that enforces it."""
    when = {"commands": ["npm"], "paths": [], "words": [], "always": False}
    return lesson(also=[], conflict=None, when=when, check=[])


def answer(*lessons, style=(), **entry):
    return {"json": {"lessons": list(lessons), "style": list(style)}, **entry}
