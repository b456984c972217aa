"""The model's answer to a mining request, as yet unverified."""

from pydantic import Field

from culi_learn.llm.verdict import Verdict


class Claim(Verdict):
    text: str
    quote: str
    scope: str | None = None
    explicit: bool = False
    confidence: float = Field(ge=0, le=1)
    same_as: str | None = None
    replaces: str | None = None
    conflict: str | None = None


class Observation(Verdict):
    text: str = ""
    quote: str = ""


class Answer(Verdict):
    lessons: list[Claim]
    style: list[Observation] = Field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.lessons or self.style)
