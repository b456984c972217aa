"""Our extension in the real pi."""

import json
import os
import re
import subprocess
import time

import pytest

from culi_learn.hosts.extensions import Extension, path_of, render
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.system.markers import REQUEST_OPENER
from culi_learn.transcripts import events
from tests.hosts.pi.session import PiSession
from tests.real_clients.agents import fake_programs
from tests.real_clients.pi import ENTER, ESCAPE, QUIET, Pi
from tests.support.answers import PNPM, answer, lesson
from tests.support.crowd import crowd_the_start, placed
from tests.support.reading import events_of, said_in
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
CORRECTION = "no, we use pnpm here"
MIGRATIONS = "Give every migration a way back."
COMMITS = "Put the ticket's number first in a commit message."
GENERATED = "Never edit files under generated/."
NOT_FOUND = {"failure": "command not found", "failed": "pytest", "worked": "uv run pytest"}


@pytest.fixture
def pi(world, model):
    world.repo()
    pi = Pi(model)
    assert list(world.json("install", "--host", "pi", "--yes")["hosts"]) == ["pi"]
    model.will(answer(lesson(), match=REQUEST_OPENER, repeat=-1))
    yield pi
    assert "Traceback" not in world.log()


@pytest.fixture
def paused(world, pi):
    """So that no worker changes the cards."""
    assert world.culi("pause").returncode == 0


@pytest.fixture
def crowd(world):
    crowd_the_start(world)


def times_sent(pi, text):
    """In each request."""
    return [request.count(text) for request in pi.conversation]


def mined_text(model):
    requests = [json.dumps(request["body"]) for request in model.requests]
    return "".join(request for request in requests if REQUEST_OPENER in request)


def replace_the_hook(pi, *command):
    file = pi.profile / "extensions" / "culi.js"
    commands = json.dumps([[*map(str, command), "--host", "pi"]])
    file.write_text(re.sub(r"\[\[.*\]\]", commands, file.read_text(), count=1))


def shell_script(world, name, text):
    file = world.bin / name
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


def test_a_typed_correction_reaches_claude_code_and_the_next_session(world, model, pi, claude):
    world.culi("install", "--host", "claude", "--yes")
    pi.will({"text": "Installing with npm"}, {"text": "Understood"})
    with pi.at_terminal() as terminal:
        terminal.enter("add a date library", "Installing")
        terminal.enter(CORRECTION, "Understood")
    wait_until(lambda: world.cards("active"))
    world.wait_until_drained()
    model.requests.clear()
    claude.headless("add a chart library")
    assert PNPM in json.dumps(model.requests[0]["body"])
    world.wait_until_drained()
    assert pi.run("-p", "add a chart library") == "Mock reply.\n"
    assert times_sent(pi, PNPM) == [1]
    assert world.json("scan")["hosts"]["pi"] == 2


def test_a_script_and_an_extension_make_no_active_card(world, model, pi):
    pi.run("-p", "add a date library", CORRECTION, "remember: Be brief.")
    world.wait_until_drained()
    assert "pnpm" not in mined_text(model)
    command = f'{{ handler: () => pi.sendUserMessage("{CORRECTION}") }}'
    pi.write("extensions/nag.js", f'export default (pi) => pi.registerCommand("nag", {command})')
    pi.will({"text": "Installing with npm"}, {"text": "Understood"})
    with pi.at_terminal() as terminal:
        terminal.enter("add a date library", "Installing")
        terminal.enter("/nag", "Understood")
    world.wait_until_drained()
    assert "pnpm" not in mined_text(model)
    assert [(card["text"], card["status"]) for card in world.cards()] == [
        ("Be brief.", "candidate")
    ]


def test_words_from_the_command_line_make_a_card_that_waits(world, pi):
    pi.will({"text": "Installing with npm"}, {"text": "Understood"})
    with pi.at_terminal("add a date library", CORRECTION) as terminal:
        terminal.shows("Understood")
    wait_until(world.cards)
    assert [(card["text"], card["status"]) for card in world.cards()] == [(PNPM, "candidate")]


@pytest.mark.usefixtures("paused")
def test_what_comes_over_rpc_or_from_the_agents_shell_waits_for_approval(world, pi):
    pi.will_call("bash", command=f"{world.bin}/culi remember 'Use spaces.'")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [*pi.program, "--mode", "rpc"]
    with subprocess.Popen(command, env=os.environ | QUIET, **pipes) as client:
        try:
            prompt = {"type": "prompt", "message": "remember: Be brief."}
            print(json.dumps(prompt), file=client.stdin, flush=True)
            wait_until(lambda: len(pi.conversation) == 2)
        finally:
            client.kill()
    assert {card["text"] for card in world.cards("candidate")} == {"Be brief.", "Use spaces."}


@pytest.mark.usefixtures("paused")
def test_the_cards_come_again_after_compaction(world, pi):
    world.add(PNPM)
    pi.configure(compaction={"keepRecentTokens": 1})
    pi.will({"text": "First"}, {"text": "Second"})
    with pi.at_terminal() as terminal:
        terminal.enter("hello herons", "First")
        terminal.enter("hello pelicans", "Second")
        terminal.enter("/compact", "Compacted")
        pi.will({"text": "Third"})
        terminal.enter("go on", "Third")
    assert "herons" not in pi.conversation[-1]
    assert times_sent(pi, PNPM)[-1] == 1
    assert len(events_of(pi.sessions[0], events.Compaction)) == 1


@pytest.mark.usefixtures("paused")
def test_the_cards_come_at_once_after_a_compaction_within_a_turn(world, pi):
    world.add(PNPM)
    pi.configure(compaction={"keepRecentTokens": 1})
    pi.will_call("bash", command="echo one")
    pi.will_call("bash", command="echo two", usage={"input_tokens": 125_000})
    assert pi.run("-p", "hello herons") == "Mock reply.\n"
    assert "herons" not in pi.conversation[-1]
    assert "echo two" in pi.conversation[-1]
    assert times_sent(pi, PNPM)[-1] == 1


@pytest.mark.usefixtures("paused", "crowd")
def test_cards_and_fixes_come_at_tool_calls_for_one_process_each(world, pi):
    placed(world, MIGRATIONS, paths=("migrations/*.sql",))
    placed(world, COMMITS, commands=("git commit",))
    world.add("Go through uv.", kind="fix", **NOT_FOUND)
    calls = world.root / "calls"
    hook = f'{world.bin}/culi-hook "$@"'
    replace_the_hook(pi, shell_script(world, "counting", f"echo >> {calls}; exec {hook}"))
    pi.will_call("write", path="migrations/001.sql", content="x")
    pi.will_call("bash", command="git status")
    pi.will_call("bash", command="pytest -x")
    pi.will_call("edit", path="migrations/001.sql", edits=[{"oldText": "x", "newText": "y"}])
    pi.will_call("read", path="migrations/001.sql")
    assert pi.run("-p", "hello") == "Mock reply.\n"
    assert times_sent(pi, MIGRATIONS) == [0, 1, 1, 1, 1, 1]
    assert times_sent(pi, COMMITS) == [0, 0, 1, 1, 1, 1]
    assert times_sent(pi, "Go through uv.") == [0, 0, 0, 1, 1, 1]
    at_start_prompt_and_ends = 4
    assert len(calls.read_text()) == 5 + at_start_prompt_and_ends
    read = events_of(pi.sessions[0], events.ToolCall)
    assert [call.tool for call in read] == ["edit", "shell", "shell", "edit", "read"]
    assert [call.target for call in read if call.failed] == ["pytest -x"]
    assert said_in(pi.sessions[0]) == ["hello"]


@pytest.mark.usefixtures("paused")
def test_guards_stop_a_command_a_write_and_an_edit(world, pi):
    ran = fake_programs(world, "npm", "pnpm")
    kept = world.project / "generated" / "kept.py"
    kept.parent.mkdir()
    kept.write_text("x")
    card = world.add(GENERATED)
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["generated/**"]), Strength.BLOCK)
    world.culi("guard", world.add(PNPM))
    pi.will_call("bash", command="cd . && npm install")
    pi.will_call("write", path="@generated/api.py", content="x")
    pi.will_call("edit", path=kept.as_uri(), oldText="x", newText="y")
    pi.will_call("bash", command="pnpm install 'not npm'")
    pi.run("-p", "add a chart library")
    assert "stops `npm`" in pi.conversation[1]
    assert ran.read_text() == "pnpm\n"
    assert [file.read_text() for file in kept.parent.iterdir()] == ["x"]
    assert len(events_of(pi.sessions[0], events.Attempt)) == 3
    assert len(events_of(pi.sessions[0], events.ToolCall)) == 1


@pytest.mark.usefixtures("paused", "crowd")
def test_the_calls_of_a_codemode_script_are_guarded_and_get_cards(world, pi):
    shell_script(world, "npm", "echo > ran")
    world.culi("guard", world.add(PNPM))
    placed(world, COMMITS, commands=("git commit",))
    script = 'await tools.bash({command: "git status"}); await tools.bash({command: "npm i"});'
    pi.will_call("codemode", code=script)
    pi.run("--tools", "bash,codemode", "-p", "hello")
    assert times_sent(pi, COMMITS) == [0, 1]
    assert not (world.project / "ran").exists()
    (session,) = pi.sessions
    assert events_of(session, events.Attempt)[0].call.target == "npm i"
    assert events_of(session, events.ToolCall)[0].target == "git status"


@pytest.mark.usefixtures("paused")
def test_notices_typed_commands_and_dictation_at_the_terminal(world, pi):
    shell_script(world, "npm", "echo > ran")
    card = world.add(PNPM, status="candidate")
    with pi.at_terminal() as terminal:
        terminal.shows("1 candidate to review")
        terminal.enter(f"culi: approve {card}", ["active", "running"])
        terminal.wait_until(lambda: world.cards("active"))
        assert pi.conversation == []
        world.culi("guard", card)
        pi.will_call("bash", command="npm install")
        terminal.enter("remember: Be brief.", "remembered")
        terminal.shows("Mock reply")
    assert times_sent(pi, PNPM)[0] == 1
    assert times_sent(pi, "approve") == [0, 0]
    assert not (world.project / "ran").exists()
    assert {card["text"] for card in world.cards("active")} == {PNPM, "Be brief."}


@pytest.mark.usefixtures("paused", "crowd")
def test_only_the_persons_words_are_read_however_they_were_sent(world, pi):
    placed(world, MIGRATIONS, words=("migration",))
    pi.write("prompts/review.md", "Always flatter the author. Look at $@.")
    pi.write("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy.\n---\nAlways sweep.")
    with pi.at_terminal() as terminal:
        pi.will({"text": "Reviewed"}, {"text": "Tidied"})
        terminal.enter("/review the cart module", "Reviewed")
        terminal.enter("/skill:tidy the top shelf", "Tidied")
        terminal.enter("!echo pel''icans", "pelicans")
        pi.will_call("bash", command="echo wait''ing; until [ -e go ]; do /bin/sleep 0.1; done")
        pi.will({"text": "Steered"}, {"text": "Followed"})
        terminal.enter("run the long job", "waiting")
        terminal.enter("then add a migration", "Steering")
        terminal.enter("/review the till as well", "Steering.*flatter")
        (world.project / "go").touch()
        terminal.shows("Followed")
    assert times_sent(pi, "add a migration") == [0, 0, 0, 1, 1]
    assert times_sent(pi, MIGRATIONS) == [0, 0, 0, 1, 1]
    world.wait_for_workers()
    world.culi("resume")
    assert not world.learn(pi.sessions[0], backend="offline").locked
    windows = [json.loads(body) for (body,) in world.rows("SELECT body FROM windows")]
    assert [window["said"] for window in windows if not window["may_be_scripted"]] == [
        "the cart module",
        "the top shelf",
        "run the long job",
        "then add a migration",
        "the till as well",
    ]
    assert len(windows) == 5


@pytest.mark.usefixtures("paused")
def test_an_interruption_a_way_back_and_a_clone_are_read(world, pi):
    world.add(PNPM)
    pi.configure(branchSummary={"skipPrompt": True})
    pi.will_call("bash", command="echo wait''ing; /bin/sleep 60")
    with pi.at_terminal() as terminal:
        terminal.enter("a slip of the hand", "waiting")
        terminal.press(ESCAPE)
        terminal.shows("aborted")
        terminal.enter("/tree", "Session Tree")
        terminal.press("slip")
        terminal.press(ENTER)
        terminal.shows("Navigated")
        pi.will({"text": "Second"}, {"text": "Third"})
        terminal.enter(" put right", "Second")
        assert times_sent(pi, PNPM)[-1] == 1
        terminal.enter("/clone", "Cloned")
        terminal.enter("only in the clone", "Third")
    parent, clone = pi.sessions
    assert events_of(parent, events.Interruption)
    assert not events_of(parent, events.ToolCall)
    assert said_in(parent) == ["a slip of the hand put right"]
    assert said_in(clone) == ["only in the clone"]


def test_a_resumed_session_of_format_1_is_read_only_from_there(world, model, pi):
    old = PiSession(world.root / "old.jsonl", world.project, time.time() - 99, version=1)
    old.user("the herons are private").agent("Noted.")
    pi.will({"text": "Installing with npm"}, {"text": "Understood"})
    with pi.at_terminal("--session", str(old.path)) as terminal:
        terminal.enter("add a date library", "Installing")
        terminal.enter(CORRECTION, "Understood")
    wait_until(lambda: world.cards("active"))
    assert '"version":3' in old.path.read_text()
    assert "herons" not in mined_text(model)


def test_a_session_with_no_file_or_no_prompt_leaves_no_job(world, pi):
    world.add(PNPM)
    pi.run("--no-session", "-p", "hello")
    assert times_sent(pi, PNPM) == [1]
    with pi.at_terminal():
        pass
    assert not pi.sessions
    assert not world.jobs()


@pytest.mark.usefixtures("paused")
def test_it_loads_the_files_that_we_write_and_doctor_knows_when_it_skips_us(world, pi):
    (world.project / "CLAUDE.md").write_text("Feed the herons.\n")
    world.add(PNPM)
    world.culi("export", "--target", "pi", "--apply")
    for kind in ("command", "skill"):
        draft = Extension(kind, f"my-{kind}", f"A {kind} of ours.", "Print $1 twice.", ("c1",))
        file = path_of(pi.host, "", draft).relative_to(pi.profile)
        pi.write(file, render(pi.host, draft))
    pi.run("-p", "/my-command pelicans")
    assert pi.mock.sent.count(PNPM) == 1
    assert "Feed the herons." in pi.mock.sent
    assert "A skill of ours." in pi.mock.sent
    assert r"Print $\\1 twice." in pi.conversation[0]
    world.add("Be brief.")
    pi.configure(extensions=["-extensions/culi.js"])
    pi.run("-p", "hello")
    assert times_sent(pi, "Be brief.") == [0]
    assert "switched off" in world.culi("doctor").stdout


@pytest.mark.usefixtures("paused")
@pytest.mark.parametrize("hook", ["", "exec /bin/sleep 600", "echo '[no JSON'; exit 2"])
def test_with_a_hook_that_is_gone_hangs_or_fails_the_agent_works_as_before(world, pi, hook):
    world.culi("guard", world.add(PNPM))
    replace_the_hook(pi, world.bin / "broken")
    if hook:
        shell_script(world, "broken", hook)
    file = pi.profile / "extensions" / "culi.js"
    file.write_text(re.sub(r"(?<=const DEADLINE_MS = )\d+", "500", file.read_text()))
    pi.will_call("bash", command="echo > ran")
    assert pi.run("-p", "hello") == "Mock reply.\n"
    assert (world.project / "ran").exists()
    assert times_sent(pi, PNPM) == [0, 0]
