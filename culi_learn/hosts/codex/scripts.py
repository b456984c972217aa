"""The commands and patches in a script of the `exec` tool, which is JavaScript.

Only its string literals are read, so what the script computes is not seen.
"""

import re

from culi_learn.hosts.patches import BEGIN_PATCH, END_PATCH, edits_in
from culi_learn.transcripts.work import ShellLine, Work

# A literal need not be closed, or each quote of a broken script would be read to its end.
_TOKEN = (
    r"(?s)//[^\n]*"
    r"""|(?:["']?\b(?P<key>cmd|command|workdir)["']?\s{0,80}:\s{0,80})?"""
    r"""(?:"(?P<double>(?:[^"\\\n]++|\\.)*+)"?"""
    r"""|'(?P<single>(?:[^'\\\n]++|\\.)*+)'?"""
    r"|String\.raw`(?P<raw>(?:[^`\\]++|\\.)*+)`?"
    r"|`(?P<template>(?:[^`\\]++|\\.)*+)`?)"
    r"|(?P<end>\})"
)
_ESCAPE = r"(?s)\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def work_of_script(given: tuple[str, str], output: str) -> Work:
    """It is given the script, and the grammar of the lines in it."""
    script, grammar = given
    lines = []
    fields: dict[str, str] = {}  # of the object that is open
    patch: list[str] = []  # it may be joined from many literals
    is_in_patch = False
    for token in re.finditer(_TOKEN, script):
        if token["end"]:
            command = fields.get("cmd") or fields.get("command")
            if command:
                lines.append(ShellLine(command, fields.get("workdir", ""), grammar))
            fields = {}
        elif token["key"]:
            fields[token["key"]] = _text_of(token)
        elif token.lastgroup:
            text = _text_of(token)
            if is_in_patch or BEGIN_PATCH in text:
                patch.append(text)
                is_in_patch = END_PATCH not in text
    return Work(tuple(lines), tuple(edits_in("\n".join(patch))))


def _text_of(literal: re.Match[str]) -> str:
    if literal["raw"] is not None:
        return literal["raw"]
    written = literal["double"] or literal["single"] or literal["template"] or ""
    return re.sub(_ESCAPE, _unescaped, written)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return _ESCAPED.get(escape[2], escape[2])
