import json

import pytest

from culi_learn.hook.consent import see_session
from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Kind, Payload, Reply
from culi_learn.system.home import Home
from culi_learn.system.shell import Grammar
from tests.hosts.agents import run_line
from tests.support.answers import PNPM

UV = "Run tests with `uv run pytest`."


@pytest.fixture
def installed(host):
    installation = host.installation()
    installation.install(Home(), guards=False)
    installation.save()


def told(agent, kind, **fields):
    return agent.context(agent.fire(kind, **fields))


def test_a_notice_and_the_context_each_get_a_line(agent):
    hook = agent.host.hook
    payload = Payload(agent.payload(Kind.START), HookLine([]))
    printed = hook.printed(hook.output(payload, Reply(context="a\nb", notice="c")))
    assert [json.loads(line) for line in printed.splitlines()] == [
        {"type": "progress", "message": "c"},
        {"additionalContext": "a\nb"},
    ]


@pytest.mark.usefixtures("installed")
def test_a_command_that_exits_badly_gets_its_fix_and_no_other_does(world, agent):
    world.add(UV, kind="fix", failed="pytest", worked="uv run pytest", failure="command not found")
    output = "bash: pytest: command not found"
    call = agent.running("pytest")
    assert "has failed" not in told(agent, Kind.TOOL_RESULT, **call, **agent.exiting(output, 0))
    assert "has failed" in told(agent, Kind.TOOL_RESULT, **call, **agent.exiting(output, 127))


def test_a_file_that_ends_like_a_failed_command_has_not_failed(agent):
    moment = agent.moment(Kind.TOOL_RESULT, **agent.reading("log"), **agent.exiting("no", 1))
    assert moment.kind == Kind.TOOL_RESULT


def test_a_patch_gives_each_of_its_files(agent):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch"
    moment = agent.moment(Kind.TOOL_USE, tool_name="Edit", tool_input=patch)
    assert moment.paths == ("a.py", "b.py")


def test_an_editors_subcommand_is_no_shell_line(agent):
    viewing = {"command": "view", "path": "a.py"}
    moment = agent.moment(Kind.TOOL_USE, tool_name="Edit", tool_input=viewing)
    assert not moment.command
    assert not moment.edits
    assert moment.paths == ("a.py",)


def test_on_windows_a_line_is_powershell(agent):
    moment = agent.moment(Kind.TOOL_USE, **agent.running("npm ci"), cwd="C:\\src\\shop")
    assert moment.grammar == Grammar.POWERSHELL


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("kind", [Kind.PROMPT, Kind.TOOL_RESULT])
def test_the_cards_come_once_more_after_a_compaction(world, agent, kind):
    world.add(PNPM)
    agent.fire(Kind.START)
    assert agent.fire(Kind.COMPACTION) == {}
    fields = agent.prompting("go on") | agent.running("ls")
    assert PNPM in told(agent, kind, **fields)
    assert not told(agent, kind, **fields)


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("is_cancelled", [True, False])
def test_the_cards_come_once_more_after_a_cancelled_prompt_or_a_rewind(world, agent, is_cancelled):
    world.add(PNPM)
    agent.fire(Kind.START)
    assert not told(agent, Kind.PROMPT, prompt="hello")
    if is_cancelled:
        breaks = [{"pendingRewriteSources": ["rewind"]}]
        agent.session.event("session.usage_checkpoint", promptCacheBreakState=breaks)
    else:
        agent.session.user("hello").rewound_to(2)
    assert PNPM in told(agent, Kind.PROMPT, prompt="go on")
    agent.session.user('what is "infoType":"rewind"?')
    assert not told(agent, Kind.PROMPT, prompt="go on")


@pytest.mark.usefixtures("installed")
def test_a_subagent_gets_the_cards_and_its_turns_queue_nothing(world, agent):
    world.add(PNPM)
    assert PNPM in told(agent, Kind.SUBAGENT_START)
    inside = agent.subagent() | {"session_id": "a1"}
    assert not told(agent, Kind.PROMPT, prompt="remember: Use spaces.", **inside)
    assert not told(agent, Kind.TOOL_RESULT, **agent.running("ls"), **inside)
    agent.fire(Kind.TURN_END, **inside)
    assert not world.jobs()
    assert not list(world.home.glob("spool/*.remember.json"))


@pytest.mark.parametrize(("kind", "has_files"), [("explore", False), ("general-purpose", True)])
def test_only_some_subagents_have_the_instruction_files(agent, kind, has_files):
    moment = agent.moment(Kind.SUBAGENT_START, **agent.subagent(kind))
    assert moment.has_instruction_files == has_files


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<system_notification>\nA shell has ended.\n</system_notification>", ""),
        ("[Scheduled prompt #1]\nculi: approve c1", ""),
        ("[[PLAN]] Make a plan.\n\nMy request: remember: Be brief.", "remember: Be brief."),
    ],
)
def test_the_clients_own_words_are_no_prompt(agent, sent, typed):
    assert agent.moment(Kind.PROMPT, prompt=sent).prompt == typed


def test_a_prompt_is_typed_only_in_a_session_that_is_open_at_a_terminal(agent):
    assert not agent.moment(Kind.PROMPT).is_scripted
    assert agent.moment(Kind.PROMPT, session_id="piped").is_scripted
    agent.variables.clear()  # as with `-p --continue`, after the terminal was killed
    assert agent.moment(Kind.PROMPT).is_scripted


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("variables", "notice"),
    [
        ({"COPILOT_PROJECT_DIR": "."}, "remembered"),
        ({}, "waits for approval"),
        ({"COPILOT_PROJECT_DIR": ".", "COPILOT_AGENT_SESSION_ID": "s1"}, "waits for approval"),
    ],
)
def test_the_mark_that_its_hooks_share_with_its_shell_holds_no_card(agent, variables, notice):
    agent.variables |= {"COPILOT_CLI": "1", **variables}
    assert notice in agent.notice(agent.fire(Kind.PROMPT, prompt="remember: Be brief."))


@pytest.mark.parametrize(
    ("reason", "kind"), [("user_exit", Kind.SESSION_END), ("complete", Kind.TURN_END)]
)
def test_the_end_that_follows_each_turn_under_an_editor_closes_nothing(agent, reason, kind):
    assert agent.moment(Kind.SESSION_END, reason=reason).kind == kind


def test_a_session_that_ends_with_no_start_was_not_seen(agent):
    agent.session.corrected()
    sighting = see_session(Home(), agent.moment(Kind.SESSION_END))
    assert sighting.gaps == [[0, agent.session.path.stat().st_size]]


@pytest.mark.usefixtures("installed")
def test_a_session_that_ends_before_any_prompt_queues_nothing(world, agent):
    agent.session.path.unlink()
    agent.fire(Kind.SESSION_END, reason="user_exit")
    assert not world.jobs()
    assert not world.log()


def test_a_sessions_id_names_no_other_folder(agent):
    assert ".." not in agent.moment(Kind.START, session_id="../../x").transcript


@pytest.mark.parametrize(
    ("line", "fields", "in_its_hook", "sender"),
    [
        (["--host", "claude"], {"timestamp": "t"}, True, "copilot"),
        ([], {"timestamp": "t"}, True, "copilot"),
        (["--host", "claude"], {}, True, "claude"),
        (["--host", "gemini"], {"timestamp": "t"}, True, "gemini"),
        (["--host", "claude"], {"timestamp": "t"}, False, "claude"),
    ],
)
def test_it_is_known_on_claude_codes_line(monkeypatch, line, fields, in_its_hook, sender):
    if in_its_hook:
        monkeypatch.setenv("COPILOT_PROJECT_DIR", ".")
    payload = Payload({"hook_event_name": "SessionStart", **fields}, HookLine(line))
    assert registry.hook_for(payload).host == sender


def test_claude_codes_line_serves_it_until_its_own_is_installed(world, agent, monkeypatch):
    world.add(PNPM)
    claude = registry.get("claude").installation()
    claude.install(Home(), guards=False)
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(world.project))
    (entry,) = claude.launches
    assert PNPM in agent.context(run_line(entry.argv, agent.payload(Kind.START)))
    assert PNPM in agent.context(run_line(entry.argv, agent.payload(Kind.SUBAGENT_START)))
    world.culi("install", "--host", "copilot", "--yes", "--backend", "offline")
    assert run_line(entry.argv, agent.payload(Kind.START)) == {}
