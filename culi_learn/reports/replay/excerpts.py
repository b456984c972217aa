"""The few redacted words by which the person can judge a possible breach."""

from culi_learn.cards.checks.action import Action, Write
from culi_learn.store.check import Check
from culi_learn.system.globs import matches_path
from culi_learn.system.text import head, one_line
from culi_learn.transcripts.source import Redact

_EXCERPT_CHARS = 200
_LEAD_CHARS = 40


def excerpt_of(action: Action, check: Check, fired_on: str, redact: Redact) -> str:
    """`fired_on` is the check's pattern or path. Whole texts are redacted, and only then cut."""
    if action.line:
        program = fired_on.split()[0]
        return _around(redact(action.line), [fired_on, program])
    writes = [write for write in action.writes if matches_path(fired_on, write.path)]
    for write in writes:
        line = _offending_line(write, check, redact)
        if line:
            return f"{_named(write, redact)}: {_around(line, list(check.contains))}"
    return _named([*writes, *action.writes][0], redact)


def _named(write: Write, redact: Redact) -> str:
    return head(one_line(f"edited {redact(write.path)}"), _EXCERPT_CHARS)


def _offending_line(write: Write, check: Check, redact: Redact) -> str:
    new_text = write.edit.new_text
    old_text = write.edit.old_text
    added = [text for text in check.contains if new_text.count(text) > old_text.count(text)]
    if not added:
        return ""
    old_lines = set(old_text.splitlines())
    for line in redact(new_text).splitlines():
        if line not in old_lines and any(text in line for text in added):
            return line
    return ""


def _around(text: str, landmarks: list[str]) -> str:
    """The text's start, unless the first of the landmarks that it has would then be cut off."""
    text = one_line(text)
    for landmark in landmarks:
        position = text.find(landmark)
        if len(text) > _EXCERPT_CHARS and position + len(landmark) >= _EXCERPT_CHARS:
            return head("…" + text[max(0, position - _LEAD_CHARS) :], _EXCERPT_CHARS)
        if position >= 0:
            break
    return head(text, _EXCERPT_CHARS)
