"""The private folder that holds all state. On the hook's path, so it avoids pathlib."""

import os
import sys
import time

_FOLDER = "culi-learn"


class Home:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        root = root or os.environ.get("CULI_HOME") or _default_root()
        self.root = os.path.abspath(os.path.expanduser(root))
        self.config = self.path("config.toml")
        self.database = self.path("learn.db")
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

    def create(self) -> None:
        folders = (self.inbox, self.parked, self.spool, self.sessions, self.seen, self.logs)
        for folder in (self.root, *folders):
            if not os.path.isdir(folder):
                os.makedirs(folder, 0o700, exist_ok=True)
        if not os.path.exists(self._first_run):
            os.chmod(self.root, 0o700)  # the user may have made the folder
            write_atomic(self._first_run, b"")

    def first_run(self) -> float:
        """When culi-learn first ran here."""
        if not os.path.exists(self._first_run):
            return time.time()
        return os.stat(self._first_run).st_mtime

    def holds(self, path: str) -> bool:
        return is_within(os.path.realpath(path), os.path.realpath(self.root))


def _default_root() -> str:
    import platformdirs

    return platformdirs.user_data_dir(_FOLDER, appauthor=False)


def usual_root() -> str | None:
    """The default home, for hooks: importing platformdirs would take longer than all their work.

    It answers only where every version of platformdirs agrees. None leaves it to that library.
    """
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


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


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


def remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        os.unlink(path)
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
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise
