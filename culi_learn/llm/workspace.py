"""The private folders of one client call."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from culi_learn.system.files import remove_tree
from culi_learn.system.home import FOLDER_MODE, Home


@dataclass(frozen=True)
class Workspace:
    cwd: Path  # starts empty
    files: Path  # for what the client is given by name

    def write(self, name: str, text: str) -> str:
        file = self.files / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return str(file)


@contextmanager
def workspace(home: Home) -> Iterator[Workspace]:
    """Inside the home, where no session is ever mined.

    The same few paths are reused, because Gemini CLI registers every folder that it runs in.
    """
    home.create()
    calls = Path(home.path("calls")).resolve()
    calls.mkdir(FOLDER_MODE, exist_ok=True)
    for number in itertools.count():
        try:
            held = FileLock(calls / f"{number}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            space = Workspace(cwd=calls / f"culi-call-{number}", files=calls / f"files-{number}")
            for folder in (space.cwd, space.files):
                _clear(folder)  # what a killed worker left
                folder.mkdir(FOLDER_MODE, exist_ok=True)
            try:
                yield space
            finally:
                for folder in (space.cwd, space.files):
                    _clear(folder)
        return


def _clear(folder: Path) -> None:
    with suppress(OSError):
        remove_tree(folder)
    shutil.rmtree(folder, ignore_errors=True)  # all that can go, if something cannot
