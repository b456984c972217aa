"""Separate a person's own sentences from the logs, code and documents that they pasted."""

import re
from itertools import groupby
from typing import NamedTuple

from culi_learn.language.words import sentences
from culi_learn.signals.cues import wording_cue
from culi_learn.system.text import head, tail

GAP = "[…]"
MAX_SAID_CHARS = 2000
_EXCERPT_CHARS = 240

_MACHINE_LINE = re.compile(
    r"\s*(?:[$❯➜%>│┃├└┌╭╰⎿●✓✔✗✘×|{}\]<@+=]|\[(?!Image|REDACTED)|---|//|/\*"
    r"|\d+\s*[|│]|\d\d:\d\d:\d\d"
    r'|\d{4}[-/]\d\d[-/]\d\d|at \S+ ?[(:]|File "|Traceback|npm (?:ERR|WARN|error|warn)|diff --git'
    r"|(?:ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FAIL|FAILED|PASS|PASSED|FATAL|E)\b"
    r"|\w*(?:Error|Exception|error|warning|fatal|panic)(?:\[\w+\])?:|\S+:\d+[:)]|\S+@\S+[:$ ])"
)
_SYMBOLS = b'0123456789{}[]()<>=;:/\\|_*&^%$#@~`"+'
_HEADING = re.compile(r"#{1,6} \S")
_LEAD_IN = (
    r"(?i)\b(?:summari[sz]e|translate|proofread|explain|review|read|pasted?|here(?: is|'s| are)"
    r"|look at|says|said|wrote|found|got)\b.{0,80}(?:\b(?:this|these|below|following)\b.{0,40}|:)$"
)
_INLINE_LEAD_IN = r"(?i).{0,20}\b(?:summari[sz]e|translate|proofread|explain) [^:.]{0,40}: "
_AFTERTHOUGHT = r"(?i)(?:also|and|but|btw|ps|p\.s|anyway|so|now|no|please|can you|i|we)\b"


class Trimmed(NamedTuple):
    said: str
    pasted: str


def trim(text: str) -> Trimmed:
    if "\n" not in text:
        return Trimmed(*_inline_paste(text)) if ": " in text[:80] else Trimmed(_shortened(text), "")
    lines = text.splitlines()
    own = _own_lines(lines)
    said: list[str] = []
    pasted: list[str] = []
    for is_own, group in groupby(zip(own, lines, strict=True), key=lambda pair: pair[0]):
        block = [" ".join(line.split()) for _, line in group if line.strip()]
        if is_own:
            said += block
        elif block:
            said.append(GAP)
            pasted += block
    return Trimmed(_shortened("\n".join(said)), _excerpt(pasted))


def _inline_paste(text: str) -> tuple[str, str]:
    """`summarise this: ...`, all on one line."""
    if not (lead := re.match(_INLINE_LEAD_IN, text)):
        return _shortened(text), ""
    rest = text[lead.end() :]
    pasted, _, after = rest[1:].rpartition('"') if rest[:1] == '"' else ("", "", "")
    return _shortened(f"{lead[0]}{GAP}{after if pasted else ''}"), _excerpt([pasted or rest])


def _own_lines(lines: list[str]) -> list[bool]:
    own: list[bool] = []
    fenced, document_from = False, None
    for index, line in enumerate(lines):
        is_fence = line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2
        fenced ^= is_fence
        own.append(not (fenced or is_fence or _is_machine_line(line)))
        if document_from is None and not fenced and _HEADING.match(line):
            document_from = index
    for index, line in enumerate(lines):
        if not line.strip():
            own[index] = index == 0 or own[index - 1]
    introduced = len(lines[0]) < 200 and re.search(_LEAD_IN, lines[0].strip())
    following = [own[index] for index in range(1, len(lines)) if lines[index].strip()]
    if introduced and following and following[0]:
        document_from = 1
    if document_from is not None:
        end = _closing_remark(lines, introduced=document_from > 0)
        own[document_from:end] = [False] * len(own[document_from:end])
    return own


def _is_machine_line(line: str) -> bool:
    text = line.strip()[:300]
    if _MACHINE_LINE.match(text) or text.endswith(("{", ");", "},")):
        return True
    data = text.encode(errors="replace")
    symbols = len(data) - len(data.translate(None, _SYMBOLS))
    indented = line.startswith(("    ", "\t"))
    return len(text) > 12 and symbols > len(text) * (0.08 if indented else 0.25)


def _closing_remark(lines: list[str], introduced: bool) -> int:
    """Where the person takes over again after a pasted document."""
    start = len(lines) - 1
    while start > 0 and lines[start - 1].strip() and not _HEADING.match(lines[start - 1]):
        start -= 1
    for index in (start, len(lines) - 1):
        remark = lines[index].strip()
        after_break = not lines[index - 1].strip() and not _follows_heading(lines, index)
        is_prose = not re.match(r"[-*#|]|\d+\.", remark)
        if is_prose and (re.match(_AFTERTHOUGHT, remark) or not introduced) and after_break:
            return index
    return len(lines)


def _follows_heading(lines: list[str], index: int) -> bool:
    earlier = [line for line in lines[max(0, index - 4) : index] if line.strip()]
    return bool(earlier and (_HEADING.match(earlier[-1]) or earlier[-1] == lines[0]))


def _shortened(text: str) -> str:
    """Long prose keeps its start, its end, and the sentences between that sound like teaching."""
    if len(text) <= MAX_SAID_CHARS:
        return text
    edge = MAX_SAID_CHARS // 4
    middle = _teaching(sentences(text[edge - 100 : 100 - edge]), MAX_SAID_CHARS - 2 * edge)
    return f" {GAP} ".join([text[:edge], *middle, text[-edge:]])


def _excerpt(lines: list[str]) -> str:
    """The start and the end, and any short line that may after all be the person's."""
    text = "\n".join(lines)
    if len(text) <= _EXCERPT_CHARS + 100:
        return text
    middle = _teaching(text[_EXCERPT_CHARS:-80].split("\n")[::-1][:200], 200)
    return "\n".join([head(text, _EXCERPT_CHARS), *reversed(middle), tail(text, 80)])


def _teaching(parts: list[str], budget: int) -> list[str]:
    cued = [(part, wording_cue(part)) for part in dict.fromkeys(parts) if len(part) <= 300]
    chosen = set()
    for wanted in ("standing", "correction"):
        for part, cue in cued:
            if cue == wanted and len(part) < budget:
                chosen.add(part)
                budget -= len(part) + len(GAP) + 2
    return [part for part, _ in cued if part in chosen]
