import os
import sys

import pytest

from culi_learn.repository.patterns.work import Work
from culi_learn.system import git as git_module
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git, GitError
from tests.support.repos import commit, contents, on_branch
from tests.support.systems import needs, program_path, write_program
from tests.support.world import git


def fake_git(world, body):
    program_path(world.bin, "git").unlink(missing_ok=True)
    write_program(world.bin, "git", body)


def script(path, body):
    path.unlink(missing_ok=True)
    path.write_text(f"#!{sys.executable}\n{body}\n")
    path.chmod(0o755)
    return path


def excerpts(repo):
    reader = Git.at(str(repo))
    return Work.of(reader, reader.branches(), "feat").excerpts(())


def test_no_program_that_the_repository_names_is_run(world):
    repo, ran = world.repo(), world.root / "ran"
    commit(repo, {".gitattributes": "* diff=own filter=own\n"})
    on_branch(repo, "feat", {"a.py": "x = 1\n"})
    program = script(world.root / "program", f"open({str(ran)!r}, 'w')")
    keys = "core.fsmonitor core.pager diff.external diff.own.command diff.own.textconv gpg.program"
    for key in (*keys.split(), "filter.own.clean", "filter.own.smudge", "pager.diff-tree"):
        git(repo, "config", key, program)
    git(repo, "config", "log.showSignature", "true")
    git(repo, "config", "color.ui", "always")
    before = contents(repo)
    assert excerpts(repo) == {"a.py": "x = 1"}
    assert not ran.exists()
    assert contents(repo) == before
    git(repo, "diff", "main", "feat")
    assert ran.exists()


def test_a_partial_clone_fetches_nothing(world):
    source = world.repo("source")
    on_branch(source, "feat", {"a.py": "x = 1\n"})
    git(source, "config", "uploadpack.allowFilter", "true")
    git(world.root, "clone", "-q", "--filter=blob:none", source.as_uri(), "clone")
    clone = world.root / "clone"
    git(clone, "branch", "feat", "origin/feat")
    before = contents(clone)
    with pytest.raises(GitError):
        excerpts(clone)
    assert contents(clone) == before


def test_a_hooks_variables_do_not_redirect_it(world, monkeypatch):
    ours, other = world.repo(), world.repo("other")
    on_branch(ours, "feat", {"a.py": "x = 1\n"})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))
    assert excerpts(ours) == {"a.py": "x = 1"}


def test_output_is_bounded_and_files_are_read_whole_or_not_at_all(world):
    repo = world.repo()
    commit(repo, {"big": "x" * 500_000, "ä b.txt": "\ufeffgrün\r\n", "empty": "", "z": "-\n"})
    reader = Git(str(repo))
    assert reader.run("cat-file", "blob", "HEAD:big", limit=10) == b"x" * 10
    read = reader.blobs("HEAD", ["big", "gone", "ä b.txt", "empty", "z"], 100)
    assert read == {"ä b.txt": "grün\r\n", "empty": "", "z": "-\n"}


def test_the_remotes_default_branch_is_a_mainline(world):
    repo = world.repo()
    git(repo, "branch", "release/stable")
    git(repo, "branch", "feat")
    git(repo, "update-ref", "refs/remotes/origin/release/stable", "main")
    git(repo, "remote", "add", "origin", "https://example.com/a/b.git")
    git(repo, "remote", "set-head", "origin", "release/stable")
    branches = Git(str(repo)).branches()
    assert branches.mainlines.keys() == {"main", "release/stable", "origin/release/stable"}
    assert branches.topics.keys() == {"feat"}


def test_a_git_that_hangs_or_is_missing_is_named(world, monkeypatch):
    needs("git")
    with pytest.raises(UsageError, match="git init"):
        Git.at(str(world.project))
    fake_git(world, "import time; time.sleep(600)")
    monkeypatch.setattr(git_module, "DEADLINE_SECS", 0.2)
    with pytest.raises(GitError, match="took over"):
        Git.at(os.curdir)
    program_path(world.bin, "git").unlink()
    with pytest.raises(GitError, match="not on the PATH"):
        Git.at(os.curdir)


def test_a_complaint_is_redacted_before_it_is_cut(world):
    complaint = "fatal: " + "no " * 151 + "https://ann:" + "walrus" * 10 + "@example.com"
    fake_git(world, f"import sys; print({complaint!r}, file=sys.stderr); sys.exit(128)")
    with pytest.raises(GitError, match="fatal: no no") as raised:
        Git(os.curdir).run("rev-parse", "HEAD")
    assert "walrus" not in str(raised.value)


def test_text_is_cut_between_lines(world):
    repo = world.repo()
    commit(repo, {"notes": "first\nhttps://ann:walrus@example.com\n"})
    assert Git(str(repo)).text("cat-file", "blob", "HEAD:notes", limit=24) == "first\n"


@pytest.mark.parametrize("way", ["count", "parameters", "global"])
def test_a_folder_that_the_environment_calls_safe_is_read(world, monkeypatch, way):
    repo = world.repo()
    real_git = (world.bin / "git").resolve()
    as_a_stranger = "os.environ['GIT_TEST_ASSUME_DIFFERENT_OWNER'] = '1'"
    start = f"os.execv({str(real_git)!r}, ['git', *sys.argv[1:]])"
    fake_git(world, f"import os, sys\n{as_a_stranger}\n{start}")
    with pytest.raises(GitError, match=r"safe\.directory"):
        Git.at(str(repo))
    (world.root / "config").write_text(f"[safe]\ndirectory = {repo}\n")
    ways = {
        "count": {"COUNT": 1, "KEY_0": "safe.directory", "VALUE_0": repo},
        "parameters": {"PARAMETERS": f"'safe.directory'='{repo}'"},
        "global": {"GLOBAL": world.root / "config"},
    }
    for name, value in ways[way].items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", str(value))
    assert Git.at(str(repo)).branches().mainlines.keys() == {"main"}


def test_config_in_the_environment_leads_to_no_other_checkout(world, monkeypatch):
    repo = world.repo()
    other = world.repo("other")
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'core.worktree'='{other}' 'core.bare'='true'")
    assert Git.at(str(repo)).folder == str(repo)


def test_output_with_windows_paths_and_line_ends(world):
    answers = {"rev-parse": "C:/Work/app\r\n", "for-each-ref": "refs/heads/cart abc \r\n"}
    fake_git(world, f"import sys\nsys.stdout.buffer.write({answers!r}[sys.argv[8]].encode())")
    reader = Git.at(str(world.project))
    assert reader.folder == "C:\\Work\\app"
    assert reader.branches().topics == {"cart": "abc"}


def test_a_mac_without_developer_tools_is_told_so(world):
    fake_git(world, "raise SystemExit('xcode-select: note: No developer tools')")
    with pytest.raises(GitError, match="xcode-select --install"):
        Git.at(str(world.project))


def test_without_git_only_the_commands_that_need_it_stop(world):
    world.repo()
    program_path(world.bin, "git").unlink()
    assert world.culi("remember", "Use pnpm, never npm.").returncode == 0
    assert "pnpm" in world.start().context
    assert world.culi("tidy", env={"CULI_BACKEND": "offline"}).returncode == 0
    assert "git is not on the PATH" in world.culi("gen", "--facts").stderr
    assert "git is not on the PATH" in world.culi("patterns", "on").stderr
