"""What every host must do: those in the registry, and a made-up one that is added to it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from culi_learn.hook.consent import see_session
from culi_learn.hook.old_lines import lacks_tool_moments
from culi_learn.hosts import extensions, instructions, registry, targets
from culi_learn.hosts.moment import HookLine, Kind, Payload, Reply
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.transcripts.events import Turn
from tests.hosts.every_agent import AGENTS
from tests.support.answers import PNPM, answer, lesson
from tests.support.crowd import crowd_the_start, placed
from tests.support.systems import HAS_HOOK_SHELL, IS_WINDOWS, NO_PYTHON
from tests.support.world import wait_until

SLOW_MODULES = {"dataclasses", "enum", "pathlib", "re", "typing"}
GENERATED = "Never edit files under generated/."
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
        fields = {}
        if kind != Kind.TOOL_RESULT:
            fields = agent.failing("pytest: command not found")
        moment = agent.moment(kind, **fields)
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


def test_a_read_gives_its_path_and_no_edit(agent):
    moment = agent.moment(Kind.TOOL_RESULT, **agent.reading("logo.png"))
    assert moment.paths == ("logo.png",)
    assert not moment.edits


def test_a_write_says_whether_its_file_is_new_and_what_it_replaces(world, agent):
    (new,) = agent.moment(Kind.TOOL_USE, **agent.writing("app.py", "after")).edits
    assert new.is_new_file
    (world.project / "app.py").write_text("before")
    (old,) = agent.moment(Kind.TOOL_USE, **agent.writing("app.py", "after")).edits
    assert not old.is_new_file
    assert old.old_text == "before"


def test_with_no_guard_a_tool_call_starts_one_process(agent):
    install(agent.host)
    assert agent.processes(agent.running("make")) == 1
    assert agent.processes(agent.reading("logo.png")) == 1
    assert agent.processes(agent.writing("app.py", "")) == 1


@pytest.mark.parametrize("odd", [None, 1, "", "\ud83d", [[]], {"command": 1, "file_path": "a"}])
def test_odd_fields_raise_nothing(agent, odd):
    calls = agent.prompting("a") | agent.running("a") | agent.writing("a", "a") | agent.failing("a")
    for kind, event in agent.events.items():
        fields = dict.fromkeys(agent.payload(kind, **calls).keys() - {"hook_event_name"}, odd)
        moment = agent.host.hook.moment(Payload(fields, HookLine(["--event", event])))
        assert moment.kind in (kind, Kind.TOOL_RESULT, Kind.OTHER)


def test_an_empty_reply_allows_nothing(agent):
    payload = Payload(agent.payload(Kind.TOOL_USE), HookLine([]))
    assert "allow" not in json.dumps(agent.host.hook.output(payload, Reply()))


def test_every_installed_event_is_one_that_the_hook_knows(host):
    assert install(host, guards=True).commands.keys() <= host.hook.kinds.keys()


def test_a_second_install_changes_nothing(host):
    assert install(host).is_changed
    assert not install(host).is_changed
    assert not host.installation().missing_events(guards=False)


def test_what_guards_add_goes_with_them(host):
    install(host)
    before = Path(host.installation_path).read_bytes()
    installation = host.installation()
    installation.set_guards(Home(), guards=True)
    installation.save()
    assert host.installation().is_guarding
    installation = host.installation()
    installation.set_guards(Home(), guards=False)
    installation.save()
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
    if HAS_HOOK_SHELL:
        assert checks[agent.host.title]["ok"] == (off is None)
    assert "moments" not in checks
    assert not lacks_tool_moments(Home(), agent.host.name)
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
    assert ("now active" in agent.notice(reply)) == agent.shows_notices
    world.add("Use tabs.")
    assert "Use tabs." in agent.context(agent.fire(Kind.PROMPT, **agent.prompting("carry on")))
    world.add(UV, kind="fix", failed="pytest", worked="uv run pytest", failure="command not found")
    call = agent.running("pytest") | agent.failing("bash: pytest: command not found")
    assert UV in agent.context(agent.fire(Kind.FAILURE, **call))


def test_a_guard_stops_its_command_and_no_other(world, agent):
    world.culi("install", "--host", agent.host.name, "--yes", "--backend", "offline")
    world.culi("guard", world.add(PNPM), "--pattern", "npm install", "--yes")
    assert PNPM in agent.denial(agent.fire(Kind.TOOL_USE, **agent.running("npm install")))
    assert not agent.denial(agent.fire(Kind.TOOL_USE, **agent.running("pnpm install")))


def test_a_typed_command_stops_the_prompt_and_the_next_prompt_shows_its_effect(world, agent):
    install(agent.host)
    card = world.add(PNPM, status="candidate")
    agent.session.user("hello")
    agent.fire(Kind.START)
    reply = agent.fire(Kind.PROMPT, **agent.prompting(f"culi: approve {card}"))
    assert agent.answer(reply).startswith("culi: ")
    assert not agent.context(reply)
    wait_until(lambda: PNPM in agent.context(agent.fire(Kind.PROMPT, **agent.prompting("go on"))))


@pytest.mark.parametrize("is_own_agent", [True, False])
def test_no_agent_approves_by_running_the_hook_itself(world, agent, is_own_agent, monkeypatch):
    install(agent.host)
    card = world.add(PNPM, status="candidate")
    agent.session.user("hello")
    marks = agent.host.shell_marks
    if not is_own_agent:
        marks = [mark for mark in registry.shell_marks() if mark not in marks][:1]
    for mark in marks:
        with monkeypatch.context() as shell:
            shell.setenv(mark, "1")
            reply = agent.fire(Kind.PROMPT, **agent.prompting(f"culi: approve {card}"))
        assert "nothing was changed" in agent.answer(reply)
    assert not world.cards("active")


def test_a_sentence_after_our_name_reaches_the_agent(world, agent):
    install(agent.host)
    reply = agent.fire(Kind.PROMPT, **agent.prompting("culi: why is this tool so slow?"))
    assert not agent.answer(reply)
    assert ("the agent got it" in agent.notice(reply)) == agent.shows_notices


def test_a_typed_command_is_no_turn_to_learn_from(agent):
    if agent.host.name == "quill":
        pytest.skip("its reader takes each row as it is")
    agent.session.user("culi: reject c1a2b3c").agent("Stopped.").user("No, use pnpm.")
    events = []
    with agent.host.sessions.open(agent.moment(Kind.START).transcript) as reading:
        reading.read(events.append)
    assert [event.text for event in events if isinstance(event, Turn)] == ["No, use pnpm."]


def test_a_file_guard_stops_its_write_and_no_other(world, agent):
    card = world.add(GENERATED)
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["generated/**"]), Strength.BLOCK)
    world.culi("install", "--host", agent.host.name, "--yes", "--backend", "offline")
    assert GENERATED in agent.denial(agent.call(agent.writing("generated/api.py", "x"))[0])
    assert not agent.denial(agent.call(agent.writing("src/api.py", "x"))[0])
    assert not agent.denial(agent.call(agent.reading("generated/logo.png"))[0])


@pytest.mark.parametrize("guards", [False, True])
def test_a_card_comes_once_at_its_file_or_before_its_command(world, agent, guards):
    def told(call):
        return "".join(map(agent.context, agent.call(call)))

    crowd_the_start(world)
    placed(world, GENERATED, paths=("generated/**",))
    placed(world, UV, commands=("git commit",))
    install(agent.host, guards)
    assert GENERATED not in agent.context(agent.fire(Kind.START))
    assert not told(agent.running("ls"))
    assert told(agent.writing("generated/api.py", "x")).count(GENERATED) == 1
    assert not told(agent.writing("generated/api.py", "x"))
    assert told(agent.running("git status")).count(UV) == 1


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
        f"import sys; sys.executable = {NO_PYTHON!r}; before = set(sys.modules)\n"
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
    is_spawning = IS_WINDOWS and kind == Kind.TURN_END  # with no fork, that takes `subprocess`
    assert is_spawning or not loaded & SLOW_MODULES


def test_what_is_written_to_its_instruction_file_is_loaded(world, host):
    folders = [str(world.project)]
    if host.files.profile_context_names != ():
        folders.append("")
    for folder in folders:
        change = host.files.context_change(folder, {"cards": "- Use tabs."})
        change.write()
        assert "- Use tabs." in host.files.loaded(folder)[change.path]
        assert instructions.is_instruction_name(change.path.name)
        assert instructions.is_for_an_agent(change.path.name)
        assert instructions.is_in_a_profile(change.path) == (folder == "")
    assert host.name in instructions.hosts_by_line(str(world.project))["Use tabs."]


def test_mining_knows_which_instructions_its_agent_was_told(world, model, agent):
    others_file = ".cursor/rules/own.mdc"
    if agent.host.name == "cursor":
        others_file = "GEMINI.md"
    agent.host.files.context_change(world.project, {"cards": "- Use tabs."}).write()
    (world.project / ".cursor" / "rules").mkdir(parents=True)
    (world.project / others_file).write_text(f"---\nalwaysApply: true\n---\n- {PNPM}\n")
    agent.session.user("add a date picker").agent("I will run npm install.")
    agent.session.user("no, we use pnpm here").agent("Switching to pnpm.")
    world.learn(agent.moment(Kind.TURN_END).transcript)
    assert "Use tabs." in model.data(0)["instructions"]
    assert PNPM not in model.data(0)["instructions"]
    assert PNPM in model.data(0)["other_agents"]


def test_an_exported_card_is_not_delivered_as_well(world, agent):
    world.repo()
    install(agent.host)
    world.add(PNPM)
    world.culi("export", "--target", agent.host.name, "--apply")
    assert PNPM in agent.host.files.context_file(world.project).read_text()
    assert not agent.context(agent.fire(Kind.START)).strip()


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
    file = host.files.context_names[-1]
    if "/" not in file:  # several hosts may read it
        assert targets.parse_host(file, "--target").files.context_names[-1] == file


def test_its_agents_shell_is_recognised(host, monkeypatch):
    assert not registry.in_agents_shell()
    monkeypatch.setenv(host.shell_marks[0], "1")
    assert registry.in_agents_shell()


def test_a_session_leaves_our_sight_when_it_ends(world, agent):
    agent.session.user("add a date picker").agent("Done.")
    assert not see_session(Home(), agent.moment(Kind.TURN_END)).closed_at
    assert see_session(Home(), agent.moment(Kind.SESSION_END)).closed_at
