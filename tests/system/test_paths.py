"""Each system's rules for comparing paths, passed in."""

import hashlib

import pytest

from culi_learn.hosts.claude.folders import slug_of
from culi_learn.hosts.gemini.folders import project_root
from culi_learn.system import paths
from culi_learn.system.globs import matches_path
from culi_learn.system.named_paths import from_uri, names_folder, paths_in
from culi_learn.system.paths import LINUX, MACOS, WINDOWS
from culi_learn.system.place import locate, remote_aliases
from tests.support.systems import with_posix_paths


@pytest.fixture
def use(monkeypatch):
    return lambda system: monkeypatch.setattr(paths, "SYSTEM", system)


@pytest.mark.parametrize(
    ("system", "path", "folder", "rest"),
    [
        (LINUX, "/work/Src/a.py", "/work", "Src/a.py"),
        (LINUX, "/work/a\\b", "/work/", "a\\b"),
        (LINUX, "/work", "/", "work"),
        (LINUX, "/work", "/work", ""),
        (LINUX, "/Work/a", "/work", None),
        (LINUX, "/cafe\u0301/a", "/caf\u00e9", None),
        (LINUX, "/private/tmp/a", "/tmp", None),
        (LINUX, "/c/work/a", "C:\\work", None),
        (LINUX, "c:/Work/Src/a.py", "C:\\work", "Src/a.py"),
        (MACOS, "/Users/jo/work/Src", "/users/jo/Work", "Src"),
        (MACOS, "/cafe\u0301/A", "/CAF\u00c9", "A"),
        (MACOS, "/tmp/a/B", "/private/tmp/a", "B"),
        (MACOS, "/private/var/a/B", "/var/a", "B"),
        (MACOS, "/private/tmp/a", "/private", "tmp/a"),
        (MACOS, "/System/Volumes/Data/Users/jo/A", "/Users/jo", "A"),
        (MACOS, "/tmpfiles/a", "/private", None),
        (WINDOWS, "c:/Work/Src/a.py", "C:\\work\\", "Src/a.py"),
        (WINDOWS, "\\\\?\\C:\\Work\\A", "c:/work", "A"),
        (WINDOWS, "/c/work/A", "C:\\work", "A"),
        (WINDOWS, "/c:/work/A", "C:\\work", "A"),
        (WINDOWS, "/cygdrive/c/work/A", "C:\\work", "A"),
        (WINDOWS, "C:\\Work\\A", "C:\\", "Work/A"),
        (WINDOWS, "\\\\?\\UNC\\Files\\Team\\A", "//files/team", "A"),
        (WINDOWS, "\\\\files\\team2\\A", "\\\\files\\team", None),
        (WINDOWS, "D:\\work\\a", "C:\\work", None),
        (WINDOWS, "C:\\work-fix\\a", "C:\\work", None),
        (WINDOWS, "C:\\work\\..\\a", "C:\\work", None),
    ],
)
def test_the_way_down_from_a_folder(use, system, path, folder, rest):
    use(system)
    assert paths.inside(path, folder) == rest
    assert paths.is_within(path, folder) == (rest is not None)


@pytest.mark.parametrize(
    ("system", "text", "folder", "is_named"),
    [
        (LINUX, "cat /Work/a", "/work", False),
        (LINUX, "type C:\\Work\\a", "/mnt/c/work", True),
        (MACOS, "cat /TMP/cafe\u0301/a", "/private/tmp/caf\u00e9", True),
        (WINDOWS, 'open("c:\\\\WORK\\\\a")', "C:\\work", True),
        (WINDOWS, "cat /c/work/a", "C:\\work", True),
        (WINDOWS, "dir //Files/Team", "\\\\files\\team", True),
        (WINDOWS, "type D:\\work\\a", "C:\\work", False),
        (WINDOWS, "type C:\\work-fix\\a", "C:\\work", False),
    ],
)
def test_a_command_names_a_folder_in_any_spelling(use, system, text, folder, is_named):
    use(system)
    assert names_folder(text, folder) == is_named


def test_the_full_paths_in_a_line():
    line = r"cp C:\a\b d:/e \\files\team\x /f/g src\h https://example.com/i"
    assert paths_in(line) == [r"C:\a\b", "d:/e", r"\\files\team\x", "/f/g"]


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///home/jo/my%20app", "/home/jo/my app"),
        ("file:///c%3A/My%20App", "C:\\My App"),
        ("file://files/team/app", "\\\\files\\team\\app"),
        ("/home/jo/100%25", "/home/jo/100%25"),
    ],
)
def test_the_path_of_a_uri(use, uri, path):
    use(LINUX)
    assert from_uri(uri) == path


@pytest.mark.parametrize("system", [LINUX, MACOS, WINDOWS])
def test_a_glob_follows_the_systems_case_and_takes_backslashes(use, system):
    use(system)
    assert matches_path("src\\**\\*.ts", "src/api/a.ts")
    assert matches_path("Src/*.TS", "src/a.ts") == (system != LINUX)


@with_posix_paths
def test_a_drive_is_a_local_remote_only_on_windows(use):
    use(LINUX)
    assert remote_aliases(["c:/srv/app.git"]) == ["remote:c/srv/app"]  # a short name for SSH
    use(WINDOWS)
    assert remote_aliases(["c:/srv/app.git"]) == ["clone:c:\\srv\\app.git"]
    assert remote_aliases(["file:///C:/srv/app.git"]) == ["clone:C:\\srv\\app.git"]


def test_a_worktree_that_windows_made_is_known_by_its_git_folder(world):
    (world.project / ".git").write_bytes(b"gitdir: C:/Work/app/.git/worktrees/fix\r\n")
    place = locate(str(world.project))
    assert place.root == str(world.project)
    assert place.aliases_of("git") == ["C:\\Work\\app\\.git\\worktrees\\fix"]
    assert place.branch == ""


@pytest.mark.parametrize(
    ("root", "slug"),
    [
        ("C:\\Users\\Jo\\my_app", "C--Users-Jo-my-app"),
        ("\\\\?\\C:\\app", "C--app"),
        ("/Users/jo/cafe\u0301", "-Users-jo-caf-"),
        ("/a\U0001f600b", "-a--b"),
        (
            f"/tmp/slugwwz_29fk/{'x' * 120}/{'y' * 100}",
            f"-tmp-slugwwz-29fk-{'x' * 120}-{'y' * 61}-h5qgsj",
        ),
        (f"/tmp/slugwwz_29fk/é\U0001f600{'z' * 200}", f"-tmp-slugwwz-29fk----{'z' * 179}-c4eulc"),
    ],
)
def test_the_folder_that_claude_code_names_after_a_project(use, root, slug):
    """The two hashes are the real client's."""
    use(LINUX)
    assert slug_of(root) == slug


def test_geminis_hash_is_found_from_its_note_in_lower_case(world):
    (world.root / "app").mkdir()
    (world.root / "app" / ".project_root").write_text("c:\\work\\app")
    hashed = world.root / hashlib.sha256(b"C:\\work\\app").hexdigest()
    assert project_root(hashed / "chats" / "session-1.json") == "c:\\work\\app"
