"""Read off a card which command it forbids. The user sees the result before it takes effect."""

import re
import shutil

from culi_learn.cards.guards.matching import violated
from culi_learn.language.stance import clauses
from culi_learn.store.card import Card
from culi_learn.system.errors import UsageError
from culi_learn.system.shell import commands

# Programs that people ban, and that need not be installed here.
_PROGRAMS = frozenset(
    "npm npx yarn pnpm bun node deno pip pip3 python python3 poetry conda pipenv uv pytest git gh "
    "docker docker-compose podman kubectl helm terraform cargo mvn gradle brew apt apt-get sudo rm "
    "grep sed awk curl wget jest black flake8 eslint prettier tsc".split()
)
_GIT_VERBS = frozenset("push commit rebase stash merge reset".split())
# English words that are also programs; only backticks or a flag show which is meant.
_PROSE = frozenset(
    "make test write print printf time touch install more less look link file open watch split "
    "sort join true false yes last top script patch sleep kill clear import view edit".split()
)
_LEAD = frozenset("ever use using run running call calling plain bare raw the a with do".split())
_END = frozenset(
    "in for to when unless without here directly on at with or and if until before after "
    "outside inside under except "
    "anymore again yourself command commands by from because as the this any".split()
)


def patterns_of(card: Card) -> list[str]:
    if card.failed and card.worked:
        return _of_fix(card.failed, card.worked)
    spans = re.findall(r"`([^`]+)`", card.text)
    # Punctuation inside a command would be taken for the end of a clause.
    prose = re.sub(r"`[^`]+`", lambda m: f" §{spans.index(m[0][1:-1])} ", card.text)
    sides = clauses(prose)
    found = [
        pattern
        for _, refused in sides
        for option in re.split(r"\b(?:or|nor|and)\b", refused)
        if (pattern := _named(option, spans))
    ]
    found += ["git push -f"] * ("git push --force" in found)
    asked = [spans[int(n)] for wanted, _ in sides for n in re.findall(r"§(\d+)", wanted)]
    return [p for p in dict.fromkeys(found) if not any(violated([p], line) for line in asked)]


def checked(pattern: str) -> str:
    """A pattern as the user typed it, in the form in which it is matched."""
    found = commands(pattern)
    if not found or re.search(r"[*|;&$'\"\\^]", pattern):
        raise UsageError(
            f"{pattern!r} is not a pattern. Give a command's first words, with no quotes or "
            'wildcards inside: --pattern "git push --force"'
        )
    return " ".join(found[0])


def _of_fix(failed: str, worked: str) -> list[str]:
    """The shortest start of the failed command that spares the one that worked."""
    for step in (step for step in commands(failed) if step not in commands(worked)):
        for length in range(1, min(len(step), 4) + 1):
            if not violated([pattern := " ".join(step[:length])], worked):
                return [pattern]
    return []


def _named(refused: str, spans: list[str]) -> str:
    words = re.findall(r"§\d+|[a-z0-9_./-]+", refused)
    while words and words[0] in _LEAD:
        del words[0]
    if words and words[0].startswith("§"):
        span = commands(spans[int(words[0][1:])])
        return " ".join(span[0]) if span and re.fullmatch(r"[\w-]+", span[0][0]) else ""
    narrowed = any(word in ("to", "on", "onto", "into", "from") for word in words)
    words = words[: next((at for at, word in enumerate(words) if word in _END), len(words))]
    if not words:
        return ""
    if words[0] == "force-push" or words[:2] == ["force", "push"]:
        return "git push --force"
    if words[0] in _GIT_VERBS:
        return (
            " ".join(["git", *words])
            if not narrowed and all(w[0] == "-" for w in words[1:])
            else ""
        )
    is_program = words[0] in _PROGRAMS or (words[0] not in _PROSE and shutil.which(words[0]))
    return " ".join(words[:4]) if is_program else ""
