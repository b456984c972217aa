"""Consent, for sessions that are no files."""

import shutil

import pytest

from culi_learn.hosts.moment import Kind
from culi_learn.hosts.opencode import connection
from tests.support.answers import PNPM, answer, lesson

HERON = "no, never touch the heron"
EGRET = "no, never touch the egret"


@pytest.fixture
def type_in(fire):
    def type_in(session, words, **fields):
        fire(session, Kind.PROMPT, **{"prompt": words, "is_scripted": False} | fields)
        return session.user(words).ran("npm install dayjs")

    return type_in


def end(world, fire, session):
    fire(session, Kind.SESSION_END)
    world.learn(automatic=True)


@pytest.mark.parametrize(
    ("is_scripted", "statuses"), [(False, ["active"]), (None, ["candidate"]), (True, [])]
)
def test_the_hook_decides_whose_words_a_prompt_was(
    world, model, session, fire, type_in, is_scripted, statuses
):
    model.will(answer(lesson()))
    fire(session, Kind.START)
    for words in ("add a date picker", "no, we use pnpm here"):
        type_in(session, words, is_scripted=is_scripted)
    end(world, fire, session)
    assert [card["status"] for card in world.cards()] == statuses


def test_a_card_from_history_that_no_hook_saw_waits(world, model, session):
    model.will(answer(lesson()))
    world.learn(session.corrected())
    assert [card["status"] for card in world.cards()] == ["candidate"]


def test_another_session_in_the_database_is_not_read_unasked(
    world, model, version, session, fire, type_in
):
    version(world.project).corrected(HERON)
    fire(session, Kind.START)
    end(world, fire, type_in(type_in(session, "hello"), EGRET))
    assert "egret" in model.sent
    assert "heron" not in model.sent


def test_a_disabled_session_its_subagent_and_its_forks_copy_are_never_read(
    world, model, version, session, fire, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("CULI_DISABLE", "1")
        assert not fire(session, Kind.START)
    child = version(world.project, parent=session).user("test")
    child.failed("heron", "heron: command not found").ran("uv run heron")
    fork = session.corrected(HERON).agent("Ok.").fork().user(EGRET)
    world.learn(session.file)
    assert "egret" in model.sent
    assert "heron" not in model.sent
    assert b"heron" not in world.stored_bytes()
    assert fork.key in dict(world.rows("SELECT transcript, 1 FROM windows"))


def test_a_fork_waits_while_the_disabled_session_is_locked(
    world, model, session, fire, monkeypatch
):
    monkeypatch.setattr(connection, "_WAIT_SECS", 0)
    with monkeypatch.context() as patch:
        patch.setenv("CULI_DISABLE", "1")
        fire(session, Kind.START)
    fork = session.corrected(HERON).agent("Ok.").fork().user(EGRET)
    copy = shutil.copy(session.file, world.root / "opencode-copy.db")
    with session.running():
        session.sql("PRAGMA locking_mode = EXCLUSIVE")
        session.set("permission", None)
        world.learn(f"{copy}#{fork.id}")
        assert not model.requests
        world.learn(world.session().corrected("no, never touch the stork"))
        assert "stork" in model.sent
    world.learn()
    assert "egret" in model.sent
    assert "heron" not in model.sent


def test_a_session_from_an_ignored_folder_is_not_read_wherever_it_was_moved(world, model, session):
    world.culi("ignore", world.project)
    (world.root / "open").mkdir()
    world.learn(session.corrected(HERON).agent("Ok.").moved(world.root / "open").user(HERON + "s"))
    assert not model.requests
    assert b"heron" not in world.stored_bytes()


def test_a_resumed_sessions_history_is_read_only_when_asked_for(
    world, model, session, fire, type_in
):
    session.corrected(HERON).agent("Ok.")
    fire(session, Kind.START, start="resumed")
    end(world, fire, type_in(session, EGRET))
    assert "egret" in model.sent
    assert "heron" not in model.sent
    world.learn(session)
    assert "heron" in model.sent


def test_what_a_killed_session_wrote_out_of_sight_is_left_out(
    world, model, session, fire, type_in, travel
):
    fire(session, Kind.START)
    type_in(session, "hello")
    travel(days=1)
    written_at = session.user(HERON).agent("Ok.").now()
    travel(days=1)
    fire(session, Kind.START, start="resumed", written_at=written_at)
    end(world, fire, type_in(session, EGRET))
    assert "egret" in model.sent
    assert "heron" not in model.sent


def test_a_subagents_fix_is_read_with_its_session(world, model, version, session, fire, type_in):
    fire(session, Kind.START)
    child = version(world.project, parent=type_in(session, "test it")).user("test")
    child.failed("pytest", "pytest: command not found").ran("uv run pytest")
    end(world, fire, session)
    assert world.rows("SELECT transcript FROM windows WHERE kind = 'fix'") == [(child.key,)]


def test_what_was_forgotten_is_not_learned_again(world, model, session):
    model.will(answer(lesson(), repeat=-1))
    world.learn(session.corrected().agent("Ok."))
    assert world.culi("forget", world.cards()[0]["id"], "--yes").returncode == 0
    model.requests.clear()
    world.learn(from_start=True)
    assert "we use pnpm here" not in model.sent
    assert PNPM.encode() not in world.stored_bytes()


def test_nothing_is_kept_of_a_deleted_session_in_the_end(
    world, model, session, fire, type_in, travel
):
    fire(session, Kind.START)
    end(world, fire, type_in(type_in(session, "hello"), HERON))
    assert world.rows("SELECT 1 FROM windows WHERE body LIKE '%heron%'")
    session.sql(f"DELETE FROM {session.sessions}")
    for _ in range(25):
        travel(days=5)
        world.learn(automatic=True)
    assert not world.rows("SELECT 1 FROM windows")
    assert not world.rows("SELECT 1 FROM transcripts")
    assert not world.jobs("seen")
