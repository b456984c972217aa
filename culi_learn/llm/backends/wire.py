"""Lenient reading of other programs' JSON: what is missing or mistyped reads as empty."""

from typing import Any


def table(parent: object, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def count(parent: object, key: str) -> int:
    value = parent.get(key) if isinstance(parent, dict) else None
    return max(int(value), 0) if isinstance(value, int | float) else 0
