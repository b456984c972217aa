import json
from pathlib import Path

import pytest

from culi_learn.hook.old_lines import lacks_tool_moments
from culi_learn.hosts.copilot.install import CopilotHooksFile
from culi_learn.hosts.moment import Kind
from culi_learn.setup import wiring
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from tests.hosts.agents import run_line
from tests.support.systems import IS_WINDOWS, not_on_windows

THEIRS = {"type": "command", "bash": "echo culi-hook"}


@pytest.fixture
def file(host):
    file = Path(host.installation_path)
    file.parent.mkdir(parents=True)
    return file


def install(host, guards=False):
    installation = host.installation()
    installation.install(Home(), guards=guards)
    wiring.save(Home(), [installation])


def uninstall(host):
    installation = host.installation()
    installation.uninstall()
    installation.save()


def edit(file, change):
    settings = json.loads(file.read_text("utf-8"))
    change(settings)
    file.write_text(json.dumps(settings), "utf-8")


def hook_at_stop(file):
    return json.loads(file.read_text("utf-8"))["hooks"]["Stop"][0]


def test_uninstalling_leaves_the_profile_as_it_was(host):
    install(host, guards=True)
    uninstall(host)
    assert not list(Path(host.config_folder).iterdir())


def test_another_file_of_hooks_stays(host, file):
    file.with_name("mine.json").write_text("{}")
    install(host)
    uninstall(host)
    assert [other.name for other in file.parent.iterdir()] == ["mine.json"]


@pytest.mark.parametrize("text", [json.dumps({"hooks": {"Stop": [THEIRS]}}), '{"a": 1}', "notes"])
def test_a_file_that_is_not_ours_is_left_as_it_is(host, file, text):
    file.write_text(text)
    with pytest.raises(UsageError, match="was left as it is"):
        install(host)
    assert file.read_text() == text


def test_a_hook_that_the_person_added_to_our_file_stays(host, file):
    install(host)
    edit(file, lambda settings: settings["hooks"]["Stop"].append(THEIRS))
    install(host, guards=True)
    uninstall(host)
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"Stop": [THEIRS]}}


def test_a_missing_event_is_named_and_put_back(host, file):
    install(host)
    edit(file, lambda settings: settings["hooks"].pop("PreCompact"))
    assert host.installation().missing_events(guards=False) == ["PreCompact"]
    install(host)
    assert not host.installation().missing_events(guards=False)


def test_no_hook_runs_before_a_tool_until_a_guard_needs_it(agent):
    install(agent.host)
    assert not agent.lines(Kind.TOOL_USE, "Bash")


def test_with_a_guard_only_a_command_starts_two_processes(agent):
    install(agent.host, guards=True)
    assert agent.processes(agent.running("make")) == 2
    assert agent.processes(agent.writing("a.py", "")) == 1
    assert agent.processes(agent.reading("a.py")) == 1


@not_on_windows("it starts with the line for sh")
def test_a_synced_file_gets_each_systems_own_line(host, file, monkeypatch):
    install(host)
    before = hook_at_stop(file)
    assert before["powershell"] == "try { & 'culi-hook' '--host=copilot' } catch { }; exit 0"
    monkeypatch.setattr(CopilotHooksFile, "platform", "win32")
    monkeypatch.setenv("CULI_HOME", str(file.parent / "home-on-windows"))
    install(host)
    after = hook_at_stop(file)
    assert after["bash"] == before["bash"]
    assert "home-on-windows" in after["powershell"]
    assert "--host=" not in after["powershell"]


def test_a_file_from_windows_is_not_taken_for_the_first_releases(host, monkeypatch):
    monkeypatch.setattr(CopilotHooksFile, "platform", "win32")
    install(host)
    assert not lacks_tool_moments(Home(), host.name)


@pytest.mark.skipif(IS_WINDOWS, reason="the line for sh is the other system's there")
def test_the_other_systems_line_denies_nothing_where_we_are_not_installed(host, file, monkeypatch):
    monkeypatch.setattr(CopilotHooksFile, "platform", "win32")
    install(host, guards=True)
    assert run_line(hook_at_stop(file)["bash"], {"hook_event_name": "PreToolUse"}) == {}


@pytest.mark.parametrize("place", ["our file", "profile", "project"])
def test_hooks_that_are_switched_off_are_named_with_their_file(world, host, file, place):
    install(host)
    assert host.installation().switched_off() is None
    switch = {
        "our file": file,
        "profile": Path(host.config_folder, "settings.json"),
        "project": world.project / ".github" / "copilot" / "settings.local.json",
    }[place]
    if switch == file:
        edit(file, lambda settings: settings.update(disableAllHooks=True))
    else:
        switch.parent.mkdir(parents=True, exist_ok=True)
        switch.write_text('// Mine\n{"disableAllHooks": true}')
    install(host)
    assert str(switch) in host.installation().switched_off().fix
