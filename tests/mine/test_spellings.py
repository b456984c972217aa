"""One transcript under two spellings is one transcript.

A hard link in a second folder stands for the other spelling on a disk that ignores case.
"""

import os
import shutil

import pytest

from culi_learn.privacy import sightings
from culi_learn.queue import attempts, inbox, spool
from culi_learn.queue.inbox import Job
from culi_learn.queue.publish import publish_note
from culi_learn.store.database import open_database
from culi_learn.store.transcripts import Cursor
from culi_learn.system import paths
from culi_learn.system.home import Home


@pytest.fixture
def session(world, monkeypatch):
    session = world.session(folder=world.root / "Logs").corrected()
    if (world.root / "logs").exists():
        pytest.skip("this disk ignores case, so a real path has one spelling")
    monkeypatch.setattr(paths, "SYSTEM", paths.MACOS)
    return session


@pytest.fixture
def other(world, session):
    other = world.root / "logs" / session.path.name
    other.parent.mkdir()
    os.link(session.path, other)
    return other


def stored(world):
    sql = "SELECT path FROM transcripts UNION SELECT transcript FROM windows"
    return [path for (path,) in world.rows(sql)]


def test_a_cursor_from_before_goes_on_under_another_spelling(world, model, session, other):
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(paths, "SYSTEM", paths.LINUX)  # it compared as Linux does
        world.learn(session)
    world.learn(other)
    assert len(model.requests) == 1
    session.corrected("no, indent with tabs here")
    world.learn(other)
    assert len(model.requests) == 2
    assert stored(world) == [str(session.path)]


def test_two_jobs_are_one(world, session, other):
    inbox.add(Home(), Job(str(session.path)))
    inbox.add(Home(), Job(str(other)))
    assert world.learn(backend="offline").jobs == 1
    assert len(stored(world)) == 1
    assert not world.jobs()


def test_mining_again_finds_the_windows(world, model, session, other):
    world.learn(session)
    world.learn(other, from_start=True)
    assert len(model.requests) == 2


def test_the_sweep_passes_over_what_was_read(world, model, session, other):
    world.learn(session)
    seen = {"transcript": str(other), "session_id": "s", "started_in": str(world.project)}
    sightings.save(Home(), sightings.Sighting(seen))
    assert world.learn(automatic=True).jobs == 0


def test_disabling_erases_what_was_read(world, session, other):
    world.learn(session, backend="offline")
    publish_note(Home(), "disabled", {"transcript_path": str(other)})
    with open_database(Home()) as db:
        assert db.windows.with_words()
        spool.apply(Home(), db)
        assert not db.windows.with_words()


def test_retrying_frees_the_windows(world, session, other):
    world.learn(session, backend="offline")
    with open_database(Home()) as db:
        waiting = db.windows.count_pending()
        attempts.park(Home(), db, Job(str(other)))
        assert db.windows.count_pending() == 0
        attempts.retry(Home(), db)
        assert db.windows.count_pending() == waiting > 0


def test_a_folder_renamed_on_a_disk_that_tells_case_apart_is_still_read(world, session, other):
    world.learn(session, backend="offline")
    session.corrected("no, indent with tabs here")
    shutil.rmtree(session.path.parent)
    world.learn(other, backend="offline")
    assert b"indent with tabs" in world.stored_bytes()


def test_on_linux_they_are_two(world, session, other, monkeypatch):
    monkeypatch.setattr(paths, "SYSTEM", paths.LINUX)
    world.learn(session, other, backend="offline")
    assert len(stored(world)) == 2


@pytest.mark.parametrize("spelling", ["c:/users/zoë/É.JSONL", "\\\\?\\C:\\USERS\\Zoë\\é.jsonl"])
def test_a_windows_path_finds_its_cursor(spelling):
    with open_database(Home()) as db:
        db.transcripts.save_cursor(Cursor("C:\\Users\\Zoë\\é.jsonl"))
        assert db.transcripts.as_stored(spelling) == "C:\\Users\\Zoë\\é.jsonl"
