"""Branch patterns: pointers to reusable work on branches that are not merged yet."""

from culi_learn.repository.patterns.indexing import index
from culi_learn.repository.patterns.retiring import retire_finished

__all__ = ["index", "retire_finished"]
