"""Lenient reading of other programs' JSON: what is missing or mistyped reads as empty."""

from typing import Any

from culi_learn.redaction.redact import redact
from culi_learn.system.text import head, one_line

_LARGEST = 2**53  # beyond it a number is damage, and sums of such overflow
_LONGEST_LABEL = 200


def table(parent: object, key: str) -> dict[str, Any]:
    value = _field(parent, key)
    if isinstance(value, dict):
        return value
    return {}


def items(parent: object, key: str) -> list[Any]:
    value = _field(parent, key)
    if isinstance(value, list):
        return value
    return []


def text(parent: object, key: str) -> str:
    value = _field(parent, key)
    if isinstance(value, str):
        return value
    return ""


def label(parent: object, key: str) -> str | None:
    """A name that is fit to show, such as a model's."""
    written = text(parent, key)
    name = one_line(written)
    # Only what will be cut is redacted: a model's id may look like a key, and decides the price.
    if len(name) > _LONGEST_LABEL:
        name = head(one_line(redact(written)), _LONGEST_LABEL)
    return name or None


def amount(parent: object, key: str) -> float | None:
    value: float = _field(parent, key)
    if type(value) in (int, float) and 0 <= value < _LARGEST:
        return value
    return None


def count(parent: object, key: str) -> int:
    return int(amount(parent, key) or 0)


def _field(parent: object, key: str) -> Any:
    if isinstance(parent, dict):
        return parent.get(key)
    return None
