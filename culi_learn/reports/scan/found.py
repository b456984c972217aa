"""A window, with all that the report needs of it. The worker processes make these."""

from typing import NamedTuple

from culi_learn.language.words import sentences, terms
from culi_learn.reports.scan.quoting import Quote, SessionSecrets
from culi_learn.signals import excerpt
from culi_learn.signals.pasted import GAP
from culi_learn.signals.window import Window

_LONGEST_TURN_CHARS = 600  # longer turns that recur are templates
_FILLER = frozenset(("no", "ok", "yes", "now"))

Terms = tuple[str, ...]  # sorted, so that a sentence is known again in another order


class Found(NamedTuple):
    window: Window  # not redacted
    session: str
    secrets: SessionSecrets
    excerpt_bytes: int
    instructions: list[tuple[Terms, str]]  # the sentences that may be ones

    def quote(self, words: str) -> Quote:
        return Quote(words, self.window, self.secrets)


def found_in(key: str, window: Window, secrets: SessionSecrets) -> Found:
    return Found(
        window=window,
        session=window.session or key,
        secrets=secrets,
        excerpt_bytes=excerpt.size_bytes(window),
        instructions=_instructions(window.said),
    )


def _instructions(said: str) -> list[tuple[Terms, str]]:
    if len(said) > _LONGEST_TURN_CHARS:
        return []
    instructions = []
    for sentence in sentences(said):
        if GAP in sentence or sentence.endswith(("?", ":")):
            continue
        key_terms = set(terms(sentence)) - _FILLER
        if key_terms:
            instructions.append((tuple(sorted(key_terms)), sentence))
    return instructions
