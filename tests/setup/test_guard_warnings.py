"""`culi guard` and `culi status` say that a guard is on only where it can act."""

import json
import shutil

import pytest

from culi_learn.hosts import registry
from culi_learn.hosts.codex.install import approval_hash
from culi_learn.hosts.installation import Installation, hook_arguments, shell_line
from culi_learn.setup.hook_health import where_guards_act
from culi_learn.system.home import Home
from tests.setup.test_install import settings
from tests.setup.test_kept_settings import Machine, install_here, problems
from tests.support.answers import PNPM
from tests.support.systems import with_sh


def guard(world, *flags):
    done = world.culi("guard", world.add(PNPM), *(flags or ("--pattern", "npm")), "--yes")
    assert done.returncode == 0
    return done.stdout, " ".join(done.stderr.split())


def test_healthy_hooks_get_no_warning(world):
    install_here("claude")
    install_here("gemini")
    told, warned = guard(world)
    assert "It is on in Claude Code, Gemini CLI," in told
    assert not warned


def test_without_hooks_it_asks_for_an_installation(world):
    assert "once you run `culi install`" in guard(world)[0]


@with_sh
def test_a_line_from_the_users_folder_acts_until_its_program_goes(world, monkeypatch):
    sam = Machine(world, monkeypatch, "sam")
    sam.install("claude")
    assert "~/" in sam.file("claude").read_text(encoding="utf-8")
    assert where_guards_act(Home(), on_files=True) == (["Claude Code"], [])
    shutil.rmtree(sam.tools)
    hosts, (problem,) = where_guards_act(Home(), on_files=True)
    assert not hosts
    assert "is not there" in problem.detail


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_windows_entries_act_on_windows(world, monkeypatch, host):
    monkeypatch.setattr(Installation, "platform", "win32")
    install_here(host, guards=True)
    assert where_guards_act(Home(), on_files=True) == ([registry.get(host).title], [])


@with_sh
def test_entries_that_were_synced_from_windows_stop_nothing(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Installation, "platform", "win32")
        install_here("gemini")
    told, warned = guard(world)
    assert "stops nothing yet" in told
    assert "written for another system" in warned


def test_a_read_only_file_is_named_beside_a_host_that_works(world):
    install_here("claude")
    install_here("gemini")
    settings(world, "gemini").chmod(0o444)
    told, warned = guard(world)
    assert "It is on in Claude Code, from" in told
    assert "Gemini CLI: " in warned
    assert "entries to paste" in warned
    (problem,) = world.json("status")["hook_problems"]
    assert "entries to paste" in problem["fix"]


@pytest.fixture
def released_and_read_only(world):
    line = shell_line(hook_arguments(registry.get("claude"), Home()))
    group = {"hooks": [{"type": "command", "command": line}]}
    hooks = {on.event: [group] for on in registry.get("claude").installation_class.hooks}
    hooks["PreToolUse"] = [group | {"matcher": "Bash"}]
    settings(world, "claude", {"hooks": hooks}).chmod(0o444)


@with_sh
def test_an_old_hook_guards_commands_but_not_files(world, released_and_read_only):
    assert "It is on in Claude Code," in guard(world)[0]
    assert problems() == ""
    told, warned = guard(world, "--path", "dist/")
    assert "stops nothing yet" in told
    assert "tools that write files" in warned
    assert "tools that write files" in problems()


def test_an_old_hook_on_windows_misses_powershell(world, released_and_read_only, monkeypatch):
    guard(world)
    monkeypatch.setattr(Installation, "platform", "win32")
    assert "some tools that run commands" in problems()


def test_hooks_that_are_switched_off_stop_nothing(world):
    install_here("claude")
    kept = json.loads(settings(world).read_bytes())
    settings(world, "claude", kept | {"disableAllHooks": True})
    told, warned = guard(world)
    assert "stops nothing yet" in told
    assert "disableAllHooks" in warned


def test_in_codex_only_the_guards_own_hooks_need_approval(world):
    install_here("codex")
    told, warned = guard(world)
    assert "stops nothing yet" in told
    assert "not yet approved" in warned
    codex = registry.get("codex").installation()
    config = ""
    for entry in codex.entries("PreToolUse"):
        name = "{}:pre_tool_use:{}:{}".format(codex.path, *entry.position)
        approval = approval_hash("pre_tool_use", entry.hook)
        config += f"[hooks.state.'{name}']\ntrusted_hash = '{approval}'\n"
    settings(world, "codex").with_name("config.toml").write_text(config, encoding="utf-8")
    assert where_guards_act(Home(), on_files=True) == (["Codex"], [])


def test_a_home_behind_a_link_is_the_same_home(world, monkeypatch):
    install_here("claude")
    (world.root / "link").symlink_to(world.home)
    monkeypatch.delenv("CULI_HOME")
    assert where_guards_act(Home(world.root / "link"), on_files=False) == (["Claude Code"], [])
