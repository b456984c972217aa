"""The quick line that `culi install` writes, and the lines that the first release wrote."""

import json
import shutil
from pathlib import Path

import pytest

import culi_learn
from culi_learn.hook.old_lines import lacks_tool_moments
from culi_learn.hosts import installation, registry
from culi_learn.hosts.installation import hook_arguments, shell_line
from culi_learn.setup import wiring
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from scripts import write_hooks
from tests.hosts.agents import run_line
from tests.setup.test_install import commands, every_host, failures, install, settings
from tests.support.answers import PNPM
from tests.support.systems import with_sh
from tests.support.world import BIN

SESSION = dict.fromkeys(("SessionStart", "SessionEnd"), "")
TURNS = dict.fromkeys(("UserPromptSubmit", "SubagentStart", "Stop"), "")
RELEASED = {
    "claude": SESSION | TURNS | {"PostToolUseFailure": "Bash|Read"},
    "codex": SESSION | TURNS | {"PostToolUse": "Bash"},
    "gemini": SESSION
    | {"BeforeAgent": "", "AfterAgent": "", "AfterTool": "run_shell_command|read_file"},
}
RELEASED_GUARD = {
    "claude": {"PreToolUse": "Bash"},
    "codex": {"PreToolUse": "Bash"},
    "gemini": {"BeforeTool": "run_shell_command"},
}


def install_as_released(world, host, matchers, **other_settings):
    world.configure('backend = "offline"')
    line = shell_line(hook_arguments(registry.get(host), Home()))
    hooks = {}
    for event, matcher in matchers.items():
        group = {"hooks": [{"type": "command", "command": line, "timeout": 3}]}
        if matcher:
            group["matcher"] = matcher
        hooks[event] = [group]
    file = settings(world, host, {"hooks": hooks, **other_settings})
    wiring.save(Home(), [registry.get(host).installation()])
    return file


def details(world):
    return " ".join(check["detail"] for check in world.json("doctor")["checks"])


def start(world, line):
    return json.dumps(run_line(line, world.session().payload("SessionStart")))


@every_host
@with_sh
def test_install_adds_the_moments_that_the_release_lacked(world, host):
    assert not lacks_tool_moments(Home(), host)
    file = install_as_released(world, host, RELEASED[host])
    assert lacks_tool_moments(Home(), host)
    assert f"`culi install --host {host}` adds" in details(world)
    assert "culi install" not in failures(world)
    install(world, "--host", host)
    assert not lacks_tool_moments(Home(), host)
    assert "` adds" not in details(world)
    once = file.read_bytes()
    install(world, "--host", host)
    assert file.read_bytes() == once
    world.culi("uninstall")
    assert json.loads(file.read_bytes()) == {}


@with_sh
def test_codex_keeps_each_line_that_was_approved_where_it_stands(world):
    file = install_as_released(world, "codex", RELEASED["codex"] | RELEASED_GUARD["codex"])
    before = json.loads(file.read_bytes())["hooks"]
    world.culi("guard", world.add(PNPM), "--pattern", "npm", "--yes")
    install(world, "--host", "codex")
    after = json.loads(file.read_bytes())["hooks"]
    assert {event: groups[:1] for event, groups in after.items()} == before
    assert "apply_patch" in after["PreToolUse"][1]["matcher"]
    assert "apply_patch" in after["PostToolUse"][1]["matcher"]


@every_host
def test_a_guard_on_an_old_installation_covers_the_tools_that_write(world, host):
    install_as_released(world, host, RELEASED[host] | RELEASED_GUARD[host])
    assert not registry.get(host).installation().is_guarding
    world.culi("guard", world.add(PNPM), "--pattern", "npm", "--yes")
    assert registry.get(host).installation().is_guarding
    assert not lacks_tool_moments(Home(), host)


@every_host
def test_taking_a_guard_away_adds_no_hook(world, host):
    file = install_as_released(world, host, RELEASED[host])
    before = file.read_bytes()
    world.culi("guard", world.add(PNPM), "--off")
    assert file.read_bytes() == before


@with_sh
def test_doctor_fails_old_lines_only_for_a_guard_that_they_cannot_serve(world):
    install_as_released(world, "claude", RELEASED["claude"] | RELEASED_GUARD["claude"])
    card = world.add(PNPM)
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(pattern=["npm"]), Strength.BLOCK)
    assert failures(world) == ""
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["package-lock.json"]), Strength.BLOCK)
    assert "tools that write files" in failures(world)


def test_an_old_guard_beside_a_plugin_is_no_old_installation(world):
    plugins = {"culi-learn@market": True}
    install_as_released(world, "claude", RELEASED_GUARD["claude"], enabledPlugins=plugins)
    assert not lacks_tool_moments(Home(), "claude")
    assert "` adds" not in details(world)


def test_the_plugin_stands_back_only_for_the_tools_that_the_settings_cover(world):
    def is_denied(tool):
        call = {"tool_name": tool, "tool_input": {"command": "npm i"}}
        line = f"CULI_HOME='{world.home}' {plugin}"
        return "deny" in json.dumps(run_line(line, world.session().payload("PreToolUse", **call)))

    (world.bin / "culi-hook").symlink_to(BIN / "culi-hook")
    plugin = commands(write_hooks.FOLDER / "hooks.json")["PreToolUse"]
    world.culi("guard", world.add(PNPM), "--pattern", "npm", "--yes")
    install_as_released(world, "claude", RELEASED["claude"])
    assert is_denied("Bash")
    install_as_released(world, "claude", RELEASED["claude"] | RELEASED_GUARD["claude"])
    assert not is_denied("Bash")
    assert is_denied("Monitor")
    install(world, "--host", "claude")
    assert not is_denied("Monitor")


@pytest.fixture
def package(world, monkeypatch):
    """A copy of the package in an awkward folder, which the installed lines name."""
    parent = world.root / "Sam Lee's $packages"
    shutil.copytree(Path(culi_learn.__file__).parent, parent / "culi_learn")
    monkeypatch.setattr(installation, "_PACKAGE_PARENT", parent)
    world.configure('backend = "offline"')
    settings = registry.get("claude").installation()
    settings.install(Home(), guards=False)
    wiring.save(Home(), [settings])
    world.add(PNPM)
    return parent / "culi_learn"


@with_sh
def test_the_quick_line_needs_no_launcher_and_loads_no_module_of_the_project(world, package):
    for name in ("select.py", "culi_learn.py", "sitecustomize.py"):
        (world.project / name).write_text("raise SystemExit")
        (package.parent / name).write_text("raise SystemExit")
    line = commands(settings(world))["SessionStart"].replace("/culi-hook", "/gone")
    assert PNPM in start(world, f"PYTHONPATH=. {line}")


@with_sh
def test_when_the_package_has_moved_the_launcher_serves_and_doctor_says_so(world, package):
    assert "slowly" not in details(world)
    shutil.rmtree(package)
    assert PNPM in start(world, commands(settings(world))["SessionStart"])
    assert "slowly" in details(world)
    assert failures(world) == ""


@with_sh
def test_when_the_package_is_gone_nothing_is_blocked(world, package):
    shutil.rmtree(package)
    line = commands(settings(world))["PreToolUse"].replace("/culi-hook", "/gone")
    assert start(world, line) == "{}"


@with_sh
def test_a_failure_in_the_quick_line_is_logged(world, package):
    assert run_line(commands(settings(world))["Stop"], {"hook_event_name": "Stop"}) == {}
    assert "without a transcript_path" in world.log()
