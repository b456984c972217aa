"""Stable short hashes."""

import hashlib


def digest(*parts: object) -> str:
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:24]
