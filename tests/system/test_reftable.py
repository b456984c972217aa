"""The branch of a repository that keeps its refs in a reftable."""

import os
import random
import shutil

import pytest

from culi_learn.repository.gen.facts import collect
from culi_learn.repository.patterns.work import Work
from culi_learn.system.git import Git
from culi_learn.system.place import locate
from tests.support.crowd import checked, run
from tests.support.repos import commit, on_branch
from tests.support.world import git


def table(*records):
    """One block. A record is a name, a kind and a value, each shorter than 16 bytes or so."""
    header = b"REFT\1" + (4096).to_bytes(3) + bytes(16)
    body = b""
    for name, kind, value in records:
        body += bytes([0, len(name) << 3 | kind]) + name + b"\0" + value
    body += (28).to_bytes(3) + (1).to_bytes(2)
    return header + b"r" + (28 + len(body)).to_bytes(3) + body + header + bytes(44)


def head_at(branch):
    target = f"refs/heads/{branch}".encode()
    return b"HEAD", 3, bytes([len(target)]) + target


def branch_with(world, *tables):
    folder = world.project / ".git" / "reftable"
    folder.mkdir(parents=True, exist_ok=True)
    (folder.parent / "HEAD").write_text("ref: refs/heads/.invalid\n")
    for number, data in enumerate(tables):
        (folder / f"{number}.ref").write_bytes(data)
    (folder / "tables.list").write_text("".join(f"{n}.ref\n" for n in range(len(tables))))
    return locate(str(world.project)).branch


def test_the_newest_table_that_has_the_head_counts(world):
    old = table(head_at("main"))
    new = table((b"AUTO_MERGE", 1, bytes(20)), head_at("cart"))
    assert branch_with(world, old, new, table((b"AUTO_MERGE", 0, b""))) == "cart"
    assert branch_with(world, old, table((b"refs/heads/x", 1, bytes(20)))) == "main"
    assert branch_with(world, old, table((b"HEAD", 1, bytes(20)))) == ""


def test_a_table_that_cannot_be_read_gives_no_older_branch(world):
    old = table(head_at("main"))
    new = table(head_at("cart"))
    for length in range(len(new)):
        assert branch_with(world, old, new[:length]) in ("", "cart")
    assert branch_with(world, old, new.replace(b"REFT\1", b"REFT\3")) == ""
    noise = random.Random(1)
    for _ in range(200):
        assert branch_with(world, new[:25] + noise.randbytes(noise.randrange(200))) == ""
    branch_with(world, old, new)
    (world.project / ".git/reftable/1.ref").unlink()
    assert locate(str(world.project)).branch == ""


@pytest.fixture
def new_git(world):
    program = os.environ.get("CULI_TEST_NEW_GIT")
    if not program:
        pytest.skip("set CULI_TEST_NEW_GIT to a git of 2.48 or later")
    (world.bin / "git").unlink()
    (world.bin / "git").symlink_to(shutil.which(program))
    git(world.root, "config", "--global", "init.defaultRefFormat", "reftable")


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_the_branch_is_always_the_one_that_git_names(world, new_git, monkeypatch, hashes):
    monkeypatch.setenv("GIT_DEFAULT_HASH", hashes)
    repo = world.repo()
    assert ".invalid" in (repo / ".git/HEAD").read_text()
    git(repo, "config", "reftable.blockSize", "400")
    steps = [
        "switch -c größe/" + "x" * 140,
        "commit --allow-empty -m Work",
        *(f"update-ref {letter * 20}_HEAD main" for letter in "ABCDEFG"),
        "pack-refs --all",
        "switch --detach",
        "tag -a v1 -m One",
        "switch main",
        "branch -m trunk",
        "update-ref -d AAAAAAAAAAAAAAAAAAAA_HEAD",
        "reflog expire --expire=all --all",
        "pack-refs --all",
    ]
    for step in steps:
        git(repo, *step.split())
        assert locate(str(repo)).branch == git(repo, "branch", "--show-current"), step


def test_a_branch_guard_follows_each_worktree(world, new_git):
    repo = world.repo()
    worktree = world.root / "fix"
    git(repo, "worktree", "add", "--relative-paths", worktree, "-b", "fix")
    checked(world, "Not on main.", pattern=["git commit"], on_branch=["main"])
    assert run(world, "git commit").denial
    assert not run(world, "git commit", cwd=worktree).denial
    assert locate(str(worktree)).branch == "fix"
    assert locate(str(worktree)).aliases == locate(str(repo)).aliases


def test_gen_and_branch_patterns_read_it(world, new_git):
    repo = world.repo()
    commit(repo, {"app.py": "x = 1\n"})
    on_branch(repo, "cart", {"cart.py": "y = 2\n"})
    reader = Git.at(str(repo))
    assert Work.of(reader, reader.branches(), "cart").excerpts(()) == {"cart.py": "y = 2"}
    git(repo, "switch", "cart")
    assert collect(reader, []).branch == "cart"
