"""A file may come from anywhere, so its cards get the treatment that typed ones do."""

import json

import msgspec
from msgspec.structs import replace

from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.redaction.redact import redact
from culi_learn.share.backup.contents import Contents, SavedCard, SavedChoice
from culi_learn.share.team import edits as team_edits
from culi_learn.store.card import Origin
from culi_learn.system.errors import UsageError
from culi_learn.system.paths import is_full
from culi_learn.system.text import one_line

# Code makes these from commands, paths and whole sentences, and does not shorten them.
_COMPOSED = (Origin.OFFLINE, Origin.PROMOTION, Origin.GEN, Origin.EDITED)
_MOST_COMPOSED_CHARS = 4000


def cleaned(contents: Contents) -> Contents:
    """Raises ValueError with the cause."""
    json.dumps(msgspec.to_builtins(contents), ensure_ascii=False).encode()  # half a character
    projects = [replace(project, name=one_line(project.name)) for project in contents.projects]
    known = {project.id for project in projects}
    if len({card.id for card in contents.cards}) < len(contents.cards):
        raise ValueError("two cards have one id")
    cards = [_cleaned(card, known) for card in contents.cards]
    choices = [_cleaned_choice(choice) for choice in contents.choices]
    return replace(contents, projects=projects, cards=cards, choices=choices)


def _cleaned_choice(choice: SavedChoice) -> SavedChoice:
    """An edit that waits for `culi sync` is in force already, and goes into the team's file."""
    edits = {}
    for name, (before, after) in choice.edits.items():
        try:
            edits[name] = [before, team_edits.checked(name, after)]
        except (UsageError, ValueError) as error:
            raise ValueError(f"the edit of the team's card {choice.card}: {error}") from None
    return replace(choice, edits=edits)


def _cleaned(card: SavedCard, projects: set[str]) -> SavedCard:
    text = one_line(redact(card.text))
    most_chars = MAX_CARD_CHARS
    if card.kind in ("fix", "pattern") or card.origin in _COMPOSED:
        most_chars = _MOST_COMPOSED_CHARS
    if not text or len(card.text) > most_chars:
        raise ValueError(f"card {card.id} is empty, or over {most_chars:,} characters")
    if card.project and card.project not in projects:
        raise ValueError(f"card {card.id} is for a project that the file does not list")
    if card.project and card.scope in ("global", "language"):
        raise ValueError(f"card {card.id} is both for one project and for all")
    qualifier = one_line(card.qualifier)
    if card.scope == "dir":
        qualifier = qualifier.replace("\\", "/")
    leaves_the_project = is_full(qualifier) or ".." in qualifier.split("/")
    if card.scope == "dir" and leaves_the_project:
        raise ValueError(f"card {card.id} is for a folder outside its project")
    if not all(entry.replace("\t", " ").isprintable() for entry in _entries(card)):
        raise ValueError(f"card {card.id} has a control character in a trigger or a check")
    return replace(
        card,
        text=text,
        qualifier=qualifier,
        hold=one_line(card.hold),
        note=one_line(card.note),
        failed=redact(card.failed),
        worked=redact(card.worked),
        evidence=[replace(item, quote=redact(item.quote)) for item in card.evidence],
    )


def _entries(card: SavedCard) -> list[str]:
    entries = [*card.triggers.commands, *card.triggers.paths, *card.triggers.words]
    lists = list(card.drafted_check.values())
    if card.check:
        lists += card.check.body.values()
    for listed in lists:
        entries += listed
    return entries
