"""Sessions that are kept as one JSONL file each. A session's key is the file's path."""

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

from culi_learn.transcripts import machine_text
from culi_learn.transcripts.file_format import FileFormat
from culi_learn.transcripts.file_reading import FileReading
from culi_learn.transcripts.source import START, Bookmark, NotAFile, Stamp, Unreadable

_SUFFIX = ".jsonl"
_BUFFER_BYTES = 2**15


class FileSessions:
    """Given several formats, it tells a file's own by its records: a file can be anywhere."""

    hook_knows_position = True  # the file's size

    def __init__(self, *formats: FileFormat, writers: str = "a session") -> None:
        """`writers` names the hosts, for the person whose file is from none of them."""
        self.formats = formats
        self._writers = writers
        # One host can import another's history, so each one's machine text is dropped from all.
        self._machine_text = machine_text.joined(form.machine_text for form in formats)
        self._packings = [form.packing for form in formats if form.packing]
        self._documents = [form.documents for form in formats if form.documents]
        self._other_logs: set[str] = set()
        for form in formats:
            self._other_logs.update(form.other_logs)

    def locations(self, config_folder: str) -> list[str]:
        found = []
        for form in self.formats:
            for pattern in form.folders:
                found += sorted(glob.glob(os.path.join(glob.escape(config_folder), pattern)))
        return found

    def keys_in(self, file: str) -> list[str]:
        if not self._is_session(file):
            return []
        if any(form.was_copied and form.was_copied(file) for form in self.formats):
            return []
        return [file]

    def owns(self, key: str) -> bool:
        """A file's name does not show whose it is."""
        return False

    def subagents(self, key: str, session_id: str, since: float) -> list[str]:
        found = []
        for form in self.formats:
            if form.subagents is None:
                continue
            is_child = form.subagents.is_child
            for folder in form.subagents.folders(key, session_id):
                for path in self._changed_below(folder, since):
                    if is_child is None or is_child(path, session_id):
                        found.append(path)
        return list(dict.fromkeys(found))

    def stamp(self, key: str) -> Stamp:
        status = os.stat(self.current_path(key))
        return Stamp(status.st_size, status.st_mtime_ns)

    @contextmanager
    def open(self, key: str, bookmark: Bookmark = START) -> Iterator[FileReading]:
        path = self.current_path(key)
        may_be_document = any(path.endswith(kind.suffix) for kind in self._documents)
        with self._open_unpacked(path) as file:
            reading = FileReading(
                file,
                key,
                bookmark,
                readers=[form.reader for form in self.formats],
                machine_text=self._machine_text,
                may_be_document=may_be_document,
            )
            yield reading
        if reading.is_unrecognised:
            raise Unreadable(f"no record in it looks like {self._writers}")

    def current_path(self, key: str) -> str:
        """The plain file or the compressed one. If both are there, the plain one is the newer."""
        plain = self._plain_path(key)
        if not os.path.exists(plain):
            for packing in self._packings:
                if os.path.exists(plain + packing.suffix):
                    return plain + packing.suffix
        return plain

    def _plain_path(self, path: str) -> str:
        for packing in self._packings:
            path = path.removesuffix(packing.suffix)
        return path

    def _is_session(self, path: str) -> bool:
        if self._plain_path(path).endswith(_SUFFIX):
            return os.path.basename(path) not in self._other_logs
        return any(path.endswith(kind.suffix) and kind.is_session(path) for kind in self._documents)

    def _changed_below(self, folder: str, since: float) -> Iterator[str]:
        for path in files_below(folder):
            if self._is_session(path) and os.path.isfile(path) and os.path.getmtime(path) >= since:
                yield path

    def _open_unpacked(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Positions count unpacked bytes, so a cursor outlasts compression."""
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise NotAFile("it is not a regular file")
        for packing in self._packings:
            if path.endswith(packing.suffix):
                return packing.open(path)
        return open(path, "rb", buffering=_BUFFER_BYTES)


def files_below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            yield os.path.join(parent, name)
