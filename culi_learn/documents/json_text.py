"""Change the value in a JSON text, and keep its comments and layout."""

import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

_BYTE_ORDER_MARK = "\ufeff"
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])')
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


def comments(text: str) -> list[str]:
    return [comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment]


def parse(text: str, *, allows_trailing_commas: bool = False) -> Any:
    """A text without a value is an empty object. Raises `ValueError`, with the line."""
    bare = _blanked(text)
    if allows_trailing_commas:
        bare = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", bare)
    if not bare.strip():
        return {}
    return json.loads(bare)


def field_in(file: Path, name: str, *, allows_trailing_commas: bool = False) -> object:
    """None if it is not set, or if the file is missing or holds no JSON object."""
    try:
        if not file.is_file():
            return None
        fields = parse(file.read_text("utf-8"), allows_trailing_commas=allows_trailing_commas)
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    return fields.get(name)


def rewrite(text: str, value: object) -> str:
    """Only what differs is written anew, and no comment is lost."""
    newline = "\n"
    if "\r\n" in text:
        newline = "\r\n"
    if not _blanked(text).strip():
        if comments(text) and not text.endswith("\n"):
            text += newline
        text += "{}" + newline
    editor = _Editor(text, newline)
    start = editor.skip_space(0)
    old, end = _DECODER.raw_decode(editor.bare, start)
    return text[:start] + editor.changed(start, end, old, value, "") + text[end:]


def _blanked(text: str) -> str:
    """With spaces for the comments, so that every position stays true."""

    def blank(match: re.Match[str]) -> str:
        if match[1]:
            return re.sub(r"[^\n]", " ", match[1])
        return match[0]

    if text.startswith(_BYTE_ORDER_MARK):
        text = " " + text[1:]
    return _STRING_OR_COMMENT.sub(blank, text)


@dataclass
class _Member:
    """Of an object or a list. The numbers are positions in the text."""

    key: str | None
    value: Any
    gap_start: int  # just after the bracket or comma before it
    start: int
    value_start: int
    value_end: int
    end: int  # at the comma after it; for the last one, at its value's end


_GONE = object()
# A member and what becomes of it. A new one is its key, or None in a list.
_Step = tuple[_Member | str | None, Any]


class _Editor:
    def __init__(self, text: str, newline: str) -> None:
        self.text = text
        self.bare = _blanked(text)
        self._newline = newline
        self._step = "  "
        first_indented = re.search(r'\n([ \t]+)"', self.bare)
        if first_indented:
            self._step = first_indented[1]

    def skip_space(self, position: int) -> int:
        space = _SPACE.match(self.bare, position)
        assert space
        return space.end()

    def changed(self, start: int, end: int, old: Any, new: Any, indent: str) -> str:
        """The text for the value between these positions."""
        if json.dumps(old) == json.dumps(new):
            return self.text[start:end]
        if type(old) is type(new) and isinstance(old, dict | list):
            return self._container(start, end, new, indent)
        return self._joined(self._comments_in(start, end), self._dumped(new, indent))

    def _container(self, start: int, end: int, new: Any, indent: str) -> str:
        members = self._members(start)
        inner = indent + self._step
        tail = self.text[start + 1 : end - 1]
        if members:
            tail = self.text[members[-1].end : end - 1]
        closing = tail[len(tail.rstrip()) :]
        carried = ""  # comments that wait for the next thing to stand before
        if not members:
            closing = closing or self._newline + indent
            carried = tail.rstrip()

        pieces = []
        for member, value in _steps(members, new):
            if not isinstance(member, _Member):
                piece = carried + self._newline + inner
                if member is not None:
                    piece += json.dumps(member, ensure_ascii=False) + ": "
                pieces.append(piece + self._dumped(value, inner))
                carried = ""
                continue
            gap = self.text[member.gap_start : member.start]
            if value is _GONE:
                carried = self._with_comments(carried, gap)
                carried += self._comments_in(member.start, member.end)
            else:
                pieces.append(self._joined(carried, gap) + self._kept(member, value, inner))
                carried = ""
            if member is members[-1]:
                carried = self._with_comments(carried, tail)
        if not pieces and not carried:
            closing = ""
        body = ",".join(pieces) + self._joined(carried, closing)
        return self.text[start] + body + self.text[end - 1]

    def _kept(self, member: _Member, value: Any, indent: str) -> str:
        key = self.text[member.start : member.value_start]
        text = self.changed(member.value_start, member.value_end, member.value, value, indent)
        return key + text + self.text[member.value_end : member.end]

    def _members(self, start: int) -> list[_Member]:
        members = []
        gap_start = start + 1
        while self.bare[self.skip_space(gap_start)] not in "]}":
            member_start = self.skip_space(gap_start)
            value_start = member_start
            key = None
            if self.bare[start] == "{":
                key, key_end = _DECODER.raw_decode(self.bare, member_start)
                value_start = self.skip_space(self.skip_space(key_end) + 1)
            value, value_end = _DECODER.raw_decode(self.bare, value_start)
            end = self.skip_space(value_end)
            is_last = self.bare[end] != ","
            if is_last:
                end = value_end
            members.append(
                _Member(key, value, gap_start, member_start, value_start, value_end, end)
            )
            if is_last:
                break
            gap_start = end + 1
        return members

    def _comments_in(self, start: int, end: int) -> str:
        found = comments(self.text[start:end])
        return "".join(self._newline + self._step + comment for comment in found)

    def _with_comments(self, carried: str, gap: str) -> str:
        if not gap.strip():
            return carried
        return self._joined(carried, gap.rstrip())

    def _joined(self, first: str, second: str) -> str:
        """So that a `//` at the end of the first does not swallow what follows."""
        ends_in_line_comment = _blanked(first + "x").isspace()
        if ends_in_line_comment and not second.lstrip(" \t").startswith(("\r", "\n")):
            return first + self._newline + second
        return first + second

    def _dumped(self, value: Any, indent: str) -> str:
        text = json.dumps(value, indent=self._step, ensure_ascii=False)
        return text.replace("\n", self._newline + indent)


def _steps(members: list[_Member], new: Any) -> list[_Step]:
    if isinstance(new, dict):
        return _object_steps(members, new)
    return _list_steps(members, new)


def _object_steps(members: list[_Member], new: dict[Any, Any]) -> list[_Step]:
    counting = {member.key: member for member in members}  # of equal keys, the last
    steps: list[_Step] = []
    for member in members:
        if member.key in new and counting[member.key] is not member:
            steps.append((member, member.value))
        else:
            steps.append((member, new.get(member.key, _GONE)))
    return steps + [(key, value) for key, value in new.items() if key not in counting]


def _list_steps(members: list[_Member], new: list[Any]) -> list[_Step]:
    before = [json.dumps(member.value) for member in members]
    after = [json.dumps(value) for value in new]
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    steps: list[_Step] = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        values = iter(new[new_start:new_end])
        for member in members[old_start:old_end]:
            steps.append((member, next(values, _GONE)))
        steps += [(None, value) for value in values]
    return steps
