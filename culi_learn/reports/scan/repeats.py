"""The instructions that a person keeps giving."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from culi_learn.language.words import sentences, terms
from culi_learn.signals.cues import wording_cue
from culi_learn.signals.pasted import GAP
from culi_learn.signals.window import Window

_LONGEST_TURN_CHARS = 600  # longer turns that recur are templates
_CUE_WEIGHT = {"standing": 5, "correction": 4, "": 1}


class Repeat(NamedTuple):
    text: str
    sessions: int
    times: int


def repeated_instructions(windows: Iterable[Window]) -> list[Repeat]:
    """Sentences typed in two sessions or more, those that sound like rules first."""
    groups: dict[frozenset[str], list[tuple[str, Window]]] = defaultdict(list)
    for window in windows:
        if len(window.said) <= _LONGEST_TURN_CHARS:
            for sentence in sentences(window.said):
                key = frozenset(terms(sentence)) - {"no", "ok", "yes", "now"}
                if key and GAP not in sentence and not sentence.endswith(("?", ":")):
                    groups[key].append((sentence, window))
    ranked = []
    for key, said in groups.items():
        if len(said) > 1 and (sessions := len({window.session for _, window in said})) > 1:
            text = said[0][0]
            cue = wording_cue(text)
            if cue or len(key) >= 3:
                turns = frozenset(window.hashes for _, window in said)
                ranked.append(
                    (sessions * _CUE_WEIGHT[cue], turns, Repeat(text, sessions, len(said)))
                )
    # Sentences that always come together are one instruction.
    best: dict[object, Repeat] = {}
    for _, turns, repeat in sorted(ranked, key=lambda entry: -entry[0]):
        best.setdefault(turns, repeat)
    return list(best.values())
