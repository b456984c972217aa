"""The one way to run git: it only reads, ends on time, and runs no program of the repository's.

Only plumbing that reads objects, refs and names is allowed. It never opens a working file, so no
filter runs, and unlike `log` and `diff` it takes no textconv, external diff, signature check or
output format from the config.
"""

import io
import os
import shutil
import subprocess
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Literal

from culi_learn.redaction.redact import redact
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.paths import plain
from culi_learn.system.text import head, one_line

Reader = Literal[
    "cat-file", "check-attr", "diff-tree", "for-each-ref", "ls-files", "ls-tree", "merge-base",
    "rev-list", "rev-parse",
]  # fmt: skip

DEADLINE_SECS = 30.0
MAX_OUTPUT_BYTES = 64_000_000
_MAX_ERROR_BYTES = 1_000_000  # far past what is shown, so this cut halves no secret in that

_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # stops the lazy fetch of a git too old for the line above
    "LC_ALL": "C",
}
# These say where the person's own config is, and so can do no more than `~/.gitconfig`.
_CONFIG_VARIABLES = "GIT_CONFIG_"
_MACOS_STAND_IN = ("xcode-select:", "xcrun:")  # /usr/bin/git without Apple's tools; its status is 1
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_MAINLINES = ("main", "master", "trunk", "develop")


class GitError(CuliError):
    """Git is missing, failed or took too long."""


@dataclass(frozen=True)
class Branches:
    """Names with their tips, the latest first."""

    mainlines: dict[str, str]  # where finished work ends up, here and on `origin` or `upstream`
    topics: dict[str, str]  # the other local branches


@dataclass(frozen=True)
class _Blob:
    path: str
    id: str
    size: int


@dataclass(frozen=True)
class Git:
    folder: str

    @classmethod
    def at(cls, folder: str) -> "Git":
        """The checkout that holds a folder."""
        folder = os.path.abspath(plain(os.path.expanduser(folder)))
        if not os.path.isdir(folder):
            raise UsageError(f"{folder} is not a folder. Name one inside a git repository.")
        try:
            top = cls(folder).text("rev-parse", "--show-toplevel")
        except GitError as error:
            if "not a git repository" in str(error) or "work tree" in str(error):
                fix = "Name a folder inside one, or run `git init`."
                raise UsageError(f"{folder} is not in a git checkout. {fix}") from None
            raise
        return cls(plain(top.removesuffix("\n").removesuffix("\r")))

    def run(
        self, command: Reader, *arguments: str, stdin: str = "", limit: int = MAX_OUTPUT_BYTES
    ) -> bytes:
        """The output, cut at `limit` bytes. Status 1 is git's "there is none", and no error."""
        argv = [_program(), "-C", self.folder, *_OPTIONS, command, *arguments]
        late = threading.Event()
        with TemporaryFile() as given, TemporaryFile() as errors:
            given.write(os.fsencode(stdin))
            given.seek(0)
            try:
                process = subprocess.Popen(
                    argv,
                    env=_environment(),
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    creationflags=_NO_WINDOW,
                )
            except OSError as error:
                raise GitError(f"{argv[0]} cannot start: {error}. Install git again.") from None

            def expire() -> None:
                late.set()
                process.kill()

            timer = threading.Timer(DEADLINE_SECS, expire)
            timer.start()
            try:
                assert process.stdout
                with process:  # closing the pipe ends a git that has more to say
                    output = process.stdout.read(limit)
            finally:
                timer.cancel()
            errors.seek(0)
            complaint = errors.read(_MAX_ERROR_BYTES).decode(errors="replace")
        if late.is_set():
            cause = f"it took over {DEADLINE_SECS:g} s. `git gc` may help."
        elif process.returncode and complaint.startswith(_MACOS_STAND_IN):
            cause = "git is not installed. Run `xcode-select --install`."
        elif len(output) == limit or process.returncode in (0, 1):
            return output
        else:
            cause = head(one_line(redact(complaint)), 500)
        raise GitError(f"`git {command}` failed in {self.folder}: {cause}")

    def text(
        self, command: Reader, *arguments: str, stdin: str = "", limit: int = MAX_OUTPUT_BYTES
    ) -> str:
        """A line that `limit` would cut is left out: half a secret is not known for one."""
        output = self.run(command, *arguments, stdin=stdin, limit=limit)
        if len(output) == limit:
            last_end = max(output.rfind(b"\n"), output.rfind(b"\0"))
            output = output[: last_end + 1]
        return output.decode(errors="replace")

    def blobs(self, commit: str, paths: Iterable[str], max_bytes: int) -> dict[str, str]:
        """The text of committed files. Missing ones, and those past `max_bytes`, are left out."""
        paths = [path for path in paths if path.isprintable()]
        try:
            return self._blobs(commit, paths, max_bytes)
        except GitError:  # asking a partial clone for a file that it lacks is fatal
            held = self.text("rev-list", "--objects", "--missing=allow-any", f"{commit}^{{tree}}")
            present = {line.partition(" ")[2] for line in held.split("\n")}
            return self._blobs(commit, [path for path in paths if path in present], max_bytes)

    def _blobs(self, commit: str, paths: list[str], max_bytes: int) -> dict[str, str]:
        names = "".join(f"{commit}:{path}\n" for path in paths)
        listing = self.text(
            "cat-file", "--batch-check=%(objecttype) %(objectname) %(objectsize)", stdin=names
        )
        wanted = []
        for path, line in zip(paths, listing.splitlines(), strict=False):
            row = line.split()
            if row[0] == "blob" and int(row[2]) <= max_bytes:
                wanted.append(_Blob(path, id=row[1], size=int(row[2])))
        ids = "".join(f"{blob.id}\n" for blob in wanted)
        output = io.BytesIO(self.run("cat-file", "--batch=-", stdin=ids))
        texts = {}
        for blob in wanted:
            output.readline()  # the header, "-"
            texts[blob.path] = output.read(blob.size).decode("utf-8-sig", errors="replace")
            output.readline()  # the line end that git adds
        return texts

    def branches(self) -> Branches:
        listing = self.text(
            "for-each-ref",
            "--sort=-committerdate",
            "--format=%(refname) %(objectname) %(symref)",
            "refs/heads",
            "refs/remotes/origin",
            "refs/remotes/upstream",
        )
        rows = [line.rstrip("\r").split(" ") for line in listing.split("\n") if line]
        mainline_names = set(_MAINLINES)
        for _, _, target in rows:
            if target:  # a remote's HEAD, which leads to refs/remotes/origin/ITS_DEFAULT
                mainline_names.add(target.split("/", 3)[-1])
        branches = Branches(mainlines={}, topics={})
        for ref, tip, target in rows:
            _, kind, name = ref.split("/", 2)
            is_local = kind == "heads"
            without_remote = name
            if not is_local:
                without_remote = name.partition("/")[2]
            if without_remote in mainline_names:
                branches.mainlines[name] = tip
            elif is_local and not target:
                branches.topics[name] = tip
        return branches

    def fork_point(self, tip: str, branches: Branches) -> str:
        """Where a branch left the mainlines: `tip` once it is merged, and "" if it never did."""
        if not branches.mainlines:
            return ""
        return self.text("merge-base", tip, *branches.mainlines.values()).strip()


def _program() -> str:
    """Left to itself, Windows would look in the working folder first, which is the repository's."""
    name = "git"
    if os.name == "nt":
        name = "git.exe"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which(os.path.join(folder, name))
        if found:
            return found
    raise GitError("git is not on the PATH. Install it, then run again.")


def _environment() -> dict[str, str]:
    """A hook's own GIT_ variables can point git at another repository or index."""
    kept = {}
    for name, value in os.environ.items():
        if name.startswith(_CONFIG_VARIABLES) or not name.startswith("GIT_"):
            kept[name] = value
    return kept | _VARIABLES
