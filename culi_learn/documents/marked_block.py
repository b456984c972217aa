"""Our named blocks in other people's Markdown files. Text outside them stays byte for byte."""

import difflib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from culi_learn.system import files, paths
from culi_learn.system.errors import UsageError
from culi_learn.system.markers import AT_SIGN_ENTITY
from culi_learn.system.text import one_line

MAX_FILE_BYTES = 2_000_000
MARKER = re.compile(
    r"(?im)(?:^|(?<=\A\ufeff))[ \t]*"
    r"<!-- *culi:(?P<side>begin|end) +(?P<name>\S.*?) *-->"
    r"[ \t]*(?:\r?\n|\Z)"
)
# An @ that follows no letter or digit, or follows backslashes, together with those backslashes.
_IMPORT_SIGN = re.compile(r"(?<![^\W_])(?<!\\)\\*@|(?<!\\)\\+@")
# One host imports a file even after a backslash, so there the sign is written as an entity. Not
# everywhere: `&#64;types/node` in a command no longer runs.
_SIGN_BEFORE_A_NAME = re.compile(r"\\@(?=(\S+))")


@dataclass(frozen=True)
class FileChange:
    path: Path
    old: bytes | None  # None when there is no such file
    new: bytes | None

    @property
    def changed(self) -> bool:
        return self.old != self.new

    @property
    def text(self) -> str:
        return decoded(self.path, self.new or b"")

    def block(self, name: str) -> str | None:
        """A block's body, with plain line ends and none at its end."""
        text = self.text
        block = _blocks(self.path, text).get(name)
        if block is None:
            return None
        body = text[block.begin.end() : block.end.start()]
        return body.replace("\r\n", "\n").strip("\n")

    def with_block(self, name: str, body: str) -> "FileChange":
        """Set a block, where it stands or at the end. An empty body removes it."""
        text = self.text
        newline = _newline_of(text)
        marked = _marked(name, body, self.path.parent).replace("\n", newline)
        block = _blocks(self.path, text).get(name)
        if block:
            text = text[: block.begin.start()] + marked + text[block.end.end() :]
        elif marked:
            text = _ending_in_a_blank_line(text, newline) + marked
        else:
            return self
        return replace(self, new=text.encode())

    def diff(self) -> str:
        old = decoded(self.path, self.old or b"").splitlines()
        new = self.text.splitlines()
        name = str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))

    def write(self) -> None:
        if not self.changed:
            return
        _check_links(self.path)  # again, since a model may have been asked since it was read
        files.replace(self.path, old=self.old, new=self.new, new_file_mode=files.ORDINARY)


class _Block(NamedTuple):
    """Its two marker lines."""

    begin: re.Match[str]
    end: re.Match[str]


def load(path: Path) -> FileChange:
    """A file as it is now: the change that changes nothing."""
    _check_links(path)
    if not path.exists():
        return FileChange(path, None, None)
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"{path} is not a text file of at most 2 MB. Move it or choose another.")
    data = path.read_bytes()
    return FileChange(path, data, data)


def read(path: Path, name: str) -> str | None:
    return load(path).block(name)


def updated(path: Path, name: str, body: str) -> FileChange:
    return load(path).with_block(name, body)


def whole_file(path: Path, text: str) -> FileChange:
    """`text` is written as it is, so pass what is untrusted in it through `inert`."""
    return replace(load(path), new=text.encode())


def inert(text: str) -> str:
    """Markdown that can neither open a comment nor import a file. Applying it twice is harmless.

    Code spans get no exception: the hosts disagree on where one ends.
    """
    lines = [_printable(line) for line in text.strip().splitlines()]
    return _IMPORT_SIGN.sub(r"\\@", "\n".join(lines)).replace("<!--", r"<\!--")


def plain(text: str) -> str:
    """Undo the escapes of `inert`."""
    return text.replace(r"\@", "@").replace(AT_SIGN_ENTITY, "@").replace(r"<\!--", "<!--")


def decoded(path: Path, data: bytes) -> str:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8 and run this again.")


def _printable(line: str) -> str:
    """Its white space stays."""
    if line.isprintable():
        return line
    return re.sub(r"\S+", lambda word: one_line(word[0]), line)


def _newline_of(text: str) -> str:
    first_line = text.partition("\n")[0]
    if first_line.endswith("\r"):
        return "\r\n"
    return "\n"


def _marked(name: str, body: str, folder: Path) -> str:
    if not body.strip():
        return ""
    text = _SIGN_BEFORE_A_NAME.sub(lambda sign: _safe_sign(sign, folder), inert(body))
    return f"<!-- culi:begin {name} -->\n{text}\n<!-- culi:end {name} -->\n"


def _safe_sign(sign: re.Match[str], folder: Path) -> str:
    """A hidden file may be on a teammate's machine alone, so it counts even if it is not here."""
    name = re.split(r"[`'\"*)\]>,;#]", sign[1])[0].rstrip(".:!?")
    is_hidden = name.startswith((".", "~")) or "/." in name
    if is_hidden or (paths.is_local(str(folder / name)) and os.path.isfile(folder / name)):
        return AT_SIGN_ENTITY
    return sign[0]


def _ending_in_a_blank_line(text: str, newline: str) -> str:
    is_empty = not text.strip("\ufeff")
    if is_empty or text.endswith(newline + newline):
        return text
    if text.endswith("\n"):
        return text + newline
    return text + newline + newline


def _blocks(path: Path, text: str) -> dict[str, _Block]:
    markers = MARKER.finditer(text)
    blocks: dict[str, _Block] = {}
    for begin in markers:
        end = next(markers, None)
        name = begin["name"].lower()
        if end is None or not _are_a_pair(begin, end) or name in blocks:
            line = text.count("\n", 0, begin.start()) + 1
            raise UsageError(
                f"{path}, line {line}: the block `{name}` needs one `culi:begin` line and then one "
                "`culi:end` line. Repair the markers, or delete the block. Nothing was changed."
            )
        blocks[name] = _Block(begin, end)
    return blocks


def _are_a_pair(begin: re.Match[str], end: re.Match[str]) -> bool:
    are_in_order = begin["side"].lower() == "begin" and end["side"].lower() == "end"
    return are_in_order and begin["name"].lower() == end["name"].lower()


def _check_links(path: Path) -> None:
    """A cloned repository could link a file to any private one. The user's dotfiles may."""
    path = Path(os.path.abspath(path))
    real = Path(os.path.realpath(path))
    for folder in path.parents:
        holds_the_users_home = Path.home().is_relative_to(folder)
        if holds_the_users_home or not (folder / ".git").exists():
            continue
        top = folder.resolve()
        if not real.is_relative_to(top) or ".git" in real.relative_to(top).parts:
            raise UsageError(
                f"{path} leads to {real}, outside the files of the repository {folder}. "
                "Replace the link with a real file or folder."
            )
