import pytest

from culi_learn.hosts import discovery
from culi_learn.system.edit import Edit
from culi_learn.system.shell import Grammar
from culi_learn.transcripts import events
from tests.hosts.copilot.session import AT_A_TERMINAL, NOBODY_THERE, CopilotSession
from tests.support.reading import events_of, said_in, windows_in_pieces, windows_of


@pytest.fixture
def begin(world, host):
    def begin(**options):
        return CopilotSession.in_profile(host.config_folder, world.project, **options)

    return begin


def turns_in(session):
    return [(turn.text, turn.via) for turn in events_of(session, events.Turn)]


def stored_words(world):
    rows = world.rows("SELECT json_extract(body, '$.said') FROM windows WHERE body != ''")
    return [said for (said,) in rows]


def test_only_what_was_typed_is_a_turn(begin):
    session = begin().user("add a date picker").user("and be quick", delivery="steering")
    session.user("[Scheduled prompt #1]\nalways deploy", source="schedule-1")
    session.user("keep going", isAutopilotContinuation=True)
    session.event("hook.start", hookType="userPromptSubmitted", input={"prompt": "and be quick"})
    session.event("system.notification", content="A shell has ended.")
    session.user("/release keep it small").user("/release").user("/srv/app is the wrong folder")
    assert turns_in(session) == [
        ("add a date picker", "typed"),
        ("and be quick", "typed"),
        ("keep it small", "command"),
        ("/srv/app is the wrong folder", "typed"),
    ]


def test_a_subagent_gives_its_calls_and_its_tokens_but_no_words(begin):
    session = begin().resumed().event("user.message", content="count the herons")
    session.event("user.message", "a1", content="never use npm")
    session.event("system.message", "a1", content=NOBODY_THERE)
    session.event("system.message", content=AT_A_TERMINAL)
    session.event("assistant.message", "a1", content="There are two.").ran("ls", agent="a1")
    session.event("session.usage_record", "a1", usage={"apiCallId": "m", "inputTokens": 7})
    session.event("abort", "a1", reason="user_initiated")
    session.event("subagent.completed", "a1", totalToolCalls=1, totalTokens=9, durationMs=50)
    assert turns_in(session) == [("count the herons", "typed")]
    assert not events_of(session, events.AgentText | events.Interruption)
    assert [call.target for call in events_of(session, events.ToolCall)] == ["ls"]
    assert events_of(session, events.TokenUsage) == [events.TokenUsage("m", 7, 0)]
    assert events_of(session, events.SubagentSummary) == [events.SubagentSummary(1, 9, 50)]


def test_a_scripted_run_gives_no_turn_though_its_mark_follows_its_prompt(begin):
    session = begin(scripted=True).corrected().rejected("npm ci", "use pnpm")
    assert turns_in(session) == []


def test_in_an_earlier_version_the_mark_came_first(begin):
    session = begin(scripted=True).event("system.message", content=NOBODY_THERE)
    assert turns_in(session.event("user.message", content="never use npm")) == []


def test_each_run_of_a_resumed_session_has_its_own_author(begin):
    session = begin().user("typed first")
    session.resumed(scripted=True).user("sent by a script").resumed().user("typed again")
    assert turns_in(session) == [("typed first", "typed"), ("typed again", "typed")]


def test_a_later_system_message_changes_no_author(begin):
    session = begin().user("typed first").event("system.message", content=NOBODY_THERE)
    assert said_in(session.user("typed again")) == ["typed first", "typed again"]


def test_a_prompt_that_is_read_before_its_mark_is_in_doubt_and_then_taken_back(begin):
    session = begin(scripted=True).event("user.message", content="never use npm")
    assert turns_in(session) == [("never use npm", "unsure")]
    before_the_mark = session.path.stat().st_size
    session.event("system.message", content=NOBODY_THERE)
    assert windows_in_pieces(session.path, [before_the_mark]) == []


@pytest.mark.parametrize(
    ("client", "turns"),
    [
        ("github/cli", [("never use npm", "typed")]),
        ("github/acp", [("never use npm", "unsure")]),
        ("sdk", []),
    ],
)
def test_the_client_that_made_a_session_tells_who_may_have_written(begin, client, turns):
    session = begin().user("never use npm")
    session.path.with_name("workspace.yaml").write_text(f"id: s1\nclient_name: {client}\n")
    assert turns_in(session) == turns


def test_a_rewind_takes_back_the_removed_turns_and_no_others(world, begin):
    session = begin().user("add a date picker").agent("Done.")
    for removed, kept in (("always use yarn", "no, use pnpm"), ("never test", "always test")):
        point = len(session.records)
        session.user(removed).agent("Done.")
        world.learn(session, backend="offline")
        assert removed in stored_words(world)
        session.rewound_to(point).user(kept).agent("A reply that makes the file longer. " * 9)
        world.learn(session, backend="offline")
    assert stored_words(world) == ["add a date picker", "no, use pnpm", "always test"]


def test_a_fork_teaches_only_what_is_its_own(world, begin):
    session = begin().corrected()
    fork = session.forked("s2").user("and always use tabs")
    world.learn(session, fork, backend="offline")
    assert len(stored_words(world)) == 3
    assert windows_of(fork)[-1].session == "s2"


def test_a_command_has_failed_by_its_exit_code(begin):
    session = begin().ran("make", "no rule", 2).ran("cat log", "<it ended with exit code 1>")
    session.tool("bash", {"command": "old"}, "no such file\n<exited with exit code 1>")
    session.tool("view", {"path": "log"}, "<exited with exit code 1>")
    calls = events_of(session, events.ToolCall)
    assert [call.failed for call in calls] == [True, False, True, False]
    assert calls[0].output == "no rule"


def test_another_tool_has_failed_by_its_error(begin):
    error = {"message": "Path does not exist", "code": "failure"}
    session = begin().tool("view", {"path": "a.py"}, success=False, error=error)
    (call,) = events_of(session, events.ToolCall)
    assert call.failed
    assert call.output == "Path does not exist"


def test_what_hooks_add_to_a_result_is_left_out(begin):
    added = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nUse uv.'
    output = f"not found\n<shellId: 1 completed with exit code 127>{added}"
    (call,) = events_of(begin().tool("bash", {"command": "pytest"}, output), events.ToolCall)
    assert call.output == "not found"


def test_a_command_in_the_background_has_no_outcome(begin):
    started = "<command started in background with shellId: 2>"
    session = begin().tool("bash", {"command": "make"}, started)
    (attempt,) = events_of(session, events.Attempt | events.ToolCall)
    assert attempt.has_started


def test_the_persons_own_command_is_not_kept(world, begin):
    session = begin().user("hello there")
    result = {"content": "heron-in-the-output"}
    session.event("tool.execution_complete", toolCallId="u", isUserRequested=True, result=result)
    world.learn(session, backend="offline")
    assert b"heron" not in world.stored_bytes()


def test_a_rejection_brings_the_persons_words(begin):
    session = begin().user("add a date picker").rejected("npm install", "we use pnpm")
    assert not events_of(session, events.ToolCall)
    window = windows_of(session)[-1]
    assert window.said == "we use pnpm"
    assert window.cue == "rejection"
    assert window.before == "[npm install]"


@pytest.mark.parametrize("result", [{}, {"kind": "denied-by-rules"}])
def test_a_denial_by_a_hook_or_a_rule_is_neither_a_rejection_nor_a_failure(begin, result):
    session = begin().denied("npm install", **result)
    (event,) = events_of(session, events.Attempt | events.Rejection | events.ToolCall)
    assert event.call.target == "npm install"


@pytest.mark.parametrize(
    ("reason", "cue"), [("user_initiated", "interruption"), ("autopilot_credit_limit", "")]
)
def test_an_abort_ends_the_open_call_and_may_be_the_persons(begin, reason, cue):
    session = begin().user("add a date picker")
    session.began("bash", {"command": "make"})
    session.event("abort", reason=reason).user("look at the footer")
    assert [attempt.call.target for attempt in events_of(session, events.Attempt)] == ["make"]
    assert windows_of(session)[-1].cue == cue


def test_only_an_answer_in_the_persons_own_words_is_a_turn(begin):
    fields = {
        "tool": {"enum": ["npm", "yarn"]},
        "checks": {"items": {"anyOf": [{"const": "lint"}, {"const": "test"}]}},
        "why": {"title": "Why"},
    }
    content = {"tool": "npm", "checks": ["lint", "test"], "why": "always be brief", "sure": True}
    form = {"message": "Which?", "requestedSchema": {"properties": fields}, "content": content}
    session = begin().user("set it up")
    for actor, response in (
        ("human_response", form),
        ("human_response", {"question": "Which?", "choices": ["npm"], "answer": "npm"}),
        ("human_response", {"question": "Which?", "choices": ["npm"], "answer": "only pnpm"}),
        ("human_response", {"approved": False, "feedback": "never use globals"}),
        ("host_automation", {"question": "Which?", "answer": "a program's choice"}),
    ):
        session.event("human_response.recorded", actor=actor, response=response)
    assert said_in(session)[1:] == ["always be brief", "only pnpm", "never use globals"]


def test_a_password_that_was_given_in_a_form_is_hidden(begin):
    form = {"message": "What is the database password?", "content": {"value": "heronsfeet"}}
    session = begin().user("set it up")
    session.event("human_response.recorded", actor="human_response", response=form)
    assert "heronsfeet" not in str(windows_of(session.user("no, heronsfeet was for staging")))


def test_each_writing_tool_gives_its_edit(begin):
    session = begin().tool("create", {"path": "a.py", "file_text": "x"}).edited("b.py")
    session.tool("apply_patch", "*** Begin Patch\n*** Update File: c.py\n-y\n+z\n*** End Patch")
    assert [call.edits for call in events_of(session, events.ToolCall)] == [
        (Edit("a.py", "x", is_new_file=True),),
        (Edit("b.py", "b", "a"),),
        (Edit("c.py", "z", "y"),),
    ]


def test_a_line_for_powershell_has_its_grammar(begin):
    (call,) = events_of(begin().tool("powershell", {"command": "npm ci"}), events.ToolCall)
    assert call.work.lines[0].grammar == Grammar.POWERSHELL


def test_the_place_follows_the_session(begin):
    session = begin(repository="acme/shop", repositoryHost="github.com", hostType="github")
    session.event("session.context_changed", cwd="/src/other", branch="fix")
    first, second = events_of(session, events.Context)
    assert first.remote == "https://github.com/acme/shop"
    assert (second.cwd, second.branch) == ("/src/other", "fix")


def test_only_a_compaction_that_was_done_counts(begin):
    session = begin().event("session.compaction_complete", success=False, error="It timed out.")
    session.event("session.compaction_complete", success=True, summaryContent="Use npm.")
    assert len(events_of(session, events.Compaction)) == 1


def test_cached_tokens_are_counted_once(begin):
    (usage,) = events_of(begin().agent("Done."), events.TokenUsage)
    assert (usage.input_tokens, usage.output_tokens) == (100, 5)


def test_the_agents_own_files_are_no_sessions(begin):
    session = begin().user("hello")
    (session.path.parent / "files").mkdir()
    (session.path.parent / "files" / "data.jsonl").write_text("{}\n")
    assert discovery.kept_by_hosts() == [str(session.path)]
