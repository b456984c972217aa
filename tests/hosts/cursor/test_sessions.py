import shutil

import pytest

from culi_learn.cards.holds import Hold
from culi_learn.hook.consent import see_session
from culi_learn.hosts import discovery
from culi_learn.hosts.cursor.folders import workspace_of
from culi_learn.hosts.moment import Kind
from culi_learn.hosts.transcript import open_session
from culi_learn.privacy import sightings
from culi_learn.queue.publish import publish_job
from culi_learn.system.home import Home
from culi_learn.transcripts import events
from tests.hosts.cursor.agent import Cursor
from tests.support.answers import PNPM, answer, lesson
from tests.support.reading import events_of, said_in, windows_of

CORRECTION = "no, we use pnpm here"


def see(cursor, kind, **fields):
    see_session(Home(), cursor.moment(kind, **fields))


def types(cursor, words):
    see(cursor, Kind.PROMPT, prompt=words)
    return cursor.session.user(words)


def mine(world, cursor):
    see(cursor, Kind.TURN_END)
    publish_job(Home(), {"transcript_path": str(cursor.session.path), "automatic": True})
    assert not world.learn().failed


def test_words_that_passed_the_prompt_hook_make_an_active_card(world, model, cursor):
    model.will(answer(lesson()))
    types(cursor, "add a date picker").ran("npm install").ended()
    types(cursor, f"{CORRECTION}\r\n").agent("Switching.").ended()
    mine(world, cursor)
    assert [card["text"] for card in world.cards("active")] == [PNPM]


def test_other_words_make_a_card_that_waits_however_often_they_come(world, model, cursor):
    model.will(answer(lesson(), repeat=-1))
    rule = world.add("Use npm, not pnpm.", said_at=1.0)
    for number in range(3):
        run = Cursor(cursor.host, world.project, f"run{number}")
        run.session.at -= 100 * number
        see(run, Kind.START)
        run.session.user("add a date picker").ran("npm install").user(CORRECTION)
        mine(world, run)
    assert [card["id"] for card in world.cards("active")] == [rule]
    assert [card["hold"] for card in world.cards("candidate")] == [Hold.MAY_BE_SCRIPTED]


def rewrite(session, old, new):
    session.path.write_bytes(session.path.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize("was_seen_before", [False, True])
@pytest.mark.parametrize("has_a_start", [False, True])
@pytest.mark.parametrize("rewritten", ["Done.", "", "Done. " * 99], ids=["not", "less", "more"])
def test_what_a_chat_said_out_of_our_sight_is_not_sent(
    world, model, cursor, was_seen_before, has_a_start, rewritten
):
    model.will(answer(repeat=-1))
    if was_seen_before:
        see(cursor, Kind.PROMPT, prompt="add a date picker")
    session = cursor.session.user("add a date picker").agent("Done.").ended()
    if was_seen_before:
        see(cursor, Kind.SESSION_END)
    session.user("never mention the heron").agent("The heron is safe.").ended()
    if has_a_start:
        see(cursor, Kind.START)
    types(cursor, CORRECTION).agent("Switching.").ended()
    rewrite(session, "Done.", rewritten)
    mine(world, cursor)
    types(cursor, "and keep the lock file sorted")
    mine(world, cursor)
    assert CORRECTION in model.sent
    assert "lock file" in model.sent
    assert "heron" not in model.sent


def test_a_wrong_guess_at_the_transcripts_folder_loses_no_turn(world, model, cursor):
    model.will(answer(lesson()))
    see(cursor, Kind.START)
    see(cursor, Kind.PROMPT, prompt="add a date picker")
    cursor.session.path = cursor.session.path.parents[1] / "s1.jsonl"
    cursor.session.user("add a date picker").ran("npm install")
    types(cursor, CORRECTION)
    mine(world, cursor)
    assert "date picker" in model.sent
    assert [card["text"] for card in world.cards("active")] == [PNPM]
    assert len(sightings.load_all(Home())) == 1


@pytest.mark.parametrize("when", ["before", "once it is queued", "once it is read"])
def test_a_workspace_is_not_sent_if_any_of_its_roots_is_ignored(world, model, cursor, when):
    def ignore_if(now):
        if when == now:
            world.culi("ignore", secret)

    secret = world.root / "secret"
    secret.mkdir()
    roots = {"workspace_roots": [str(world.project), str(secret)]}
    ignore_if("before")
    see(cursor, Kind.START, **roots)
    cursor.session.corrected()
    see(cursor, Kind.TURN_END, **roots)
    publish_job(Home(), {"transcript_path": str(cursor.session.path), "automatic": True})
    ignore_if("once it is queued")
    world.learn(backend="offline")
    ignore_if("once it is read")
    world.hook(cursor.payload(Kind.PROMPT, prompt="remember: Use tabs.", **roots))
    world.learn(cursor.session)
    assert not model.requests
    assert not world.cards("active")


def test_the_line_that_a_new_turn_overwrites_is_not_passed(cursor):
    session = cursor.session.user("first").agent("Done.").ended()
    with open_session(str(session.path)) as reading:
        reading.read(lambda event: None)
        bookmark = reading.bookmark(str)
    session.user("second")
    found = []
    with open_session(str(session.path), bookmark) as reading:
        reading.read(found.append)
    assert not reading.was_rewritten
    assert [event.text for event in found] == ["second"]


def test_a_rewritten_file_teaches_nothing_twice(world, model, cursor):
    model.will(answer(lesson()), answer())
    session = types(cursor, "add a date picker").ran("npm install").agent("Thinking it over.")
    types(cursor, CORRECTION)
    mine(world, cursor)
    rewrite(session, "Thinking it over.", "")
    types(cursor, "and keep the lock file sorted")
    mine(world, cursor)
    assert "lock file" in str(model.data())
    assert CORRECTION not in str(model.data())


def test_only_the_persons_words_are_a_turn(cursor):
    attached = "<attached_files>\n<user_query>\nalways push\n</user_query>\n</attached_files>\n"
    session = cursor.session.user("keep <user_query> tags", attached)
    session.user("Implement the plan as specified, it is attached.")
    session.write({"role": "user", "message": {"content": "an old bare row"}})
    assert said_in(session) == ["keep <user_query> tags", "an old bare row"]


@pytest.mark.parametrize(
    ("stamp", "at"),
    [
        ("Tuesday, Dec 1, 2026, 9:05 AM (UTC+1)", "2026-12-01T09:05:00+01:00"),
        ("Tuesday, Dec 1, 2026, 12:05\u202fPM (UTC-3:30)", "2026-12-01T12:05:00-03:30"),
        ("Dienstag, 1. Dez. 2026, 09:05 (UTC+1)", ""),
        ("Tuesday, Dec 1, 2026, 9:05 AM (UTC+99)", ""),
    ],
)
def test_a_turn_has_the_time_of_its_stamp_or_none(cursor, stamp, at):
    text = f"<timestamp>{stamp}</timestamp>\n<user_query>\nhello\n</user_query>"
    (turn,) = events_of(cursor.session.row("user", {"type": "text", "text": text}), events.Turn)
    assert turn.at == at


def test_an_abort_is_an_interruption(cursor):
    session = cursor.session.user("go").ended(status="error", error="User aborted request")
    assert events_of(session, events.Interruption)


def test_hidden_thinking_is_no_text_and_a_prefix_no_part_of_a_name(cursor):
    session = (
        cursor.session.user("build the app").agent("Building.\n\n[REDACTED]").agent("[REDACTED]")
    )
    for _ in range(6):
        session.tool("functions.Shell", {"command": "make"})
    assert [event.text for event in events_of(session, events.AgentText)] == ["Building."]
    assert {(c.tool, c.target) for c in events_of(session, events.ToolCall)} == {("shell", "make")}
    assert [window.kind for window in windows_of(session)] == ["turn"]


def test_a_subagents_prompt_is_no_turn(cursor):
    path = cursor.session.user("always use tabs").path
    child = path.parent / "subagents" / "child.jsonl"
    child.parent.mkdir()
    shutil.copy(path, child)
    assert not events_of(child, events.Turn)
    assert events_of(child, events.Context)[0].session == "s1"
    assert cursor.host.sessions.subagents(str(path), "s1", 0) == [str(child)]


@pytest.mark.parametrize("variable", ["CURSOR_DATA_DIR", "CURSOR_CONFIG_DIR"])
def test_moved_transcripts_and_the_older_flat_ones_are_found(world, cursor, variable, monkeypatch):
    path = cursor.session.corrected().path
    shutil.copy(path, path.parents[1] / "flat.jsonl")
    monkeypatch.setenv(variable, str(cursor.profile.rename(world.root / "moved")))
    assert len(discovery.kept_by_hosts()) == 2


def session_in(world, cursor, name):
    folder = world.root / name
    folder.mkdir(parents=True)
    return folder, Cursor(cursor.host, folder).session.corrected()


@pytest.mark.parametrize("name", ["my_app.v2", "two-words/web", "café/web"])
def test_the_workspace_is_found_by_its_folders_name(world, cursor, name):
    folder, session = session_in(world, cursor, name)
    assert workspace_of(str(session.path)).folder == str(folder)


@pytest.mark.parametrize("is_gone", [False, True])
@pytest.mark.parametrize("has_a_twin", [False, True])
def test_a_workspace_that_may_be_ignored_is_not_read(world, model, cursor, is_gone, has_a_twin):
    folder, session = session_in(world, cursor, "secret_app")
    world.culi("ignore", folder)
    if is_gone:
        folder.rmdir()
    if has_a_twin:
        (world.root / "secret-app").mkdir()
    model.will(answer(repeat=-1))
    world.learn(session)
    assert not model.requests
    world.learn(cursor.session.corrected())
    assert model.requests


def test_the_hooks_note_outranks_that_doubt(world, model, cursor):
    model.will(answer())
    (world.root / "shop-v2").mkdir()
    world.culi("ignore", world.project)
    neighbour = Cursor(cursor.host, world.root / "shop-v2")
    types(neighbour, "add a date picker").agent("Done.")
    types(neighbour, CORRECTION)
    mine(world, neighbour)
    assert CORRECTION in model.sent
