"""Settings as people keep them: with comments, synced, read-only or broken."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from culi_learn.hosts import installation, registry
from culi_learn.hosts.installation import hook_arguments, shell_line
from culi_learn.hosts.other_machines import WRITTEN
from culi_learn.setup import hook_health, wiring
from culi_learn.store.database import scratch_copy
from culi_learn.system.home import Home
from culi_learn.system.launchers import has_its_python
from culi_learn.system.markers import PROBE_EVENT
from tests.setup.test_install import commands, every_host, failures, install, settings
from tests.support.answers import PNPM
from tests.support.systems import HAS_HOOK_SHELL, not_on_windows
from tests.support.world import BIN

COMMENTED = b"""// Sam's settings
{
  "ui": {"theme": "https://x/*y*/"}, /* dark */
  "hooks": {
    // lint first
    "SessionStart": [{"hooks": [{"type": "command", "command": "lint"}]}] // keep
  }
}
"""


def install_here(host, guards=False):
    planned = registry.get(host).installation()
    planned.install(Home(), guards=guards)
    wiring.save(Home(), [planned])
    return planned.is_changed


def problems():
    with scratch_copy(Home()) as db:
        return " ".join(problem.detail for problem in hook_health.problems(Home(), db))


def test_comments_stay_through_install_and_uninstall(world):
    file = settings(world, "gemini", COMMENTED)
    assert install(world, "--backend", "offline").returncode == 0
    assert all(comment in file.read_text() for comment in ("Sam's", "dark", "first", "keep"))
    assert failures(world) == "" or not HAS_HOOK_SHELL
    world.culi("uninstall")
    assert file.read_bytes() == COMMENTED


class Machine:
    """One user's folder, with the package installed below it."""

    def __init__(self, world, monkeypatch, user, tools="my tools", data=""):
        self.folder = world.root / user
        self.tools = self.folder / tools
        self.home = self.folder / (data or ".local/share/culi-learn")
        self._monkeypatch = monkeypatch
        self.tools.mkdir(parents=True)
        (self.tools / "culi-hook").symlink_to(BIN / "culi-hook")
        (self.tools / "python").symlink_to(os.path.realpath(sys.executable))

    def install(self, host, guards=False):
        self._monkeypatch.setenv("HOME", str(self.folder))
        self._monkeypatch.setenv("CULI_HOME", str(self.home))
        self._monkeypatch.setattr(sys, "executable", str(self.tools / "python"))
        self._monkeypatch.setattr(sysconfig, "get_path", lambda name: str(self.tools))
        return install_here(host, guards)

    def file(self, host):
        return self.folder / f".{host}" / registry.get(host).installation_class.file_name

    def send(self, host, other):
        other.file(host).parent.mkdir(exist_ok=True)
        shutil.copy(self.file(host), other.file(host))

    def home_used(self, host):
        line = commands(self.file(host))["SessionStart"]
        payload = json.dumps({"hook_event_name": PROBE_EVENT})
        env = {"HOME": str(self.folder)}
        done = subprocess.check_output(line, shell=True, input=payload, env=env, text=True)
        return json.loads(done)["home"]


@every_host
def test_synced_settings_work_under_another_user_name(world, monkeypatch, host):
    sam = Machine(world, monkeypatch, "sam")
    slee = Machine(world, monkeypatch, "slee")
    sam.install(host)
    slee.install(host)
    sam.send(host, slee)
    assert slee.home_used(host) == str(slee.home)
    assert sam.home_used(host) == str(sam.home)
    assert not slee.install(host)


@every_host
@pytest.mark.parametrize("difference", [{"tools": "pipx"}, {"data": "Library/culi-learn"}])
def test_machines_that_differ_settle_on_one_text(world, monkeypatch, host, difference):
    sam = Machine(world, monkeypatch, "sam", **difference)
    slee = Machine(world, monkeypatch, "slee")
    slee.install(host)
    sam.install(host, guards=True)
    sam.send(host, slee)
    slee.install(host)
    slee.send(host, sam)
    assert not sam.install(host, guards=True)
    assert not slee.install(host)
    assert sam.home_used(host) == str(sam.home)
    assert slee.home_used(host) == str(slee.home)


def test_a_place_that_this_machine_has_left_is_dropped(world, monkeypatch):
    before = Machine(world, monkeypatch, "sam", tools="old-place")
    before.install("claude")
    shutil.rmtree(before.tools)
    assert "is not there" in problems()
    Machine(world, monkeypatch, "sam", tools="new-place").install("claude")
    assert "old-place" not in before.file("claude").read_text()
    assert problems() == ""


def test_a_released_line_with_another_users_home_uses_this_one(world, monkeypatch):
    slee = Machine(world, monkeypatch, "slee")
    slee.install("codex")
    sams_home = Home(world.root / "sam" / ".local" / "share" / "culi-learn")
    hook = {"command": shell_line(hook_arguments(registry.get("codex"), sams_home))}
    slee.file("codex").write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    assert slee.home_used("codex") == str(slee.home)


def test_codex_keeps_an_approved_line_that_spells_out_the_users_folder(world, monkeypatch):
    sam = Machine(world, monkeypatch, "sam")
    with monkeypatch.context() as patch:
        patch.setattr(installation, "from_home", str)
        sam.install("codex")
    (sam.home / WRITTEN).unlink()
    assert not sam.install("codex")


@pytest.mark.parametrize("break_it", ["text", "folder", "utf-16"])
def test_one_unreadable_file_stops_no_other_host(world, break_it):
    world.configure('backend = "offline"')
    install_here("claude")
    install_here("gemini")
    file = settings(world)
    text = file.read_text()
    file.unlink()
    if break_it == "folder":
        file.mkdir()
    elif break_it == "utf-16":
        file.write_text(text, "utf-16")
    else:
        file.write_text(text + ",")
    guard = world.culi("guard", world.add(PNPM), "--pattern", "npm", "--yes")
    assert "It is on in Gemini CLI," in guard.stdout
    assert "Claude Code: its settings cannot be read" in world.culi("status").stdout
    checks = {check["name"]: check["ok"] for check in world.json("doctor")["checks"]}
    assert (checks["Claude Code"], checks["Gemini CLI"]) == (False, HAS_HOOK_SHELL)
    world.culi("uninstall")
    assert json.loads(settings(world, "gemini").read_text()) == {}


def test_a_link_into_a_read_only_store_gets_the_entries_to_paste(world):
    stored = world.root / "store.json"
    stored.write_text("{}")
    stored.chmod(0o444)
    settings(world, "claude", b"").unlink()
    settings(world).symlink_to(stored)
    done = install(world, "--host", "claude", "--host", "gemini", "--backend", "offline")
    assert done.returncode == 2
    assert "read-only" in done.stderr
    assert stored.read_text() == "{}"
    assert commands(settings(world, "gemini"))
    assert "none of our hooks" in problems()

    stored.chmod(0o644)
    stored.write_text(done.stdout[done.stdout.index("{") :])
    stored.chmod(0o444)
    assert failures(world) == ""
    assert install(world, "--host", "claude").returncode == 0
    assert "Remove the hooks that name culi-hook" in world.culi("uninstall").stderr
    assert json.loads(settings(world, "gemini").read_text()) == {}


def test_status_tells_in_one_line_of_hooks_that_have_stopped(world):
    world.configure('backend = "offline"')
    install_here("claude")
    install_here("gemini")
    healthy = world.culi("status").stdout.splitlines()
    assert problems() == ""
    settings(world, "claude", {})
    settings(world, "gemini").unlink()
    *same, told = world.culi("status").stdout.splitlines()
    assert same == healthy
    assert "none of our hooks, and 1 more" in told
    assert "`culi install --host claude`" in told
    world.culi("uninstall")
    assert world.json("status")["hook_problems"] == []


def test_a_hook_that_is_switched_off_by_itself_is_noticed(world):
    install_here("gemini")
    file = settings(world, "gemini")
    off = {"hooksConfig": {"disabled": [commands(file)["AfterAgent"]]}}
    settings(world, "gemini", json.loads(file.read_text()) | off)
    assert "our hook is switched off" in problems()
    install_here("codex")
    file = settings(world, "codex")
    file.with_name("config.toml").write_text(f"[hooks.state.'{file}:stop:0:0']\nenabled = false")
    assert "our Stop hook is switched off" in problems()


@pytest.mark.parametrize("opening", ["#!{}\n", '#!/bin/sh\n\'\'\'exec\' "{}" "$0" "$@"\n'])
@not_on_windows("a launcher there is no script")
def test_a_launcher_whose_python_is_gone_is_known_without_running_it(world, opening):
    launcher = world.bin / "culi-hook"
    launcher.write_text(opening.format(sys.executable))
    assert has_its_python(str(launcher))
    launcher.write_text(opening.format("/gone/python"))
    assert not has_its_python(str(launcher))
