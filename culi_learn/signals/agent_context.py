"""How much of the agent's last words a turn needs in order to be understood."""

import re
from typing import NamedTuple

from culi_learn.language.words import sentences
from culi_learn.system.text import head, tail

HELD_CHARS = 1200
_USUAL_CHARS = 150
_CORRECTED_CHARS = 300
_BEFORE_A_BRIEF_CHARS = 80
_BRIEF_CHARS = 300  # a turn this long explains itself
_SHORT_ANSWER_CHARS = 40
_QUESTION_WITHIN_CHARS = 500
_PART_CHARS = 140
_QUESTION_MARKS = ("?", "？", "؟")
_CORRECTING = ("correction", "rejection", "interruption")
_LABEL = re.compile(r"(?<![A-Za-z0-9'’.])(?:[A-H1-9]|[a-h](?=\W*$))(?![A-Za-z0-9'’])")


class AgentContext(NamedTuple):
    """Both are redacted, and on one line."""

    text: str
    action: str

    @property
    def question(self) -> str:
        """The last one, unless the agent went on working after it."""
        if self.action:
            return ""
        for sentence in reversed(sentences(self.text[-_QUESTION_WITHIN_CHARS:])):
            if sentence.endswith(_QUESTION_MARKS):
                return sentence
        return ""

    def option_picked_by(self, said: str) -> str:
        """The start of the option that a short answer names by its letter or number."""
        if len(said) > _SHORT_ANSWER_CHARS:
            return ""
        for label in _LABEL.findall(said):
            listed = rf"(?i)(?<![A-Za-z0-9.]){label}(?:[.):] |[：、）]| [—–-] )"
            starts = [found.start() for found in re.finditer(listed, self.text)]
            if starts:
                return head(self.text[starts[-1] :], _PART_CHARS)
        return ""

    def before(self, said: str, cue: str) -> str:
        whole = self.text
        if self.action:
            whole = f"{whole} [{self.action}]".strip()
        end = tail(whole, _room(said, cue))
        if len(said) > _SHORT_ANSWER_CHARS:
            return end
        option = self.option_picked_by(said)
        question = tail(self.question, _PART_CHARS)
        missing = [part for part in (question, option) if part.strip("…") not in end]
        return " ".join([*missing, end])


def _room(said: str, cue: str) -> int:
    if cue in _CORRECTING and len(said) < _BRIEF_CHARS:
        return _CORRECTED_CHARS
    if cue or len(said) < _BRIEF_CHARS:
        return _USUAL_CHARS
    return _BEFORE_A_BRIEF_CHARS
