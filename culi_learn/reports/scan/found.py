"""A window, with all that the report needs of it. The worker processes make these."""

from typing import NamedTuple

from culi_learn.language.instructions import Reading, read
from culi_learn.language.words import sentences
from culi_learn.reports.scan.quoting import Quote, SessionSecrets
from culi_learn.signals import excerpt
from culi_learn.signals.pasted import GAP
from culi_learn.signals.window import Window

_LONGEST_TURN_CHARS = 600  # longer turns that recur are templates
_LONGEST_RULE_CHARS = 240

Sentence = tuple[str, Reading | None]  # a plain tuple passes between processes much faster


class Found(NamedTuple):
    window: Window  # not redacted
    session: str
    secrets: SessionSecrets
    excerpt_bytes: int
    sentences: list[Sentence]

    def quote(self, words: str) -> Quote:
        return Quote(words, self.window, self.secrets)


def found_in(key: str, window: Window, secrets: SessionSecrets) -> Found:
    return Found(
        window=window,
        session=window.session or key,
        secrets=secrets,
        excerpt_bytes=excerpt.size_bytes(window),
        sentences=_sentences(window.said),
    )


def _sentences(said: str) -> list[Sentence]:
    if len(said) > _LONGEST_TURN_CHARS:
        return []
    found = []
    for text in sentences(said):
        if GAP in text:
            continue
        reading = None
        if len(text) <= _LONGEST_RULE_CHARS:
            reading = read(text)
        found.append((text, reading))
    return found
