"""Our named blocks in other people's Markdown files. Text outside them stays byte for byte."""

import difflib
import os
import re
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import write_atomic
from culi_learn.system.text import one_line

MAX_FILE_BYTES = 2_000_000
MARKER = re.compile(
    r"(?im)(?:^|(?<=\A\ufeff))[ \t]*<!-- *culi:(begin|end) +(\S.*?) *-->[ \t]*(?:\r?\n|\Z)"
)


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
        if not (markers := _blocks(self.path, text).get(name)):
            return None
        return text[markers[0].end() : markers[1].start()].replace("\r\n", "\n").strip("\n")

    def with_block(self, name: str, body: str) -> "FileChange":
        """Set a block, where it stands or at the end. An empty body removes it."""
        text = self.text
        newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        lines = [f"<!-- culi:begin {name} -->", *inert(body).split("\n")]
        block = newline.join([*lines, f"<!-- culi:end {name} -->", ""]) if body.strip() else ""
        if markers := _blocks(self.path, text).get(name):
            text = text[: markers[0].start()] + block + text[markers[1].end() :]
        elif not block:
            return self
        elif text.strip("\ufeff") and not text.endswith(newline * 2):
            text += newline * (1 if text.endswith("\n") else 2) + block
        else:
            text += block
        return replace(self, new=text.encode())

    def diff(self) -> str:
        old, new = (decoded(self.path, data or b"").splitlines() for data in (self.old, self.new))
        name = str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))

    def write(self) -> None:
        """Replace the file in one step. It keeps its mode, and a link stays a link."""
        if not self.changed:
            return
        if load(self.path).old != self.old:
            raise CuliError(f"{self.path} changed meanwhile and was left alone. Run this again.")
        if self.new is None:
            self.path.unlink()
            return
        real = Path(os.path.realpath(self.path))
        real.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o666 if self.old is None else stat.S_IMODE(real.stat().st_mode)
        write_atomic(str(real), self.new, mode, durable=True)
        if self.old is not None:
            real.chmod(mode)  # the umask may have narrowed it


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
    lines = (
        line if line.isprintable() else re.sub(r"\S+", lambda word: one_line(word[0]), line)
        for line in text.strip().splitlines()
    )
    escaped = re.sub(r"(?<![^\W_])(?<!\\)\\*@|(?<!\\)\\+@", r"\\@", "\n".join(lines))
    return escaped.replace("<!--", r"<\!--")


def plain(text: str) -> str:
    """Undo the escapes of `inert`."""
    return text.replace(r"\@", "@").replace(r"<\!--", "<!--")


def decoded(path: Path, data: bytes) -> str:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8 and run this again.")


def _blocks(path: Path, text: str) -> dict[str, tuple[re.Match[str], re.Match[str]]]:
    markers = MARKER.finditer(text)
    blocks: dict[str, tuple[re.Match[str], re.Match[str]]] = {}
    for begin in markers:
        end, name = next(markers, None), begin[2].lower()
        pair = [part.lower() for part in (*begin.groups(), *(end.groups() if end else ()))]
        if not end or pair != ["begin", name, "end", name] or name in blocks:
            line = text.count("\n", 0, begin.start()) + 1
            raise UsageError(
                f"{path}, line {line}: the block `{name}` needs one `culi:begin` line and then one "
                "`culi:end` line. Repair the markers, or delete the block. Nothing was changed."
            )
        blocks[name] = begin, end
    return blocks


def _check_links(path: Path) -> None:
    """A cloned repository could link a file to any private one. The user's dotfiles may."""
    path, real = Path(os.path.abspath(path)), Path(os.path.realpath(path))
    for folder in path.parents:
        if Path.home().is_relative_to(folder) or not (folder / ".git").exists():
            continue
        top = folder.resolve()
        if not real.is_relative_to(top) or ".git" in real.relative_to(top).parts:
            raise UsageError(
                f"{path} leads to {real}, outside the files of the repository {folder}. "
                "Replace the link with a real file or folder."
            )
