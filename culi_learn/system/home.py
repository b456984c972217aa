"""The private folder that holds all state. On the hook's path, so it avoids pathlib."""

import os
import sys
import time

from culi_learn.system.paths import is_within, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_FOLDER = "culi-learn"

# Whether a file that anyone has open can be neither replaced, renamed nor removed.
OPEN_FILES_ARE_HELD = sys.platform == "win32"
_TRIES_WHILE_HELD = 50
_PAUSE_SECS = 0.02

FOLDER_MODE = 0o700
if sys.platform == "win32":
    FOLDER_MODE = 0o777  # so that it inherits the home's access list, which 0o700 would replace


class Note:
    """The files in `sessions/`. Erasing goes by this list, and `Home.note` names no other."""

    SESSION = "session-{}.json"
    OUTCOME = "outcome-{}.json"
    TEAM_CARDS = "team-{}.snapshot"
    TEAM_MARKS = "team-{}.json"


NOTE_KINDS: list[str] = [kind for name, kind in vars(Note).items() if name.isupper()]


class Home:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        root = root or os.environ.get("CULI_HOME") or usual_root() or _default_root()
        self.root = os.path.abspath(os.path.expanduser(root))
        self.config = self.path("config.toml")
        self.database = self.path("learn.db")
        self.snapshot = self.path("cards.snapshot")  # what hooks read in the database's place
        self.inbox = self.path("inbox")
        self.parked = self.path("inbox", "failed")
        self.spool = self.path("spool")
        self.logs = self.path("logs")
        self.lock = self.path("worker.lock")
        self.worker_pid = self.path("worker.pid")  # means something only while the lock is held
        self.report = self.path("report.html")
        self.sessions = self.path("sessions")
        self.seen = self.path("seen")
        self.ignored = self.path("ignored.txt")
        self.ignored_repositories = self.path("ignored-repositories.json")
        self.excluded = self.path("excluded.jsonl")
        self.paused = self.path("paused")
        self.stopped = self.path("stopped.json")  # why the last run could not learn
        self._first_run = self.path("first-run")

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    def note(self, kind: str, name: str) -> str:
        if kind not in NOTE_KINDS:
            raise ValueError(f"{kind} is not listed in `Note`, so it would never be erased")
        return os.path.join(self.sessions, kind.format(name))

    def create(self) -> None:
        if not os.path.exists(self._first_run):
            os.makedirs(self.root, FOLDER_MODE, exist_ok=True)
            _make_private(self.root)  # the user may have made the folder
            write_atomic(self._first_run, b"")
        for folder in (self.inbox, self.parked, self.spool, self.sessions, self.seen, self.logs):
            if not os.path.isdir(folder):
                os.makedirs(folder, FOLDER_MODE, exist_ok=True)

    def first_run(self) -> float:
        """When culi-learn first ran here."""
        if not os.path.exists(self._first_run):
            return time.time()
        return os.stat(self._first_run).st_mtime

    def holds(self, path: str) -> bool:
        return is_within(real(path), real(self.root))


def _make_private(folder: str) -> None:
    if sys.platform == "win32":
        from culi_learn.system.windows_api import keep_to_user

        keep_to_user(folder)
    else:
        os.chmod(folder, 0o700)


def _default_root() -> str:
    import platformdirs

    return platformdirs.user_data_dir(_FOLDER, appauthor=False)


def usual_root() -> str | None:
    """The default home, for hooks: importing platformdirs would take longer than all their work.

    It answers only where every version of platformdirs agrees, or Windows itself names the
    folder. None leaves it to that library.
    """
    local_data = os.environ.get("LOCALAPPDATA", "")
    if sys.platform == "win32" and local_data[1:3] in (":\\", ":/"):
        return os.path.join(local_data, _FOLDER)
    user_home = os.environ.get("HOME", "")
    data_home = os.environ.get("XDG_DATA_HOME", "")
    is_android = "ANDROID_DATA" in os.environ or hasattr(sys, "getandroidapilevel")
    if is_android or not user_home.startswith("/"):
        return None
    if sys.platform == "darwin" and not data_home:
        return os.path.join(user_home, "Library", "Application Support", _FOLDER)
    if sys.platform == "linux" and not data_home:
        return os.path.join(user_home, ".local", "share", _FOLDER)
    if sys.platform == "linux" and data_home.startswith("/") and data_home == data_home.strip():
        return os.path.join(data_home, _FOLDER)
    return None


def is_disabled() -> bool:
    """Whether the person started this session with CULI_DISABLE."""
    value = os.environ.get("CULI_DISABLE", "").strip().lower()
    return value not in ("", "0", "false", "no", "off")


def new_name() -> str:
    """A file name that no other process will choose, and that sorts by age."""
    return f"{time.time_ns()}-{os.urandom(4).hex()}"


def plain_name(text: str) -> str:
    """Text as a part of a file's name."""
    name = ""
    for char in text:
        if char.isascii() and char.isalnum():
            name += char
        else:
            name += "-"
    return name


def json_names(folder: str) -> list[str]:
    """The published files in a folder, oldest first."""
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except FileNotFoundError:
        return []


def patiently(use_file: "Callable[[], T]") -> "T":
    """Try for a second where a hook or a virus scanner may have the file for a moment."""
    if OPEN_FILES_ARE_HELD:
        for _ in range(_TRIES_WHILE_HELD):
            try:
                return use_file()
            except PermissionError:
                time.sleep(_PAUSE_SECS)
    return use_file()


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """For a file that another process may be renaming."""
    with patiently(lambda: open(path, "rb")) as file:
        return file.read()


def rename(source: str, target: str) -> None:
    patiently(lambda: os.replace(source, target))


def remove(path: str | os.PathLike[str]) -> None:
    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        patiently(lambda: os.unlink(path))
    except FileNotFoundError:
        pass


def write_atomic(path: str, data: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """Publish a whole file by rename. Hooks leave `durable` off: a sync can take seconds."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                sync(file.fileno())
        rename(draft, path)
    except BaseException:
        remove(draft)
        raise


def sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where that reaches only the drive's cache
        import fcntl
        from contextlib import suppress

        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
