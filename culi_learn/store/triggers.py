"""A card's scope says where it holds. Its triggers say when the agent needs it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self, TypedDict


class PlacedBy(StrEnum):
    NOBODY = ""  # until a model is asked, the triggers are read off the text
    MODEL = "model"
    PERSON = "person"  # by flags, or in an imported file. These are never changed.


class When(TypedDict):
    """Triggers as JSON."""

    commands: list[str]
    paths: list[str]
    words: list[str]
    always: bool


@dataclass(frozen=True)
class Triggers:
    commands: tuple[str, ...] = ()  # patterns, as in a check
    paths: tuple[str, ...] = ()  # globs on files read or edited
    words: tuple[str, ...] = ()  # matched against prompts, commands and paths
    always: bool = False  # no one moment calls for it, so it comes at the start

    @classmethod
    def from_json(cls, when: When) -> Self:
        return cls(
            tuple(when["commands"]), tuple(when["paths"]), tuple(when["words"]), when["always"]
        )

    def as_json(self) -> When:
        return When(
            commands=list(self.commands),
            paths=list(self.paths),
            words=list(self.words),
            always=self.always,
        )

    def __bool__(self) -> bool:
        return bool(self.commands or self.paths or self.words or self.always)

    def __or__(self, other: "Triggers") -> "Triggers":
        return Triggers(
            commands=tuple(dict.fromkeys(self.commands + other.commands)),
            paths=tuple(dict.fromkeys(self.paths + other.paths)),
            words=tuple(dict.fromkeys(self.words + other.words)),
            always=self.always or other.always,
        )
