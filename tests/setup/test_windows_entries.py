"""The entries for Windows, written here by passing the system in."""

import json
import shutil

import pytest

from culi_learn.hook.old_lines import lacks_tool_moments
from culi_learn.hosts import registry
from culi_learn.hosts.installation import Installation
from culi_learn.hosts.nested_entries import is_registered
from culi_learn.setup import wiring
from culi_learn.setup.hook_checks import hook_checks
from culi_learn.store.database import scratch_copy
from culi_learn.system.command_lines import POWERSHELL
from culi_learn.system.home import Home
from tests.setup.test_install import commands, every_host, settings
from tests.setup.test_kept_settings import Machine, install_here, problems
from tests.system.powershell import put_pwsh_on_the_path
from tests.system.test_command_lines import run

RELEASED = "'C:\\Zoë'\"'\"'s\\Scripts\\culi-hook.EXE' --host {} --home 'C:\\c' 2>/dev/null || true"


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(Installation, "platform", "win32")


@every_host
def test_the_releases_doubled_lines_become_one_that_uninstall_removes(world, host):
    group = {"hooks": [{"type": "command", "command": RELEASED.format(host)}]}
    file = settings(world, host, {"hooks": {"SessionStart": [group, group]}})
    wiring.save(Home(), [registry.get(host).installation()])
    assert lacks_tool_moments(Home(), host)
    assert install_here(host)
    assert not install_here(host)
    assert not lacks_tool_moments(Home(), host)
    assert "Zoë" not in file.read_text()
    assert len(json.loads(file.read_text())["hooks"]["SessionStart"]) == 1
    world.culi("uninstall")
    assert json.loads(file.read_text()) == {}


def test_claude_code_gets_a_program_and_its_arguments(world):
    install_here("claude")
    (hook,) = json.loads(settings(world).read_text())["hooks"]["Stop"][0]["hooks"]
    assert hook["args"] == ["--host", "claude", "--home", str(world.home)]
    assert is_registered(str(settings(world)), "Stop", "")
    with scratch_copy(Home()) as db:
        assert "and they run" in hook_checks(Home(), db)[0].detail


def test_doctor_runs_a_line_in_powershell(world):
    put_pwsh_on_the_path()
    install_here("gemini")
    with scratch_copy(Home()) as db:
        assert "and they run" in hook_checks(Home(), db)[0].detail


def test_a_card_in_any_script_comes_through_powershell(world):
    world.add("Größen immer in 毫米 angeben.")
    install_here("codex")
    line = commands(settings(world, "codex"))["SessionStart"]
    done = run(POWERSHELL, line, json.dumps(world.session().payload("SessionStart")).encode())
    assert "毫米" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_claude_codes_synced_entries_settle_on_a_shell(world, monkeypatch):
    sam = Machine(world, monkeypatch, "sam")
    slee = Machine(world, monkeypatch, "slee")
    sam.install("claude")
    sam.send("claude", slee)
    shutil.move(sam.folder, world.root / "elsewhere")
    slee.install("claude")
    assert problems() == ""
    shutil.move(world.root / "elsewhere", sam.folder)
    slee.send("claude", sam)
    sam.install("claude")
    sam.send("claude", slee)
    assert not slee.install("claude")
    assert '"args"' not in slee.file("claude").read_text()


def test_a_line_from_the_other_system_is_noticed(world, monkeypatch):
    install_here("gemini")
    monkeypatch.setattr(Installation, "platform", "darwin")
    assert "another system" in problems()
    install_here("gemini")
    assert problems() == ""
