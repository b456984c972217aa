"""Tell from its shape, in any language, that a reply is too bare to teach anything."""

import re

from culi_learn.language.cues import is_acknowledgement, wording_cue

_LONGEST_CHARS = 40
_CLAUSE_END = r"[,.!;，。！、।…]+(?:\s+|$)|[，。！、]"
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
# Without spaces a word's length is unknown, but grammar marks a report of something finished.
_ONE_UNSPACED_WORD = r".{1,2}|已.{1,4}|[^不别別太]{1,3}了|.{1,4}(?:した|しました|済み)|.{1,6}แล้ว"


def is_one_bare_word(text: str) -> bool:
    """Such as "merged" or "ok, fertig". A rule takes two words: what to do, and with what."""
    if len(text) > _LONGEST_CHARS:
        return False
    clauses = [clause.strip() for clause in re.split(_CLAUSE_END, text)]
    telling = [clause for clause in clauses if not is_acknowledgement(clause)]
    return len(telling) == 1 and _is_one_word(telling[0]) and not wording_cue(text)


def _is_one_word(clause: str) -> bool:
    if re.search(r"[\x00-\x40\x5b-\x60\x7b-\x7f？؟\s]", clause):
        return False  # several words, a question, or the name of a file or an option
    if re.search(_UNSPACED, clause):
        names_something = re.search("[A-Za-z]", clause)
        return not names_something and re.fullmatch(_ONE_UNSPACED_WORD, clause) is not None
    return True
