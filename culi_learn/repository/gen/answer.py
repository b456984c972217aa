"""The model's answers, as yet unverified."""

from culi_learn.llm.verdict import Verdict


class Line(Verdict):
    section: str
    text: str


class Lines(Verdict):
    lines: list[Line]

    def __bool__(self) -> bool:
        return bool(self.lines)


class Claim(Verdict):
    text: str
    scope: str = "project"


class Claims(Verdict):
    cards: list[Claim]

    def __bool__(self) -> bool:
        return bool(self.cards)
