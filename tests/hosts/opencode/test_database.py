"""Finding the databases, and reading them whatever state they are in."""

import os
import sqlite3
from contextlib import closing

import pytest

from culi_learn.hosts import discovery
from culi_learn.hosts.moment import Kind
from culi_learn.hosts.opencode import connection
from culi_learn.hosts.opencode.sessions import SESSIONS
from culi_learn.transcripts.source import Busy
from tests.hosts.opencode.session import Session1, Session2
from tests.support.reading import said_in


def test_every_channels_database_and_a_renamed_one_are_found(world, session, monkeypatch):
    preview = Session1(world.project, file=session.file.with_name("opencode-dev.db"))
    renamed = Session2(world.project, file=world.root / "elsewhere" / "mine.sqlite")
    monkeypatch.setenv("OPENCODE_DB", str(renamed.file))
    Session1(world.project)  # it has no message
    keys = {each.user("hello").key for each in (session, preview, renamed)}
    assert set(discovery.kept_by_hosts()) == keys
    assert discovery.expand([renamed.file]) == [renamed.key]


def test_a_reading_changes_and_leaves_nothing(session):
    before = session.corrected().file.read_bytes()
    assert said_in(session)
    assert discovery.kept_by_hosts()
    assert os.listdir(session.file.parent) == ["opencode.db"]
    assert session.file.read_bytes() == before


def test_in_mid_reading_the_client_can_write_and_empty_its_log(session):
    checkpoints = []

    def write(_event):
        session.sql("PRAGMA busy_timeout = 0")
        session.set("permission", None)
        checkpoints.extend(session.sql("PRAGMA wal_checkpoint(TRUNCATE)"))

    with session.running(), SESSIONS.open(session.corrected().key) as reading:
        reading.read(write)
    assert checkpoints
    assert set(checkpoints) == {(0, 0, 0)}


def test_a_reading_without_locks_is_void_once_a_client_has_written(session):
    with pytest.raises(Busy), SESSIONS.open(session.corrected().key) as reading:
        reading.read(lambda _event: session.agent("x" * 20_000))


def test_a_locked_database_costs_its_job_no_attempt(world, model, session, fire, monkeypatch):
    monkeypatch.setattr(connection, "_WAIT_SECS", 0)
    fire(session, Kind.START)
    fire(session.corrected(), Kind.SESSION_END)
    with session.running():
        session.sql("PRAGMA locking_mode = EXCLUSIVE")
        session.set("permission", None)
        for _ in range(4):
            assert world.learn(automatic=True).failed == 0
        assert len(world.jobs()) == 1
    world.learn(automatic=True)
    assert "we use pnpm here" in model.sent


def spoil(file, how):
    if how == "cut":
        file.write_bytes(file.read_bytes()[:5000])
    elif how == "no database":
        file.write_bytes(b"no database at all " * 100)
    else:
        file.unlink()
        with closing(sqlite3.connect(file)) as db:
            db.execute("CREATE TABLE session_v3 (id)")


@pytest.mark.parametrize("how", ["cut", "no database", "unknown tables"])
def test_an_unreadable_database_stops_no_scan_and_loses_no_job(world, model, fire, how):
    session = Session1(world.project)
    fire(session, Kind.START)
    fire(session.corrected(), Kind.SESSION_END)
    whole = session.file.read_bytes()
    spoil(session.file, how)
    world.session(folder=world.user_home / ".claude" / "projects" / "shop").corrected("hi there")
    report = world.json("scan")
    assert report["hosts"] == {"claude": 1}
    assert "OpenCode" in report["unreadable"][0]["cause"]
    assert world.learn(automatic=True).parked == 1
    session.file.write_bytes(whole)
    world.culi("retry")
    world.learn(automatic=True)
    assert "we use pnpm here" in model.sent


def test_a_record_past_the_limit_is_skipped_with_a_note(session, monkeypatch):
    monkeypatch.setattr(connection, "MAX_RECORD_BYTES", 10_000)
    session.user("first").agent("x" * 20_000).agent("Ok.").user("no, use pnpm")
    with SESSIONS.open(session.key) as reading:
        reading.read(lambda _event: None)
    assert reading.notes == ["skipped 1 record (over 64 MB or two million values)"]
    assert said_in(session) == ["first", "no, use pnpm"]


def test_a_deleted_session_is_gone(session):
    session.sql(f"DELETE FROM {session.sessions}")
    with pytest.raises(FileNotFoundError):
        SESSIONS.stamp(session.key)


def test_another_sessions_rows_leave_a_stamp_as_it_is(world, version, session):
    before = SESSIONS.stamp(session.user("first").key)
    version(world.project).user("second")
    assert SESSIONS.stamp(session.key) == before
    assert SESSIONS.stamp(session.undo().key) != before


def test_a_file_with_such_a_name_is_not_taken_for_rows():
    assert not SESSIONS.owns("/logs/c#ses_1.jsonl")
    assert not SESSIONS.owns("/logs/a#ses_1/b")
