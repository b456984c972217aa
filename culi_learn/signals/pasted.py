"""Separate a person's own sentences from the logs, code and documents that they pasted."""

import re
from collections import Counter
from typing import NamedTuple

from culi_learn.language.cues import wording_cue
from culi_learn.language.sentence_ends import FULL_STOPS, OPEN_WORDS
from culi_learn.language.words import sentences
from culi_learn.system.text import head, tail

GAP = "[…]"
MAX_SAID_CHARS = 2000
_EXCERPT_CHARS = 240

_MACHINE_LINE = re.compile(
    r"\s*(?:[$❯➜%>│┃├└┌╭╰⎿●⏺✓✔✗✘×|{}\]<@+=]|\[(?!Image|REDACTED|…)|---|//|/\*"
    r"|\d+\s*[|│]|\d\d:\d\d:\d\d"
    r'|\d{4}[-/]\d\d[-/]\d\d|at \S+ ?[(:]|File "|Traceback|npm (?:ERR|WARN|error|warn)|diff --git'
    r"|(?:ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FAIL|FAILED|PASS|PASSED|FATAL|E)\b"
    r"|\w*(?:Error|Exception|error|warning|fatal|panic)(?:\[\w+\])?:|\S+:\d+[:)]|\S+@\S+[:$ ]"
    r"|\w+(?:\.\w+){2,}: |[()^~]+$)"
)
# What a sentence can name, however many symbols it has: code, a link, a mention or a path.
_NAMED = re.compile(r"`[^`]+`|\[[^\]]+\]\(\S+\)|(?<!\S)(?:@[\w.]\S*|[^\s:]*/[^\s:]+|https?://\S+)")
_PROSE = re.compile(r"(?:(?<!\S)[^\W\d_]+[,.?!]?(?: |$)){3}|[\u0900-\u0eff\u3040-\ud7af]{4}")
_LOG_LINE = re.compile(r"\d\d:\d\d:\d\d|^\s*(?:[A-Z]{4,}\b|[>❯⎿●⏺]|\w*(?:[Ee]rror|Exception):)")
_WORD_WITH_A_DIGIT = re.compile(r"\b[^\W\d]*+\d\w*")
_SAME_SHAPE_LINES = 3
_WRAPPED_LINE_CHARS = 60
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
        return _trim_one_line(text)
    lines = text.splitlines()
    said: list[str] = []
    pasted: list[str] = []
    has_gap = False  # for the paste that we are in
    for line, is_own in zip(lines, _own_lines(lines), strict=True):
        line = " ".join(line.split())
        if is_own:
            has_gap = False
            if line:
                said.append(line)
        elif line:
            pasted.append(line)
            if not has_gap:
                said.append(GAP)
                has_gap = True
    return Trimmed(_shortened("\n".join(said)), _excerpt(pasted))


def relayed(text: str) -> Trimmed:
    """Of text that may be anyone's: its prose in full, and an excerpt of its logs and code."""
    prose = []
    logs = []
    for line in text.splitlines():
        if _is_machine_line(line):
            logs.append(" ".join(line.split()))
        elif line.strip():
            prose.append(" ".join(line.split()))
    return Trimmed(_shortened("\n".join(prose)), _excerpt(logs))


def _trim_one_line(text: str) -> Trimmed:
    """It holds a paste only after a lead-in such as `summarise this: `."""
    lead = None
    if ": " in text[:80]:
        lead = re.match(_INLINE_LEAD_IN, text)
    if not lead:
        return Trimmed(_shortened(text), "")
    said = lead[0] + GAP
    pasted = text[lead.end() :]
    if pasted.startswith('"'):
        quoted, _, after = pasted[1:].rpartition('"')
        if quoted:
            said += after
            pasted = quoted
    return Trimmed(_shortened(said), _excerpt([pasted]))


def _own_lines(lines: list[str]) -> list[bool]:
    """For each line, whether the person wrote it."""
    own: list[bool] = []
    is_fenced = False
    document_start = None
    for index, line in enumerate(lines):
        text = line.strip()
        if not text:
            own.append(index == 0 or own[-1])  # it goes with the line before
            continue
        is_fence = text.startswith(("```", "~~~")) and text.count("```") < 2
        if is_fence:
            is_fenced = not is_fenced
        own.append(not (is_fenced or is_fence or _is_machine_line(line)))
        if document_start is None and not is_fenced and _HEADING.match(line):
            document_start = index
    _mark_log_lines(lines, own)
    _mend_sentences(lines, own)
    if _introduces_prose(lines, own):
        document_start = 1
    if document_start is not None:
        end = _closing_remark(lines, introduced=document_start > 0)
        for index in range(document_start, end):
            own[index] = False
    return own


def _mark_log_lines(lines: list[str], own: list[bool]) -> None:
    """Those that read like prose, but differ only in their numbers, or are scraps inside a log."""
    shapes = [_WORD_WITH_A_DIGIT.sub("0", line.strip()[:300]) for line in lines]
    times = Counter(shapes)
    for index, shape in enumerate(shapes):
        if not (shape and own[index]):
            continue
        is_in_a_series = "0" in shape and times[shape] >= _SAME_SHAPE_LINES
        is_enclosed = 0 < index < len(lines) - 1 and not own[index - 1] and not own[index + 1]
        is_a_scrap = lines[index][0].isspace() or (shape.isascii() and " " not in shape)
        if (is_in_a_series or (is_enclosed and is_a_scrap)) and not wording_cue(shape):
            own[index] = False


def _mend_sentences(lines: list[str], own: list[bool]) -> None:
    """A line of code or a path in the middle of a sentence is part of that sentence."""
    for index in range(1, len(lines) - 1):
        above = lines[index - 1].strip()
        below = lines[index + 1].strip()
        if own[index] or not (above and below and own[index - 1] and own[index + 1]):
            continue
        is_open = not above.endswith((*FULL_STOPS, ":", "："))
        is_code_in_passing = len(lines[index]) < 200 and not _LOG_LINE.search(lines[index])
        if is_open and is_code_in_passing and not below[0].isupper():
            own[index] = True


def _runs_on(line: str, following: str) -> bool:
    """Whether a sentence was broken at the end of this line."""
    line = line.strip()
    if not (line and following[:1].islower()) or line.endswith((*FULL_STOPS, ":", "：")):
        return False
    is_unfinished = line.endswith(",") or line.split()[-1] in OPEN_WORDS
    return is_unfinished or len(line) >= _WRAPPED_LINE_CHARS


def _introduces_prose(lines: list[str], own: list[bool]) -> bool:
    """Whether the first line announces a paste that would pass for the person's own words."""
    if len(lines[0]) >= 200 or not re.search(_LEAD_IN, lines[0].strip()):
        return False
    if len(lines) > 1 and _runs_on(lines[0], lines[1]):
        return False
    for index in range(1, len(lines)):
        if lines[index].strip():
            return own[index]
    return False


def _is_machine_line(line: str) -> bool:
    text = line.strip()[:300]
    is_a_sentence = _PROSE.search(_NAMED.sub("", text)) is not None
    if is_a_sentence and not line.startswith(("    ", "\t")):
        text = _NAMED.sub("it", text)
    if text.endswith(("{", ");", "},")) or _MACHINE_LINE.match(text):
        return True
    if len(text) <= 12:
        return False
    data = text.encode(errors="replace")
    symbols = len(data) - len(data.translate(None, _SYMBOLS))
    if line.startswith(("    ", "\t")):
        return symbols > len(text) * 0.08
    return symbols > len(text) * 0.25


def _closing_remark(lines: list[str], introduced: bool) -> int:
    """Where the person takes over again after a pasted document."""
    last_line = len(lines) - 1
    last_paragraph = last_line
    while last_paragraph > 0:
        above = lines[last_paragraph - 1]
        if not above.strip() or _HEADING.match(above):
            break
        last_paragraph -= 1
    for index in (last_paragraph, last_line):
        remark = lines[index].strip()
        after_break = not lines[index - 1].strip() and not _follows_heading(lines, index)
        is_prose = not re.match(r"[-*#|]|\d+\.", remark)
        if after_break and is_prose and (not introduced or re.match(_AFTERTHOUGHT, remark)):
            return index
    return len(lines)


def _follows_heading(lines: list[str], index: int) -> bool:
    earlier = [line for line in lines[max(0, index - 4) : index] if line.strip()]
    if not earlier:
        return False
    return earlier[-1] == lines[0] or _HEADING.match(earlier[-1]) is not None


def _shortened(text: str) -> str:
    """Long prose keeps its start, its end, and the sentences between that sound like teaching."""
    if len(text) <= MAX_SAID_CHARS:
        return text
    edge = MAX_SAID_CHARS // 4
    breaks = [found.end() for found in re.finditer(r"[.!?।؟]\s|[。！？\n]", text)]
    start_ends = max((at for at in breaks if edge // 2 <= at <= edge), default=edge)
    last_edge = len(text) - edge
    end_starts = min((at for at in breaks if 0 <= at - last_edge <= edge // 2), default=last_edge)
    start = text[:start_ends].strip()
    end = text[end_starts:].strip()
    between = [part for part in sentences(text) if part not in start and part not in end]
    middle = _teaching(between, MAX_SAID_CHARS - len(start) - len(end) - len(GAP) - 2)
    return f" {GAP} ".join([start, *middle, end])


def _excerpt(lines: list[str]) -> str:
    """The start and the end, and any short line that may after all be the person's."""
    text = "\n".join(lines)
    if len(text) <= _EXCERPT_CHARS + 100:
        return text
    latest_first = text[_EXCERPT_CHARS:-80].split("\n")[::-1]
    middle = _teaching(latest_first[:200], budget=200)
    return "\n".join([head(text, _EXCERPT_CHARS), *reversed(middle), tail(text, 80)])


def _teaching(parts: list[str], budget: int) -> list[str]:
    """Those that sound like a rule or a correction, within a budget of characters."""
    longest = min(300, budget - 1)
    cues = {part: wording_cue(part) for part in parts if len(part) <= longest}
    chosen = set()
    for wanted in ("standing", "correction"):
        for part, cue in cues.items():
            if cue == wanted and len(part) < budget:
                chosen.add(part)
                budget -= len(part) + len(GAP) + 2
    return [part for part in cues if part in chosen]
