import os

import pytest

from tests.support.world import World, git


class Person(World):
    """With a machine of their own, and a clone of the team's remote."""

    def __init__(self, root, remote):
        super().__init__(root)
        self.env = {"HOME": str(self.user_home), "CULI_HOME": str(self.home)}
        git(self.project, "clone", "-q", remote, ".")
        self._starts = 0

    def culi(self, *arguments, env=None, **options):
        return super().culi(*arguments, env=self.env | (env or {}), **options)

    def hook(self, payload, *arguments, env=None):
        return super().hook(payload, *arguments, env=self.env | (env or {}))

    def run(self, *arguments):
        done = self.culi(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def remember(self, text, *flags):
        return self.json("remember", text, *flags)["id"]

    def git(self, *arguments):
        return git(self.project, *arguments)

    def push(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change the cards")
        self.pull()
        self.git("push", "-q", "origin", "HEAD")

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")

    def sync_cleanly(self):
        said = self.run("sync", "--yes")
        assert self.git("status", "--porcelain") == ""
        return said

    def new_session(self):
        self._starts += 1
        return self.start(f"session-{self._starts}")

    def gets(self):
        """The texts with which a new session starts."""
        lines = self.new_session().context.splitlines()
        return sorted(line[2:].rpartition(" [")[0] for line in lines if line.startswith("- "))

    def is_denied(self, command):
        return self.tell("PreToolUse", tool_name="Bash", tool_input={"command": command}).denial

    def write(self, name, text, front="scope: project"):
        file = self.project / ".culi" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\n{front}\n---\n\n{text}\n")
        return file

    def file_of(self, card):
        (file,) = (self.project / ".culi").glob(f"{card}*.md")
        return file

    def id_of(self, text):
        (card,) = [card for card in self.json("cards") if card["text"] == text]
        return card["id"]


@pytest.fixture
def remote(world):
    bare = world.root / "remote.git"
    git(world.root, "clone", "-q", "--bare", world.repo("first"), bare)
    return bare


@pytest.fixture
def author(world, remote):
    return Person(world.root / "author", remote)


@pytest.fixture
def mate(world, remote):
    return Person(world.root / "mate", remote)


@pytest.fixture
def as_mate(mate, monkeypatch):
    """For what runs in the test's own process."""
    for name, value in mate.env.items():
        monkeypatch.setenv(name, value)
    os.chdir(mate.project)
    return mate
