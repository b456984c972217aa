"""What every host must do: those in the registry, and a made-up one that is added to it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from culi_learn.hook.consent import see_session
from culi_learn.hosts import extensions, instructions, registry, targets
from culi_learn.hosts.moment import HookLine, Kind, Payload, Reply
from culi_learn.system.home import Home
from culi_learn.transcripts.events import Turn
from tests.hosts.agents import AGENTS
from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until

SLOW_MODULES = {"dataclasses", "enum", "pathlib", "re", "typing"}
UV = "Run tests with `uv run pytest`."


@pytest.fixture(params=[*registry.names(), "quill"])
def host(request):
    if request.param == "quill":
        return request.getfixturevalue("quill")
    return registry.get(request.param)


@pytest.fixture
def agent(world, host):
    return AGENTS[host.name](host, world.project)


def install(host, guards=False):
    installation = host.installation()
    installation.install(Home(), guards=guards)
    installation.save()
    return installation


def test_each_event_becomes_its_kind_of_moment(world, agent):
    for kind in agent.events:
        moment = agent.moment(kind, **agent.failing("pytest: command not found"))
        assert moment.kind == kind
        assert moment.host == agent.host.name
        assert moment.session_id == agent.session.id
        assert moment.started_in == str(world.project)


def test_a_prompt_gives_what_was_typed(agent):
    assert agent.moment(Kind.PROMPT, **agent.prompting("use pnpm")).prompt == "use pnpm"


def test_a_shell_call_gives_its_command(agent):
    moment = agent.moment(Kind.TOOL_USE, **agent.running("make test"))
    assert moment.command == "make test"
    assert not moment.edits


def test_a_write_gives_its_path_and_its_new_text(agent):
    moment = agent.moment(Kind.TOOL_USE, **agent.writing("src/app.py", "npm install"))
    assert moment.paths == ("src/app.py",)
    assert [(edit.path, edit.new_text) for edit in moment.edits] == [("src/app.py", "npm install")]
    assert not moment.command


@pytest.mark.parametrize("odd", [None, 1, "", "\ud83d", [[]], {"command": 1, "file_path": "a"}])
def test_odd_fields_raise_nothing(agent, odd):
    calls = agent.prompting("a") | agent.running("a") | agent.writing("a", "a") | agent.failing("a")
    for kind, event in agent.events.items():
        fields = dict.fromkeys(agent.payload(kind, **calls).keys() - {"hook_event_name"}, odd)
        moment = agent.host.hook.moment(Payload(fields, HookLine(["--event", event])))
        assert moment.kind in (kind, Kind.OTHER)


def test_an_empty_reply_allows_nothing(agent):
    payload = Payload(agent.payload(Kind.TOOL_USE), HookLine([]))
    assert "allow" not in json.dumps(agent.host.hook.output(payload, Reply()))


def test_every_installed_event_is_one_that_the_hook_knows(host):
    assert install(host, guards=True).commands.keys() <= host.hook.kinds.keys()


def test_a_second_install_changes_nothing(host):
    assert install(host).is_changed
    assert not install(host).is_changed
    assert not host.installation().missing_events(guards=False)


def test_the_hook_before_a_tool_comes_and_goes_with_the_guards(host):
    install(host)
    before = Path(host.installation_path).read_bytes()
    assert host.installation().missing_events(guards=True)
    for guards in (True, False):
        installation = host.installation()
        installation.set_guards(Home(), guards=guards)
        installation.save()
        assert host.installation().is_guarding == guards
    assert Path(host.installation_path).read_bytes() == before


def test_guards_alone_install_nothing(host):
    installation = host.installation()
    installation.set_guards(Home(), guards=True)
    assert not installation.is_changed


def test_it_is_installed_checked_and_purged_by_the_commands(world, agent):
    agent.profile.mkdir(exist_ok=True)
    installed = world.json("install", "--yes", "--backend", "offline")
    assert installed["hosts"] == {agent.host.name: agent.host.installation_path}
    checks = {check["name"]: check for check in world.json("doctor")["checks"]}
    off = agent.host.installation().switched_off()
    assert checks[agent.host.title]["ok"] == (off is None)
    agent.fire(Kind.START)
    assert list((world.home / "sessions").iterdir())
    assert world.json("uninstall", "--purge", "--yes")["changed"] == [agent.host.installation_path]
    assert not agent.host.installation().commands
    assert not world.home.exists()


def test_it_gets_cards_at_the_start_at_a_prompt_and_after_a_failure(world, agent):
    install(agent.host)
    world.add(PNPM)
    reply = agent.fire(Kind.START)
    assert PNPM in agent.context(reply)
    assert "now active" in agent.notice(reply)
    world.add("Use tabs.")
    assert "Use tabs." in agent.context(agent.fire(Kind.PROMPT, **agent.prompting("carry on")))
    world.add(UV, kind="fix", failed="pytest", worked="uv run pytest", failure="command not found")
    call = agent.running("pytest") | agent.failing("bash: pytest: command not found")
    assert UV in agent.context(agent.fire(Kind.FAILURE, **call))


def test_a_guard_stops_its_command_and_no_other(world, agent):
    world.culi("install", "--host", agent.host.name, "--yes", "--backend", "offline")
    world.culi("guard", world.add(PNPM), "--pattern", "npm install", "--yes")
    assert PNPM in agent.denial(agent.fire(Kind.TOOL_USE, **agent.running("npm install")))
    assert agent.fire(Kind.TOOL_USE, **agent.running("pnpm install")) == {}


def test_a_session_is_mined_when_it_ends(world, model, agent):
    install(agent.host)
    model.will(answer(lesson()))
    agent.fire(Kind.START)
    agent.session.user("add a date picker").agent("I will run npm install.")
    agent.session.user("no, we use pnpm here").agent("Switching to pnpm.")
    agent.fire(Kind.SESSION_END)
    wait_until(lambda: world.cards() or world.log())
    assert [card["text"] for card in world.cards()] == [PNPM], world.log()


def test_a_scan_finds_its_sessions(world, agent):
    agent.session.user("add a date picker").agent("Done.")
    assert world.json("scan")["hosts"] == {agent.host.name: 1}


def test_a_session_is_read_on_from_its_bookmark(agent):
    sessions = agent.host.sessions
    key = agent.moment(Kind.START).transcript
    agent.session.user("first").agent("Done.")
    with sessions.open(key) as reading:
        reading.read(lambda event: None)
        bookmark = reading.bookmark(str)
    before = sessions.stamp(key)
    agent.session.user("second").agent("Done.")
    events = []
    with sessions.open(key, bookmark) as reading:
        reading.read(events.append)
    assert [event.text for event in events if isinstance(event, Turn)] == ["second"]
    assert sessions.stamp(key) != before


@pytest.mark.parametrize("kind", [Kind.START, Kind.PROMPT, Kind.TOOL_USE, Kind.TURN_END])
def test_the_hook_loads_only_this_hosts_hook_and_nothing_slow(world, agent, kind):
    world.add(PNPM)
    program = (
        "import sys; sys.executable = '/no/such/python'; before = set(sys.modules)\n"
        "from culi_learn.hook.main import main; main()\n"
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    line = ["--host", agent.host.name, "--event", agent.events[kind]]
    payload = agent.payload(kind, **agent.prompting("add pnpm"), **agent.running("make"))
    done = subprocess.run(
        [sys.executable, "-c", program, *line],
        input=json.dumps(payload),
        capture_output=True,
        text=True,
    )
    loaded = set(done.stderr.split())
    own = f"culi_learn.hosts.{agent.host.name}"
    folders = tuple(f"culi_learn.hosts.{name}" for name in registry.names())
    assert {module for module in loaded if module.startswith(folders)} == {own, f"{own}.hook"}
    assert not loaded & SLOW_MODULES


def test_what_is_written_to_its_instruction_file_is_loaded(world, host):
    for folder in (str(world.project), ""):
        change = host.files.context_change(folder, {"cards": "- Use tabs."})
        change.write()
        assert "- Use tabs." in host.files.loaded(folder)[change.path]
        assert instructions.is_instruction_name(change.path.name)
        assert instructions.is_for_an_agent(change.path.name)
        assert instructions.is_in_a_profile(change.path) == (folder == "")
    assert "Use tabs." in instructions.instruction_lines(str(world.project))


def test_an_exported_card_is_not_delivered_as_well(world, agent):
    world.repo()
    install(agent.host)
    world.add(PNPM)
    world.culi("export", "--target", agent.host.name, "--apply")
    assert PNPM in agent.host.files.context_file(world.project).read_text()
    assert not agent.context(agent.fire(Kind.START))


@pytest.mark.parametrize("kind", extensions.KINDS)
def test_an_extension_is_found_where_it_was_written(world, host, kind):
    draft = extensions.Extension(kind, "release", "Cut a release.", "See @.env", ("c1",))
    path = extensions.path_of(host, str(world.project), draft)
    path.parent.mkdir(parents=True)
    path.write_text(extensions.render(host, draft))
    (found,) = extensions.installed(host, str(world.project))
    assert found.untouched
    assert found.extension.name == "release"
    assert " @" not in path.read_text()
    assert instructions.is_for_an_agent(path.relative_to(world.project).as_posix())


def test_it_is_named_by_its_name_and_by_its_instruction_file(host):
    assert targets.parse_host(host.name.upper(), "--host") == host
    assert targets.parse_host(host.files.context_names[-1], "--target") == host


def test_its_agents_shell_is_recognised(host, monkeypatch):
    assert not registry.in_agents_shell()
    monkeypatch.setenv(host.shell_marks[0], "1")
    assert registry.in_agents_shell()


def test_a_session_leaves_our_sight_when_it_ends(world, agent):
    agent.session.user("add a date picker").agent("Done.")
    assert not see_session(Home(), agent.moment(Kind.TURN_END)).closed_at
    assert see_session(Home(), agent.moment(Kind.SESSION_END)).closed_at
