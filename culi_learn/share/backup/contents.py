"""What a backup holds. The types are also the limits that a file is checked against."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from culi_learn.store.card import Kind, Origin, Scope, Source, Status
from culi_learn.store.lineage import Part
from culi_learn.store.triggers import PlacedBy

Time = Annotated[float, Meta(ge=-1e12, le=1e12)]
Id = Annotated[str, Meta(pattern=r"\A[\w.-]{1,100}\Z")]
MaybeId = Annotated[str, Meta(pattern=r"\A[\w.-]{0,100}\Z")]
Line = Annotated[str, Meta(max_length=4096, pattern=r"\A[^\x00]*\Z")]
Words = Annotated[str, Meta(max_length=20_000)]
Entry = Annotated[str, Meta(max_length=1000, pattern=r"\A\s*\S")]
Entries = Annotated[list[Entry], Meta(max_length=500)]
CheckKey = Literal[
    "pattern", "path", "contains", "lacks", "on_branch", "unless_ran", "unless_changed"
]


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SavedTriggers(Record, frozen=True):
    commands: Entries
    paths: Entries
    words: Entries
    always: bool


class SavedCheck(Record, frozen=True):
    body: dict[CheckKey, Entries]
    strength: Literal["off", "noisy", "tell", "once", "block"]


class SavedQuote(Record, frozen=True, order=True):
    """See `store.restoring.Quote`."""

    at: Time
    session: Line
    quote: Words
    source: Source
    wasted_tokens: Annotated[int, Meta(ge=0, le=10**12)]
    is_miss: bool
    copied_from: MaybeId
    hashes: tuple[Line, ...]


class SavedCard(Record, frozen=True):
    """The fields of a `Card`, and then what belongs to it."""

    id: Id
    text: Words
    kind: Kind
    scope: Scope
    project: MaybeId
    qualifier: Line
    status: Status
    confidence: Annotated[float, Meta(ge=0, le=1)]
    stated: bool
    origin: Origin
    hold: Line
    note: Line
    overrides: MaybeId
    replaced_by: MaybeId
    failed: Words
    worked: Words
    failure: Line
    created_at: Time
    changed_at: Time
    renewed_at: Time
    said_at: Time
    triggers: SavedTriggers
    placed_by: PlacedBy
    pinned: bool
    drafted_check: dict[CheckKey, Entries]
    offers_guard: bool

    check: SavedCheck | None
    is_duplicate: bool  # tidying has merged it into `replaced_by`
    evidence: list[SavedQuote]
    births: Annotated[list[tuple[Time, Id]], Meta(min_length=1)]
    times: dict[Part, Time]


class SavedProject(Record, frozen=True):
    id: Id
    name: Line
    root: Line
    aliases: list[Line]


class SavedMembership(Record, frozen=True):
    project: Id
    is_joined: bool
    changed_at: Time


class SavedChoice(Record, frozen=True):
    project: Id
    card: Line
    is_mine: bool
    is_rejected: bool
    approved: Line
    edits: dict[Line, Annotated[list[Any], Meta(min_length=2, max_length=2)]]
    changed_at: Time


class Contents(Record, frozen=True):
    projects: list[SavedProject]
    cards: list[SavedCard]
    ignored: dict[Line, list[Line]]  # each folder, and the aliases of the repositories in it
    excluded: list[tuple[Literal["session", "transcript", "window", "dictation", "card"], Line]]
    memberships: list[SavedMembership]
    choices: list[SavedChoice]
