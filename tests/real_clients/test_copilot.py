"""The real Copilot CLI with our hooks."""

import json
import shlex

import pytest

from culi_learn.hosts import registry
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.transcripts.events import ToolCall, Turn
from tests.real_clients.agents import fake_programs
from tests.real_clients.copilot import CLEAR_LINE, DOWN, ESCAPE, CopilotCli
from tests.support.answers import PNPM, answer, lesson
from tests.support.crowd import crowd_the_start, placed
from tests.support.mock_anthropic import MockAnthropic
from tests.support.mock_servers import MockOpenAI
from tests.support.reading import events_of
from tests.support.world import BIN, wait_until

pytestmark = pytest.mark.hosts
GENERATED = "Never edit files under generated/."
HELD = "Feed the herons first."
UNSEEN = "Count the pelicans twice."


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    return tmp_path_factory.mktemp("copilot")


@pytest.fixture
def miner(world, model, monkeypatch):
    """A local model, since the client keeps the keys of APIs from its hooks."""
    with MockOpenAI() as mock:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
        monkeypatch.setenv("CULI_BACKEND", "openai")
        world.configure('cheap_model = "local"\nstrong_model = "local"\n')
        yield mock


@pytest.fixture
def copilot(world, miner, clients, unpacked):
    world.repo()
    with MockAnthropic() as mock:
        client = CopilotCli(world, mock, unpacked)
        world.culi("install", "--host", "copilot", "--yes", "--backend", "openai")
        yield client
    assert "Traceback" not in world.log()


def test_a_typed_correction_reaches_claude_code_and_its_own_next_session(
    world, model, miner, claude, copilot
):
    world.culi("install", "--host", "claude", "--yes")
    miner.will(answer(lesson(), repeat=-1))
    copilot.mock.script.append({"text": "Installing with npm"})
    with copilot.at_terminal() as terminal:
        terminal.say("add a date library")
        terminal.say("no, we use pnpm here")
        terminal.leave()
    wait_until(lambda: world.cards("active"))
    world.wait_until_drained()
    model.requests.clear()
    claude.headless("add a chart library")
    assert PNPM in json.dumps(model.requests[0]["body"])
    assert copilot.run("add a chart library").count(PNPM) == 1
    world.wait_until_drained()
    (card,) = world.cards()
    assert card["evidence_count"] == 1
    assert world.json("scan")["hosts"]["copilot"] == 2


def test_what_is_typed_at_a_rejection_is_read_and_what_is_rewound_is_not(copilot):
    copilot.will_run("npm install")
    with copilot.at_terminal() as terminal:
        terminal.enter("add a date library")
        terminal.shows("differently")
        terminal.press("")
        terminal.press(DOWN)
        terminal.press(DOWN)
        terminal.say("we use pnpm here")
        terminal.say("always use tabs")
        with terminal.writing('"infoType":"rewind"'):
            terminal.enter("/rewind")
            terminal.shows("Navigate")
            terminal.press("\r")
            terminal.shows("untouched")
            terminal.press("\r")
    (transcript,) = copilot.transcripts
    turns = [(turn.text, turn.via) for turn in events_of(transcript, Turn)]
    assert turns == [("add a date library", "typed"), ("we use pnpm here", "rejection")]


def test_the_cards_come_again_after_a_cancelled_prompt_and_after_compaction(world, copilot):
    world.add(PNPM)
    copilot.mock.script.append({"match": "never mind", "delay": 60, "repeat": -1})
    with copilot.at_terminal() as terminal:
        terminal.enter("never mind")
        terminal.shows("active")  # the notice
        terminal.until(lambda: copilot.mock.requests)
        with terminal.writing('"pendingRewriteSources":["rewind"]'):
            terminal.press(ESCAPE, pause=0.25)
            terminal.press(ESCAPE)
        terminal.press(CLEAR_LINE)
        assert terminal.say("hello").count(PNPM) == 1
        assert terminal.say("go on").count(PNPM) == 1
        with terminal.writing("session.compaction_complete"):
            terminal.enter("/compact")
        sent = terminal.say("and now")
    assert "has been summarized" in sent
    assert sent.count(PNPM) == 1


def test_typed_commands_and_dictation_work_at_the_terminal(world, copilot):
    card = world.add(HELD, status="candidate")
    world.add(UNSEEN, status="candidate")
    with copilot.at_terminal() as terminal:
        terminal.enter("culi: cards")
        terminal.shows("pelicans")
        terminal.enter(f"culi: approve {card}")
        terminal.until(lambda: world.cards("active"))
        assert not copilot.mock.requests
        sent = terminal.say("remember: Be brief.")
    assert HELD in sent
    assert UNSEEN not in sent
    wait_until(lambda: {card["text"] for card in world.cards("active")} == {HELD, "Be brief."})


def test_a_card_comes_at_a_tool_call_and_a_failure_gets_its_fix(world, copilot):
    crowd_the_start(world)
    placed(world, GENERATED, paths=("generated/**",))
    fix = {"kind": "fix", "failure": "command not found"}
    world.add("Go through uv.", failed="heron-test", worked="uv run heron-test", **fix)
    (world.project / "generated").mkdir()
    copilot.will_call("create", path=str(world.project / "generated/api.py"), file_text="x = 1")
    copilot.will_run("heron-test -x")
    last = copilot.run("hello")
    first, after_the_write, _ = (json.dumps(request["body"]) for request in copilot.mock.requests)
    assert GENERATED not in first
    assert GENERATED in after_the_write
    assert "This has failed here before" in last
    assert "Go through uv." in last
    (transcript,) = copilot.transcripts
    _, failure = events_of(transcript, ToolCall)
    assert failure.failed
    assert failure.output.endswith("heron-test: command not found")


@pytest.mark.parametrize("model_name", ["claude-sonnet-4.5", "gpt-5.4"])
def test_guards_stop_a_command_and_a_write(world, copilot, model_name):
    copilot.variables["COPILOT_MODEL"] = model_name  # each family has its own tools for writing
    ran = fake_programs(world, "npm", "pnpm")
    file_card = world.add(GENERATED)
    with open_database(Home()) as db, db.transaction():
        db.checks.set(file_card, Check(path=["generated/**"]), Strength.BLOCK)
    world.culi("guard", world.add(PNPM))
    copilot.will_run("cd . && npm install")
    copilot.will_run("pnpm install 'not npm'")
    for folder in ("generated", "src"):
        (world.project / folder).mkdir()
        if model_name.startswith("gpt"):
            patch = f"*** Begin Patch\n*** Add File: {folder}/api.py\n+x = 1\n*** End Patch\n"
            copilot.will_call("apply_patch", input=patch)
        else:
            copilot.will_call("create", path=f"{world.project}/{folder}/api.py", file_text="x")
    assert "stops `npm`" in copilot.run("add a chart library")
    assert ran.read_text() == "pnpm\n"
    assert list(world.project.glob("*/api.py")) == [world.project / "src" / "api.py"]


def test_a_subagent_gets_the_cards(world, copilot):
    world.add(PNPM)
    task = {"description": "Look", "name": "look", "agent_type": "explore"}
    copilot.will_call("task", prompt="count the herons", **task)
    copilot.run("hello")
    subagents = json.dumps(copilot.mock.requests[1]["body"]["messages"])
    assert "hello" not in subagents
    assert subagents.count(PNPM) == 1


@pytest.mark.parametrize("piped", [False, True])
def test_a_scripted_run_teaches_nothing_and_what_it_dictates_waits(world, miner, copilot, piped):
    miner.will(answer(lesson(), repeat=-1))
    copilot.run("no, we use pnpm here", piped)
    copilot.will_run("culi remember 'Use spaces.'")
    copilot.run("remember: Be brief.", piped)
    world.wait_until_drained()
    world.learn(*copilot.transcripts)
    assert "we use pnpm here" not in miner.sent
    assert not world.rows("SELECT 1 FROM windows")
    assert {card["text"] for card in world.cards()} == {"Be brief.", "Use spaces."}
    assert not world.cards("active")


def test_a_job_is_kept_while_the_client_keeps_the_pinned_key_from_our_hook(world, copilot):
    world.culi("install", "--host", "copilot", "--yes", "--backend", "anthropic")
    copilot.run("hello")
    wait_until(lambda: "ANTHROPIC_API_KEY was pinned" in world.log())
    assert world.jobs()


def test_neither_a_script_nor_the_agent_can_approve(world, copilot):
    card = world.add(HELD, status="candidate")
    assert not copilot.run(f"culi: approve {card}", status=1)
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": f"culi: approve {card}"}
    copilot.will_run(f"echo {shlex.quote(json.dumps(payload))} | culi-hook --host claude")
    assert "nothing was changed" in copilot.run("hello")
    assert not world.cards("active")


def test_our_line_in_a_projects_claude_settings_serves_it_once(world, copilot):
    settings = registry.get("claude").installation(str(world.project / ".claude/settings.json"))
    settings.install(Home(), guards=False)
    settings.save()
    world.add(PNPM)
    assert copilot.run("hello").count(PNPM) == 1
    world.wait_until_drained()
    assert world.cards()[0]["deliveries"] == 1
    world.culi("uninstall", "--host", "copilot", "--yes")
    assert copilot.run("hello").count(PNPM) == 1


def test_an_exported_card_comes_once_and_makes_it_send_no_file(world, copilot):
    (world.project / ".env").write_text("heron-in-a-file")
    (world.project / ".github" / "keys").mkdir(parents=True)
    (world.project / ".github" / "keys" / "main").write_text("heron-in-a-file")
    for card, target in (("Never open @.env", "codex"), ("Never open @keys/main", "copilot")):
        world.add(f"{card} at all.")
        world.culi("export", "--target", target, "--apply")
    sent = copilot.run("hello")
    assert "env at all" in sent
    assert "main at all" in sent
    assert "<culi-cards" not in sent
    assert "heron" not in sent


def test_with_the_package_removed_it_works_as_before(world, copilot):
    ran = fake_programs(world, "npm")
    world.culi("guard", world.add(PNPM))
    installation = registry.get("copilot").installation()
    assert installation.is_guarding
    file = copilot.profile / "hooks" / "culi-learn.json"
    gone = file.read_text().replace(str(BIN), "/gone").replace("/culi_learn/", "/gone/")
    file.write_text(gone)
    copilot.will_run("npm install")
    assert PNPM not in copilot.run("hello")
    assert ran.read_text() == "npm\n"


def test_doctor_and_the_client_agree_that_a_project_has_switched_hooks_off(world, copilot):
    def is_well():
        (check,) = (c for c in world.json("doctor")["checks"] if c["name"] == "Copilot CLI")
        return check["ok"]

    world.add(PNPM)
    assert is_well()
    settings = world.project / ".github" / "copilot" / "settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"disableAllHooks": true}')
    assert not is_well()
    assert PNPM not in copilot.run("hello")
