"""The model's answer about a branch, as yet unverified."""

from culi_learn.llm.verdict import Verdict


class Claim(Verdict):
    what: str
    path: str


class Answer(Verdict):
    patterns: list[Claim]

    def __bool__(self) -> bool:
        return bool(self.patterns)
