"""What is read from the rows of either version."""

import time

import pytest

from culi_learn.hosts import discovery
from culi_learn.hosts.opencode import tables
from culi_learn.hosts.opencode.sessions import SESSIONS
from culi_learn.store.check import Check
from culi_learn.transcripts import events
from culi_learn.transcripts.source import START
from tests.hosts.opencode.session import Session1, Session2, imported
from tests.support.reading import events_of, said_in, windows_of


def read_on(session, bookmark=START):
    found = []
    with SESSIONS.open(session.key, bookmark) as reading:
        reading.read(found.append)
        return found, reading.bookmark(str)


def texts(found, kind=events.Turn):
    return [event.text for event in found if isinstance(event, kind)]


def test_a_correction_has_its_place_its_time_and_what_it_answers(world, session):
    _, window = windows_of(session.corrected())
    assert window.said == "no, we use pnpm here"
    assert window.recent == (("ran", "npm install dayjs"),)
    assert window.session == session.id
    assert abs(window.at - time.time()) < 60
    assert events_of(session)[0] == events.Context(session.id, str(world.project))


def test_no_row_shows_a_prompt_to_be_typed(session):
    assert {turn.via for turn in events_of(session.corrected(), events.Turn)} == {"unsure"}


def test_machine_text_is_no_turn(session):
    editor = {"type": "text", "text": "The user opened app.py", "synthetic": True}
    session.user("fix this", before=[editor]).agent("Done.").synthetic("Go on.").agent("Yes.")
    session.user("Create or update `AGENTS.md` for this repository.\n\nNever guess.").agent("Ok.")
    assert said_in(session) == ["fix this"]


def test_a_compactions_summary_is_nobodys_words(session):
    found = events_of(session.user("fix this").agent("Done.").compacted("Never use npm."))
    assert texts(found) == ["fix this"]
    assert texts(found, events.AgentText) == ["Done."]
    assert len(events_of(session, events.Compaction)) == 1


def test_a_prompt_that_is_replayed_after_an_overflow_is_one_turn(world):
    session = Session1(world.project).user("no, use pnpm").compacted("So far.", overflow=True)
    assert texts(events_of(session.user("no, use pnpm"))) == ["no, use pnpm"]


def test_messages_come_in_their_order_whatever_their_ids(session, monkeypatch):
    monkeypatch.setattr(tables, "_PAGE_ROWS", 3)
    with session.running():
        for number in range(10):
            session.user(f"turn {number}").agent("Done.")
    assert session.prompts != sorted(session.prompts)
    assert texts(events_of(session)) == [f"turn {number}" for number in range(10)]


def test_a_reading_stops_at_a_position(session):
    session.user("first").agent("Done.").user("second")
    found = []
    with SESSIONS.open(session.key) as reading:
        reading.read(found.append, 2)
        assert texts(found) == ["first"]
        reading.read(found.append)
        assert reading.position == SESSIONS.stamp(session.key).size
    assert texts(found) == ["first", "second"]


def test_a_reply_is_read_once_it_is_finished_and_before_a_prompt_that_waited(session):
    early = []

    def type_ahead():
        session.user("and the tests")
        early.extend(read_on(session))

    session.user("fix this").agent("Fixed it.", meanwhile=type_ahead)
    found, bookmark = early
    assert texts(found, (events.Turn, events.AgentText)) == ["fix this"]
    found, _ = read_on(session, bookmark)
    assert texts(found, (events.Turn, events.AgentText)) == ["Fixed it.", "and the tests"]


def test_a_reply_that_a_killed_client_left_does_not_end_the_session(session):
    session.user("fix this").tool(session.shell, {"command": "make"}, is_finished=False)
    session.user("no, use just").agent("Done.")
    assert said_in(session) == ["fix this", "no, use just"]
    assert not events_of(session, events.ToolCall)


def test_a_turn_that_is_undone_is_withdrawn_and_its_successor_read(session):
    _, bookmark = read_on(session.user("first").agent("Done.").user("no, use yarn").agent("Ok."))
    undone = events.Withdrawal(session.prompts[-1])
    staged, _ = read_on(session.undo(), bookmark)
    assert undone in staged
    assert texts(staged) == ["first"]
    deleted, _ = read_on(session.user("no, use pnpm").agent("Ok."), bookmark)
    assert [event for event in deleted if isinstance(event, events.Withdrawal)] == [undone]
    assert texts(deleted) == ["first", "no, use pnpm"]


def test_what_was_undone_is_not_sent_to_the_model(world, model, session):
    world.learn(session.corrected("no, never use the heron").agent("Ok."), backend="offline")
    world.learn(session.undo().user("no, never use the egret").agent("Ok."))
    assert "egret" in model.sent
    assert "heron" not in model.sent


def test_an_imported_session_is_one_session_and_is_learned_from_once(world, model):
    old = Session1(world.project).user("add a picker").agent("With npm.").user("no, the heron")
    world.learn(old.agent("Ok."))
    new = imported(old)
    assert discovery.kept_by_hosts() == [old.key]
    model.requests.clear()
    world.learn(new.user("no, the egret").agent("Ok."))
    assert "egret" in model.sent
    assert "heron" not in model.sent
    assert said_in(new) == ["add a picker", "no, the heron", "no, the egret"]


def test_the_version_that_went_on_last_is_read_and_withdraws_nothing(world):
    old = Session1(world.project).user("first").agent("Ok.")
    new = imported(old).user("in the second").agent("Ok.")
    _, bookmark = read_on(new)
    found, _ = read_on(old.user("in the first").agent("Ok."), bookmark)
    assert texts(found) == ["first", "in the first"]
    assert not [event for event in found if isinstance(event, events.Withdrawal)]


def test_what_a_fork_copied_is_learned_from_once(world, model, session):
    world.learn(session.corrected("no, never use the heron").agent("Ok."))
    model.requests.clear()
    world.learn(session.fork().user("no, never use the egret").agent("Ok."))
    assert "egret" in model.sent
    assert "heron" not in model.sent


def test_a_subagent_has_no_turns_and_belongs_to_the_top_session(world, version, session):
    child = version(world.project, parent=session).user("never count herons").agent("Ok.")
    grandchild = version(world.project, parent=child).user("count").failed("make", "no rule")
    assert not said_in(child)
    assert events_of(grandchild)[0].session == session.id
    assert len(events_of(grandchild, events.ToolCall)) == 1
    assert set(discovery.subagents_of(session.key, session.id, 0)) == {child.key, grandchild.key}
    assert not discovery.subagents_of(session.key, session.id, time.time() + 60)


def test_the_quoted_argument_of_run_and_its_rejections_are_no_persons(session):
    session.user('"never say \\"npm\\" here"').rejected_by_run("rm -r build")
    assert not events_of(session, (events.Turn, events.Rejection, events.ToolCall))
    session.user('"pnpm" is the tool, not "npm"').rejected("rm -r build")
    assert said_in(session) == ['"pnpm" is the tool, not "npm"']
    assert events_of(session, events.Rejection) == [events.Rejection("rm -r build")]


def test_only_the_first_prompt_of_a_session_that_run_began_is_surely_a_scripts(world):
    session = Session1(world.project).by_run().user("never use npm").rejected_by_run("rm x")
    session.user("no, use pnpm")
    assert said_in(session) == ["no, use pnpm"]
    assert not events_of(session, events.Rejection)


def test_the_words_of_a_rejection_are_a_turn(session):
    _, window = windows_of(session.user("clean up").rejected("rm x", "no, use git rm"))
    assert window.said == "no, use git rm"
    assert window.cue == "rejection"
    assert window.may_be_scripted == (session.generation == 2)  # a plugin's rule looks the same


def test_an_interrupted_command_has_no_outcome(session):
    session.user("test it").interrupted("make test").user("not all of them please")
    assert windows_of(session)[-1].cue == "interruption"
    assert not events_of(session, events.ToolCall)
    assert events_of(session, events.Attempt)[0].has_started


def test_a_command_fails_by_its_exit_code_and_another_tool_by_its_status(session):
    session.ran("make", "error: none").ran("make lint", "no rule", code=2)
    session.tool("read", {session.path_key: "a.txt"}, error="File not found: a.txt")
    calls = events_of(session, events.ToolCall)
    assert [(call.tool, call.target, call.failed) for call in calls] == [
        ("shell", "make", False),
        ("shell", "make lint", True),
        ("read", "a.txt", True),
    ]


def test_a_failure_and_what_worked_make_a_fix(session):
    session.user("test it").failed("pytest", "pytest: command not found").ran("uv run pytest")
    assert windows_of(session)[-1].worked == "uv run pytest"


def test_our_own_cards_and_guards_are_no_outcome(session):
    session.failed("make", "no rule\n\n<culi-cards>\n- Use just.\n</culi-cards>")
    denial = "Use pnpm. (The user's guard c1 stops `npm`.)"
    session.tool(session.shell, {"command": "npm i"}, error=denial)
    assert [call.output for call in events_of(session, events.ToolCall)] == ["no rule"]


def test_a_command_that_goes_on_in_the_background_has_no_outcome(world):
    session = Session2(world.project).tool("shell", {"command": "serve"}, "", {"status": "running"})
    assert not events_of(session, events.ToolCall)
    assert events_of(session, events.Attempt)[0].has_started


def test_edits_give_their_paths_and_texts(session):
    patch = "*** Begin Patch\n*** Add File: c.py\n+three\n*** End Patch"
    written = {session.path_key: "b.py", "content": "two"}
    session.edited("a.py").tool("write", written, "Created file successfully: b.py")
    session.tool("apply_patch", {"patchText": patch})
    edits = [call.edits[0] for call in events_of(session, events.ToolCall)]
    assert [(edit.path, edit.new_text, edit.is_new_file) for edit in edits] == [
        ("a.py", "b", False),
        ("b.py", "two", True),
        ("c.py", "three", True),
    ]


@pytest.mark.parametrize(("answer", "said"), [("Yarn", []), ("always pnpm", ["always pnpm"])])
def test_an_answer_is_a_turn_only_in_the_persons_own_words(session, answer, said):
    asked = {"questions": [{"question": "Which?", "options": [{"label": "Yarn"}]}]}
    assert said_in(session.tool("question", asked, "Answered.", {"answers": [[answer]]})) == said


def test_an_audit_finds_the_commands_and_the_edits_that_broke_a_card(world, session):
    world.add("Use pnpm.", drafted_check=Check(pattern=["npm"]))
    world.add("Leave generated/ alone.", drafted_check=Check(path=["generated/**"]))
    session.user("go").ran("npm install dayjs").ran("pnpm test").edited("generated/api.py")
    cards = world.json("audit")["cards"]
    excerpts = [breach["excerpt"] for card in cards for breach in card["breaches"]]
    assert sorted(excerpts) == ["edited generated/api.py", "npm install dayjs"]


def test_tokens_include_the_cache_and_the_reasoning(session):
    (usage,) = events_of(session.agent("Done."), events.TokenUsage)
    assert (usage.input_tokens, usage.output_tokens) == (100, 7)


def test_a_session_that_was_moved_began_where_it_began(world, session):
    session.user("first").agent("Ok.").moved(world.root).user("second").agent("Ok.")
    folders = [context.cwd for context in events_of(session, events.Context)]
    assert folders == [str(world.project), str(world.root)]


def test_a_time_is_exact_to_the_millisecond(world, version):
    session = version(world.project, at=1_798_200_000.5).user("first")
    assert events_of(session, events.Turn)[0].at.startswith("2026-12-25T12:00:00.50")
