"""Stems of English words. Not for hooks: the library loads the rules of every language."""

from functools import lru_cache


@lru_cache(maxsize=8192)
def stem(term: str) -> str:
    """What "migrate", "migrating" and "migration" share. Other scripts come back as they are."""
    import snowballstemmer  # type: ignore[import-untyped]  # slow, and most commands never stem

    return str(snowballstemmer.stemmer("english").stemWord(term))
