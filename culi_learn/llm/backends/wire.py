"""Lenient reading of other programs' JSON: what is missing or mistyped reads as empty."""

from typing import Any

from culi_learn.system.text import head, one_line

_LARGEST = 2**53  # beyond it a number is damage, and sums of such overflow


def table(parent: object, key: str) -> dict[str, Any]:
    value = _field(parent, key)
    return value if isinstance(value, dict) else {}


def text(parent: object, key: str) -> str:
    value = _field(parent, key)
    return value if isinstance(value, str) else ""


def label(parent: object, key: str) -> str | None:
    """A name that is fit to show, such as a model's."""
    return head(one_line(text(parent, key)), 200) or None


def amount(parent: object, key: str) -> float | None:
    value = _field(parent, key)
    return value if type(value) in (int, float) and 0 <= value < _LARGEST else None


def count(parent: object, key: str) -> int:
    return int(amount(parent, key) or 0)


def _field(parent: object, key: str) -> Any:
    return parent.get(key) if isinstance(parent, dict) else None
