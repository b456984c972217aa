"""What a model says of when a card is needed. The mining call and the placing call both ask it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, WrapValidator

from culi_learn.cards.entries import as_branch, as_glob, as_literal, as_pattern, as_word
from culi_learn.llm.verdict import Verdict
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.errors import UsageError

_MOST_ENTRIES = 12

GUIDE = """\
when: what marks the moment just before the agent would break it. It is shown at the first match, \
and each needless showing distracts, so give the few triggers that fit closely and leave the \
rest [].
commands: first words of the commands that it is about, the wrong ones too ("npm", "git push"); \
not a commit or pull request merely because all work ends in one.
paths: globs for the files that it is about ("*_test.go", "docs/**"); a whole file type ("*.py") \
only if any edit of one could break it.
words: up to 6 rare words that a request, command or file name on its very subject would hold, \
synonyms too, and English beside the person's language. None that everyday work holds (test, \
commit, review, issue, bug, docs), and none if commands or paths already mark the moment.
always: true for few: a rule on when to ask, stop or hand work back to the person, or a fact about \
the project that the agent would not know to look for. Advice on design, planning or efficiency \
takes words instead.
check: one object if some command or edit would nearly always be a breach of it, or of one clause \
of it; else [], as when it has a condition that cannot be expressed here. pattern: first words of \
such a command, as run directly; or path: glob for the file being written. Narrow it with contains \
or lacks (a literal in the command or the new text; lacks sees only new files) and on_branch. \
Excuse it with unless_ran (any one command that must have run since the last edit) and \
unless_changed (globs for a file that must be edited too). A telltale literal in a kind of file \
works best. Unused keys are []."""


def _or_empty(value: object, parse: Callable[[object], Any]) -> Any:
    """A trigger is a hint, so a malformed one is not worth a second call."""
    try:
        return parse(value)
    except ValidationError:
        return parse({})


def _listed(value: object, kind: type) -> list[Any]:
    if not isinstance(value, list):
        value = [value]
    return [item for item in value if isinstance(item, kind)]


Texts = Annotated[list[str], BeforeValidator(lambda value: _listed(value, str))]


class Moments(Verdict):
    commands: Texts = Field(default_factory=list)
    paths: Texts = Field(default_factory=list)
    words: Texts = Field(default_factory=list)
    always: Annotated[bool, BeforeValidator(lambda value: value is True)] = False


class DraftedCheck(Verdict):
    pattern: Texts = Field(default_factory=list)
    path: Texts = Field(default_factory=list)
    contains: Texts = Field(default_factory=list)
    lacks: Texts = Field(default_factory=list)
    on_branch: Texts = Field(default_factory=list)
    unless_ran: Texts = Field(default_factory=list)
    unless_changed: Texts = Field(default_factory=list)


When = Annotated[Moments, WrapValidator(_or_empty)]
# A list of none or one, since not every backend's schema can say "an object or null".
Drafts = Annotated[list[DraftedCheck], BeforeValidator(lambda value: _listed(value, dict))]


def placed(card: Card, when: Moments, drafts: list[DraftedCheck]) -> Card:
    """The card with what the model said, less any entry that could not be matched."""
    if drafts:
        card = replace(card, drafted_check=_check(drafts[0]))
    if card.placed_by == PlacedBy.PERSON:
        return card
    triggers = Triggers(
        commands=_sound(when.commands, as_pattern),
        paths=_sound(when.paths, as_glob),
        words=_sound(when.words, as_word),
        always=when.always,
    )
    return replace(card, triggers=triggers, placed_by=PlacedBy.MODEL)


def _sound(entries: Iterable[str], clean: Callable[[str], str]) -> tuple[str, ...]:
    kept = []
    for entry in entries:
        try:
            kept.append(clean(entry))
        except UsageError:
            continue
    return tuple(dict.fromkeys(kept))[:_MOST_ENTRIES]


def _check(draft: DraftedCheck) -> Check:
    """None if an entry is unsound: without one of its narrowers, a check would fire too often."""
    try:
        return Check(
            pattern=map(as_pattern, draft.pattern[:_MOST_ENTRIES]),
            path=map(as_glob, draft.path[:_MOST_ENTRIES]),
            contains=map(as_literal, draft.contains[:_MOST_ENTRIES]),
            lacks=map(as_literal, draft.lacks[:_MOST_ENTRIES]),
            on_branch=map(as_branch, draft.on_branch[:_MOST_ENTRIES]),
            unless_ran=map(as_pattern, draft.unless_ran[:_MOST_ENTRIES]),
            unless_changed=map(as_glob, draft.unless_changed[:_MOST_ENTRIES]),
        )
    except UsageError:
        return Check()
