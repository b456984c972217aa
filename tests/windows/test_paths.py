"""Paths on a real Windows disk, through the commands and the hook."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import culi_learn
from culi_learn.system.place import locate

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs the drives and case of Windows")

RULE = "Keep the generated client as it is."


class Machine:
    def __init__(self, root):
        self.project = root / "My Work" / "Café"
        self.home = root / "culi"
        git_dir = self.project / ".git"
        git_dir.mkdir(parents=True)
        (git_dir / "HEAD").write_bytes(b"ref: refs/heads/main\r\n")
        self.env = dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), str(root))
        self.env["CULI_HOME"] = str(self.home)
        self.env["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "C:\\Windows")
        self.env["PATH"] = os.pathsep.join([sys.base_prefix, sys.base_prefix + "\\Library\\bin"])
        self.env["PYTHONPATH"] = str(Path(culi_learn.__file__).parents[1])
        self.env["PYTHONUTF8"] = "1"

    def spellings(self):
        full = str(self.project)
        slashed = self.project.as_posix().lower()
        return [
            full.upper(),
            slashed,
            "\\\\?\\" + full,
            "/" + slashed.replace(":", ""),
            "/" + slashed,
        ]

    def run(self, module, *arguments, given=""):
        program = f"from culi_learn.{module}.main import main; main()"
        return subprocess.run(
            [sys.executable, "-c", program, *arguments],
            input=given,
            env=self.env,
            cwd=self.project,
            capture_output=True,
            encoding="utf-8",
        )

    def culi(self, *arguments):
        done = self.run("cli", *arguments, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def denies_writing(self, cwd, path):
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": cwd}
        payload |= {"tool_name": "Write", "tool_input": {"file_path": path, "content": "x"}}
        return '"deny"' in self.run("hook", given=json.dumps(payload)).stdout


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def test_every_spelling_is_the_same_repository(machine):
    place = locate(str(machine.project))
    assert place.branch == "main"
    for spelling in machine.spellings():
        found = locate(spelling + "/gone")
        assert os.path.samefile(found.root, machine.project)
        assert found.branch == "main"


def test_a_worktrees_files_have_forward_slashes_and_any_line_end(machine):
    worktree = machine.project.parent / "fix"
    git_dir = machine.project / ".git" / "worktrees" / "fix"
    worktree.mkdir()
    git_dir.mkdir(parents=True)
    (worktree / ".git").write_bytes(f"gitdir: {git_dir.as_posix()}\r\n".encode())
    (git_dir / "gitdir").write_bytes(f"{worktree.as_posix()}/.git\r\n".encode())
    (git_dir / "commondir").write_bytes(b"../..\r\n")
    (git_dir / "HEAD").write_bytes(b"ref: refs/heads/fix\r\n")
    (machine.project / ".git" / "config").write_bytes(b"[user]\r\n\tname = Ren\xe9\r\n")
    place = locate(str(worktree))
    assert place.branch == "fix"
    assert place.aliases_of("dir") == [str(machine.project), str(worktree)]


def test_a_guard_typed_with_backslashes_holds_in_every_spelling(machine):
    machine.culi("remember", RULE, "--when-path", f"{machine.project}\\Api\\*.ts")
    (card,) = machine.culi("cards")
    assert card["when"]["paths"] == ["Api/*.ts"]
    machine.culi("guard", card["id"], "--path", "Api\\Generated\\**")
    for spelling in machine.spellings():
        assert machine.denies_writing(spelling, spelling + "/api/generated/a.ts")
    assert not machine.denies_writing(str(machine.project), "Q:\\api\\generated\\a.ts")


def test_a_list_from_notepad_covers_the_project(machine):
    machine.home.mkdir()
    line = str(machine.project.parent).upper()
    (machine.home / "ignored.txt").write_bytes(f'"{line}"\r\n'.encode("utf-8-sig"))
    assert "is ignored" in machine.run("cli", "export", "--target", "claude").stderr
    machine.culi("ignore", "--undo", machine.project.parent.as_posix().lower())
    assert "WORK" not in (machine.home / "ignored.txt").read_text("utf-8")


def test_a_file_on_another_drive_is_imported(machine):
    others = {Path(sys.executable).anchor, Path(machine.env["SYSTEMROOT"]).anchor}
    others.discard(machine.project.anchor)
    if not others:
        pytest.skip("needs a second drive")
    file = machine.project / "rules.md"
    file.write_text(f"- {RULE}\n")
    machine.project = others.pop()
    machine.culi("import", str(file))
    assert [card["text"] for card in machine.culi("cards")] == [RULE]


def test_no_git_is_a_clear_message_and_the_repositorys_own_is_not_run(machine):
    (machine.project / "git.exe").write_bytes(b"")
    assert "git is not on the PATH" in machine.run("cli", "gen", "--facts").stderr
