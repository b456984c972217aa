"""Both versions of OpenCode, with our plugin."""

import json

import pytest

from culi_learn.hosts import discovery, extensions, registry
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.transcripts.events import Attempt, Rejection
from tests.conftest import Model
from tests.real_clients.agents import fake_programs
from tests.real_clients.opencode import OpenCode
from tests.support.answers import PNPM, answer, lesson
from tests.support.crowd import crowd_the_start, placed
from tests.support.reading import events_of
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
CORRECTION = "no, we use pnpm here"
GENERATED = "Never edit files under generated/."
SIGNED = "Sign every commit."


@pytest.fixture(params=[1, 2])
def opencode(request, world, model):
    world.repo()
    with Model() as mock:
        client = OpenCode(world, mock, request.param)
        assert "opencode" in world.json("install", "--yes")["hosts"]
        yield client
    assert "Traceback" not in world.log()


def learned(world):
    """Once the worker has done all that is queued, also for a session that is still open."""
    world.wait_for_workers()
    wait_until(lambda: not world.learn().locked and not world.jobs())
    world.wait_for_workers()


def logged_events(world, opencode):
    """Put a script before our hook. Returns a function that gives the events that it has seen."""
    log = world.root / "payloads"
    script = world.bin / "log-payloads"
    script.write_text(
        f'#!/bin/sh\nread -r line\nprintf "%s\\n" "$line" >> {log}\n'
        'printf %s "$line" | culi-hook "$@"\n'
    )
    script.chmod(0o755)
    first = json.dumps([str(script), "--host", "opencode"])
    code = opencode.plugin.read_text()
    opencode.plugin.write_text(code.replace('"commands": [', f'"commands": [{first}, ', 1))
    return lambda: [json.loads(line)["hook_event_name"] for line in log.read_text().splitlines()]


def test_a_typed_correction_reaches_claude_code(world, model, opencode, claude):
    model.will(answer(lesson(), match="culi-learn request", repeat=-1))
    commands = opencode.profile / "commands"
    commands.mkdir()
    (commands / "ship.md").write_text("Never ship on a Friday, says the template. $ARGUMENTS\n")
    opencode.mock.will({"text": "Shipped"}, {"text": "Installing with npm"}, {"text": "Understood"})
    with opencode.background_service(), opencode.terminal() as terminal:
        terminal.type("/ship it", "Shipped")
        terminal.type("add a date library", "Installing")
        terminal.type(CORRECTION, "Understood")
    wait_until(lambda: world.cards("active"))
    learned(world)
    assert "says the template" not in model.sent
    assert world.json("scan")["hosts"] == {"opencode": 1}
    model.requests.clear()
    claude.headless("add a chart library")
    assert PNPM in model.sent


def test_a_person_sees_notices_and_steers_from_the_prompt(world, opencode):
    world.add(SIGNED)
    card = world.add(PNPM, status="candidate")
    with opencode.terminal() as terminal:
        terminal.type(f"culi: approve {card}", f"culi: {card}")
        terminal.wait_until(lambda: len(world.cards("active")) == 2)
        if opencode.version == 2:  # it puts a stopped prompt back
            terminal.wait_for("Failed to")
            terminal.clear_input()
        assert not opencode.requests
        opencode.mock.will({"text": "Noted"})
        terminal.type("remember: Use tabs.", "remembered")
        terminal.wait_for("Noted")
        assert PNPM in opencode.requests[-1]
        assert "culi: " not in opencode.requests[-1]

        opencode.mock.will({"text": "## Objective\n- Shrunk"}, {"text": "Onward"})
        terminal.type("/compact", "Shrunk")
        terminal.type("go on", "Onward")
        system = json.dumps(opencode.mock.requests[-1]["body"]["system"])
        assert system.count(PNPM) == 1
        assert system.count("Use tabs.") == 1

        world.culi("guard", card)
        opencode.will_run("npm install")
        opencode.mock.will({"text": "Halted"})
        terminal.type("add a chart library", "Halted")
        assert "stops `npm`" in opencode.requests[-1]
    learned(world)
    assert len(world.cards("active")) == 3


def test_cards_come_at_the_start_to_subagents_at_tool_calls_and_after_failures(world, opencode):
    crowd_the_start(world)
    placed(world, GENERATED, paths=("generated/**",))
    placed(world, SIGNED, commands=("git commit",))
    fix = {"failed": "pytest", "worked": "uv run pytest", "failure": "command not found"}
    world.add("Go through uv.", kind="fix", **fix)
    fix = {"failed": "notes.txt", "worked": "docs/notes.txt", "failure": "file not found"}
    world.add("The notes are under docs/.", kind="fix", **fix)
    opencode.will_write("generated/api.py")
    opencode.will_run("git status")
    opencode.will_run("pytest -x")
    opencode.will_read("notes.txt")
    opencode.will_delegate("count the herons", "explore")
    events = logged_events(world, opencode)
    last = opencode.run("hello")
    calls = ["tool_result", "tool_result", "failure", "failure"]  # one process for each
    assert events()[:7] == ["start", "prompt", *calls, "subagent_start"]
    first, *after_calls = opencode.requests
    assert "Keep widget" in first
    due = [GENERATED, SIGNED, "Go through uv.", "The notes are under docs/."]
    for before, after, card in zip(opencode.requests, after_calls, due, strict=False):
        assert card not in before
        assert card in after
        assert last.count(card) == 1
    (subagents,) = [request for request in after_calls if '"hello"' not in request]
    assert "Keep widget" in subagents
    assert opencode.mock.sent.count("Keep widget") == "".join(opencode.requests).count(
        "Keep widget"
    )


def test_guards_stop_a_command_and_a_write(world, opencode):
    ran = fake_programs(world, "npm", "pnpm")
    card = world.add(GENERATED)
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["generated/**"]), Strength.BLOCK)
    world.culi("guard", world.add(PNPM))
    opencode.will_run(f"cd . && {world.bin}/npm install")
    opencode.will_run(f"{world.bin}/pnpm install 'not npm'")
    opencode.will_write("generated/api.py")
    opencode.will_write("api.py")
    assert "stops `npm`" in opencode.run("add a chart library")
    assert ran.read_text() == "pnpm\n"
    assert [path.name for path in world.project.rglob("api.py")] == ["api.py"]
    assert (world.project / "api.py").exists()


def test_a_scripted_run_makes_no_active_card(world, model, opencode):
    model.will(answer(lesson(), repeat=-1))
    opencode.will_run(f"{world.bin}/culi remember 'Use spaces.'")
    opencode.will_run("rm -r build")
    opencode.run("remember: Be brief.")
    assert "Be brief" in opencode.run("--continue", input=CORRECTION)
    learned(world)
    assert {card["text"] for card in world.cards("candidate")} == {"Be brief.", "Use spaces."}
    assert not world.cards("active")
    assert not model.requests
    (session,) = discovery.kept_by_hosts()
    assert len(events_of(session, Attempt)) == 1
    assert not events_of(session, Rejection)


def test_neither_a_disabled_session_nor_unseen_history_is_read(world, model, opencode):
    code = opencode.plugin.read_bytes()
    opencode.plugin.unlink()
    opencode.run(input="add a date library")
    opencode.run("--continue", input="no, never touch the unseen heron")
    opencode.plugin.write_bytes(code)
    world.add(PNPM)
    with opencode.background_service():
        opencode.mock.will({"text": "Welcome"})
        with opencode.terminal("--continue") as terminal:
            terminal.type("no, never touch the seen egret", "Welcome")
        # In version 2 this one shares a service that was started without the variable.
        assert PNPM not in opencode.run(input="no, the stork", env={"CULI_DISABLE": "1"})
    wait_until(lambda: "seen egret" in model.sent)
    learned(world)
    assert "heron" not in model.sent
    assert world.json("scan")["hosts"] == {"opencode": 1}


@pytest.mark.parametrize("opencode", [2], indirect=True)
@pytest.mark.parametrize("permission", ["ask", "deny"])
def test_reading_a_sessions_settings_needs_no_permission(world, opencode, permission):
    settings = opencode.profile / "opencode.json"
    settings.write_text(settings.read_text().replace('{"rm *": "ask"}', f'"{permission}"'))
    world.add(PNPM)
    with opencode.background_service():
        opencode.mock.will({"text": "Welcome"})
        with opencode.terminal() as terminal:
            terminal.type("hello", "Welcome")
            assert "culi-learnreads" not in terminal.text()
        assert PNPM in opencode.requests[-1]
        assert "reads its settings" not in opencode.mock.sent
        assert PNPM not in opencode.run(input="hello", env={"CULI_DISABLE": "1"})


def test_with_the_package_removed_it_works_as_before_and_loads_what_we_wrote(world, opencode):
    host = registry.get("opencode")
    (world.project / "private.txt").write_text("heron-in-a-file")
    body = "Keep @private.txt and !`echo ran-a-$((1+1))` as they are, and $1 too."
    for kind in extensions.KINDS:
        draft = extensions.Extension(kind, f"our-{kind}", f"About our {kind}.", body, ("c1",))
        path = extensions.path_of(host, str(world.project), draft)
        path.parent.mkdir(parents=True)
        path.write_text(extensions.render(host, draft))
    world.culi("guard", world.add(PNPM))
    code = opencode.plugin.read_text()
    for name in ("/direct.py", "/culi-hook"):
        assert name in code
        code = code.replace(name, f"/removed{name}")
    opencode.plugin.write_text(code)
    opencode.will_run("npm install; echo went-$((2+2))")
    opencode.will_delegate("count the egrets", "our-agent")
    sent = opencode.run("hello")
    assert "went-4" in sent
    assert "culi-cards" not in sent
    assert "About our skill." in sent
    assert any("as they are" in request for request in opencode.requests)
    if opencode.version == 1:  # only it runs a command without a terminal
        sent = opencode.run("--command", "our-command", "an-argument")
        assert "1 too" in sent
        assert "ran-a-2" not in sent
        assert "heron" not in sent
