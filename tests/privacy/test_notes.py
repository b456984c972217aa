"""Erasing reaches every kind of note that hooks keep."""

import re
import time
from pathlib import Path

import pytest

import culi_learn
from culi_learn.privacy import notes
from culi_learn.setup import removal
from culi_learn.system import private_folder
from culi_learn.system.home import NOTE_KINDS, Home, Note

WORDS = "Deploy only to the zanzibar cluster."


@pytest.fixture
def home():
    home = Home()
    home.create()
    return home


def leave(home, kinds):
    """A note of each kind, and a killed hook's draft of it."""
    files = [Path(home.note(kind, "x") + end) for kind in kinds for end in ("", ".0a1b.tmp")]
    for file in files:
        file.write_bytes(b"{}")
    return files


def test_purging_leaves_no_note(home):
    leave(home, NOTE_KINDS)
    spare = Path(private_folder.for_notes(home))
    spare.mkdir(0o700)
    (spare / "session-x.json").touch()
    Path(home.ignored_repositories + ".0a1b.tmp").touch()
    removal.erase(home)
    assert not Path(home.root).exists()
    assert not spare.exists()


def test_the_persons_own_files_among_the_notes_stay(home):
    leave(home, NOTE_KINDS)
    theirs = [Path(home.sessions, "2026"), Path(home.sessions, "monday.json")]
    theirs[0].mkdir()
    theirs[1].touch()
    notes.erase_older(home, time.time() + 60)
    assert sorted(Path(home.sessions).iterdir()) == theirs
    removal.erase(home)
    assert sorted(Path(home.sessions).iterdir()) == theirs


@pytest.mark.parametrize("command", ["forget", "ignore"])
def test_only_notes_that_are_known_to_hold_no_words_outlast_erasing(world, home, command):
    card = world.add(WORDS)
    wordless = leave(home, [Note.SESSION, Note.TEAM_MARKS])
    leave(home, set(NOTE_KINDS) - {Note.SESSION, Note.TEAM_MARKS})
    arguments = {"forget": [card, "--yes"], "ignore": [world.project]}
    assert world.culi(command, *arguments[command]).returncode == 0
    assert set(Path(home.sessions).iterdir()) == set(wordless)


def test_ignoring_erases_the_marks_of_that_projects_team(world, home):
    world.add(WORDS)
    ((project,),) = world.rows("SELECT id FROM projects")
    marks = Path(home.note(Note.TEAM_MARKS, project))
    marks.write_bytes(b"{}")
    world.culi("ignore", world.project)
    assert not marks.exists()


def test_a_kind_that_is_not_listed_gets_no_file(home):
    with pytest.raises(ValueError, match="never be erased"):
        home.note("other-{}.json", "x")


def test_no_module_names_a_note_by_itself():
    package = Path(culi_learn.__file__).parent
    way_in = re.compile(r"""(?i:home(\(\))?)\.(sessions\b|path\(\s*f?["']sessions)|["']sessions/""")
    users = set()
    for file in package.rglob("*.py"):
        source = file.read_text(encoding="utf-8").replace("hold_until_exit(home.sessions)", "")
        if way_in.search(source):
            users.add(file.relative_to(package).as_posix())
    assert users == {"privacy/notes.py"}
