"""The words that come before the colon in a commit's subject."""

CONVENTIONAL_TYPES = tuple(
    "feat fix doc docs style refactor perf test tests build ci chore revert".split()
)

# These stand for any prefix when a convention is described, as in `<area>: summary`.
PREFIX_PLACEHOLDERS = frozenset("type area prefix scope module package component".split())
