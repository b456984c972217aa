"""Read the files of `.culi/`. One that is broken is named, and the others still count."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from culi_learn.cards import scopes
from culi_learn.cards.dictation import card_text
from culi_learn.cards.entries import as_check_entry
from culi_learn.documents import markdown, marked_block
from culi_learn.share import card_file
from culi_learn.share.card_file import Entry
from culi_learn.share.fields import text_of
from culi_learn.share.sources import Skipped
from culi_learn.share.team import folder
from culi_learn.share.team.content import Content, content_of, guard_field
from culi_learn.share.team.outline import outline_of
from culi_learn.store.card import Card
from culi_learn.store.check import IN_FORCE, Check, Strength
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError
from culi_learn.system.place import Place, last_name
from culi_learn.system.text import head, one_line

_NAMED_BY_ID = re.compile(r"(?P<id>c[0-9a-f]{6,24})(-[0-9a-f]{4})?\.md")
_CONFLICT_MARKER = re.compile(r"(?m)^([<>|]{7}( |\r?$)|={7}\r?$)")
_KEYS = ("type", "scope", "status", "when", "placed_by", "pinned", "guard")
_CHECK_KEYS = tuple(vars(Check()))
_MOST_CHECK_ENTRIES = 50
_MOST_WHY_CHARS = 300


@dataclass(frozen=True)
class CardFile:
    path: Path
    name: str  # from the checkout's top
    content: Content
    is_candidate: bool

    @property
    def id(self) -> str:
        named = _NAMED_BY_ID.fullmatch(self.path.name)
        if named:
            return named["id"]
        return self.spare_id

    @property
    def top(self) -> str:
        return str(self.path.parents[self.name.count("/")])

    @property
    def spare_id(self) -> str:
        """For a file that has no id in its name, or one that is taken."""
        return "c" + digest(self.name)[:7]


def read_all(top: str, place: Place) -> tuple[list[CardFile], list[Skipped]]:
    paths = sorted(Path(entry.path) for entry in folder.card_entries(top))
    skipped = []
    if len(paths) > folder.MOST_FILES:
        why = f"it has over {folder.MOST_FILES:,} files, and only the first are read. Remove some"
        skipped.append(Skipped(folder.NAME, why))
    found = []
    for path in paths[: folder.MOST_FILES]:
        name = path.relative_to(top).as_posix()
        try:
            file = parse(path, name, marked_block.load(path).text, place)
        except (UsageError, ValueError, OSError) as error:
            why = one_line(str(error).replace(str(path), "it")).rstrip(".")
            skipped.append(Skipped(one_line(name), head(why, _MOST_WHY_CHARS)))
            continue
        if file:
            found.append(file)
    return found, skipped


def parse(path: Path, name: str, text: str, place: Place) -> CardFile | None:
    """None if the file says that its card is withdrawn. Raises ValueError or UsageError."""
    if _CONFLICT_MARKER.search(text):
        raise ValueError("it has a merge conflict. Keep one side, and delete the markers")
    fields, body = markdown.split(text)
    if not fields:
        raise ValueError("it has no front matter. Start it with `---`, `scope: project` and `---`")
    _refuse_misspelt_keys(fields)
    _refuse_repeated_keys(text)
    if text_of(fields, "status").lower() in ("retired", "rejected"):
        return None
    entry = card_file.parse(fields, body)
    named = _scope(entry, place)
    card = Card(
        card_text(entry.text),
        kind=entry.kind,
        scope=named.scope,
        qualifier=named.qualifier,
        triggers=entry.triggers,
        placed_by=entry.placed_by,
        pinned=entry.pinned,
    )
    return CardFile(path, name, content_of(card, guard_in(fields)), is_candidate=not entry.active)


def _refuse_misspelt_keys(fields: dict[str, Any]) -> None:
    """Other keys are let be: they may be a later release's, or another tool's."""
    for key in fields.keys() - set(_KEYS):
        if key in _CHECK_KEYS:
            raise ValueError(f"its `{key}` belongs under `guard:`. Indent it there")
        for meant in difflib.get_close_matches(key, _KEYS, n=1, cutoff=0.8):
            raise ValueError(f"it has the key `{key}`. Write `{meant}`")


def _refuse_repeated_keys(text: str) -> None:
    """A merge can leave two guards, of which YAML would silently drop the first."""
    keys = [key for key, _ in outline_of(markdown.normalised(text).splitlines()).keys]
    for key in _KEYS:
        if keys.count(key) > 1:
            raise ValueError(f"it has the key `{key}` twice. Make them one")


def _scope(entry: Entry, place: Place) -> scopes.NamedScope:
    names = {last_name(place.name).casefold(), last_name(place.root).casefold()}
    ours = []
    for written in entry.scopes:
        named = card_file.parse_scope(one_line(written))
        if not named.repository or last_name(named.repository).casefold() in names:
            ours.append(named)
    if not ours:
        raise ValueError(f"it is for another repository ({entry.scopes[0]}). Write `project`")
    if len(ours) > 1:
        raise ValueError("it has several scopes. Keep one, and copy the file for each other")
    return ours[0]


def guard_in(fields: dict[str, Any]) -> dict[str, Any]:
    written = fields.get("guard")
    if not written or written in ("null", "~"):
        return {}
    if not isinstance(written, dict):
        raise ValueError("its `guard` must have keys, as in `guard: {pattern: [npm]}`")
    written = {key.lower().replace("-", "_"): value for key, value in written.items()}
    strength = text_of(written, "strength").lower() or Strength.BLOCK
    if strength not in IN_FORCE:
        raise ValueError(f"its guard's strength is `{strength}`. Write {', '.join(IN_FORCE)}")
    written.pop("strength", None)
    check = Check(**{key: _entries(key, value) for key, value in written.items()})
    if not check:
        raise ValueError("its `guard` stops nothing. Give it a `pattern` or a `path`")
    return guard_field(check, strength)


def _entries(key: str, value: object) -> list[str]:
    if key not in _CHECK_KEYS:
        raise ValueError(f"its `guard` has the key `{key}`. Write {', '.join(_CHECK_KEYS)}")
    if value == "":
        return []
    if isinstance(value, str):
        value = [value]
    is_a_list_of_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if not isinstance(value, list) or not is_a_list_of_texts or len(value) > _MOST_CHECK_ENTRIES:
        raise ValueError(f"its guard's `{key}` must be a list of up to {_MOST_CHECK_ENTRIES} texts")
    try:
        return [as_check_entry(key, entry) for entry in value]
    except UsageError as error:
        raise ValueError(f"its guard's `{key}` is wrong: {error}") from None
