import json
import os
import subprocess
import sys

import pytest

from scripts import write_hooks
from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import with_hook_shell
from tests.support.world import BIN, wait_until

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
FILES |= {"gemini": ".gemini/settings.json"}
MINE = {"type": "command", "command": "python culi-learn-notes/mine.py"}
THEIRS = {"permissions": {"deny": ["Bash(rm:*)"]}, "hooks": {"SessionStart": [{"hooks": [MINE]}]}}
every_host = pytest.mark.parametrize("host", FILES)


def settings(world, host="claude", content=None):
    file = world.user_home / FILES[host]
    if content is not None:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return file


def commands(file):
    groups = json.loads(file.read_bytes())["hooks"]
    return {event: found[-1]["hooks"][0]["command"] for event, found in groups.items()}


def run_in_shell(command, world, event="SessionStart", **env):
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(world.project)})
    env = {k: v for k, v in os.environ.items() if k != "CULI_HOME"} | env
    return subprocess.run(
        command, shell=True, input=payload, env=env, capture_output=True, text=True
    )


def install(world, *arguments, **options):
    return world.culi("install", "--yes", *arguments, **options)


@every_host
def test_install_merges_once_and_uninstall_gives_back_the_same_bytes(world, host):
    original = ("\ufeff" + json.dumps(THEIRS, indent=4) + "\n").replace("\n", "\r\n").encode()
    real, file = world.root / "dotfiles.json", settings(world, host, b"")
    real.write_bytes(original)
    file.unlink()
    file.symlink_to(real)
    assert install(world, "--backend", "offline").returncode == 0
    merged = json.loads(real.read_bytes())
    assert merged["permissions"] == THEIRS["permissions"]
    assert file.is_symlink()
    assert merged["hooks"]["SessionStart"][0] == {"hooks": [MINE]}
    assert len({"PreToolUse", "PostToolUse", "BeforeTool", "AfterTool"} & set(merged["hooks"])) == 1
    once = real.read_bytes(), (world.home / "config.toml").read_bytes()
    install(world)
    assert (real.read_bytes(), (world.home / "config.toml").read_bytes()) == once
    assert world.culi("uninstall").returncode == 0
    assert real.read_bytes() == original


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"model": "opus",}', "line 1"),
        (b"[]", "object"),
        (b'{"hooks": {"Stop": {}}}', "hooks.Stop"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_left_alone_and_stops_no_other_host(world, content, cause):
    file = settings(world, "gemini", content.replace(b"Stop", b"AfterAgent"))
    before = file.read_bytes()
    done = install(world, "--host", "claude", "--host", "gemini", "--backend", "offline")
    assert done.returncode == 2
    assert str(file) in done.stderr
    assert cause.replace("Stop", "AfterAgent") in done.stderr
    assert file.read_bytes() == before
    assert "SessionStart" in commands(settings(world))


def test_when_the_only_file_is_refused_nothing_is_written(world):
    settings(world, "claude", b"{,}")
    assert install(world, "--host", "claude", "--backend", "offline").returncode == 2
    assert not world.home.exists()


def test_install_shows_the_terms_and_needs_a_yes(world, model):
    done = world.culi("install", "--host", "codex")
    assert done.returncode == 2
    assert "--yes" in done.stderr
    assert not world.home.exists()
    assert all(s in done.stdout for s in ("anthropic", "Who pays", "$0.50", "Secrets are removed"))
    assert "approve the new hooks" in install(world, "--host", "codex").stderr


def test_install_pins_the_backend_and_caps_and_keeps_the_users_comments(world, model, monkeypatch):
    world.configure('# mine\r\nDaily-Calls = 7\r\n[prices."m"]\r\ninput = 1\r\noutput = 2\r\n')
    install(world, "--host", "claude", env={"CULI_DAILY_USD": "0.25"})
    text = (world.home / "config.toml").read_text()
    assert "# mine" in text
    assert "made-up-key" not in text
    monkeypatch.setenv("CULI_BACKEND", "offline")
    monkeypatch.setenv("CULI_DAILY_CALLS", "0")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-projects-key")
    assert "not the key" in world.learn(world.session().corrected(), automatic=True).problem
    assert "not the key" in world.start().notice
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    assert world.learn(automatic=True).usage.calls == 1
    monkeypatch.delenv("CULI_DAILY_CALLS")
    assert world.json("status")["caps"] == {"usd": 0.25, "calls": 7}


def test_with_no_backend_the_hooks_go_in_and_the_options_are_named(world):
    done = install(world, "--host", "claude")
    assert done.returncode == 0
    assert "--backend" in done.stderr
    assert commands(settings(world))


def test_install_from_an_awkward_path_then_leave_cleanly(world, model, monkeypatch):
    tools = world.root / "Sam Lee's $tools"
    tools.symlink_to(sys.prefix)
    world.home = world.root / "my cards & notes"
    monkeypatch.setenv("CULI_HOME", str(world.home))
    for host in FILES:
        settings(world, host, THEIRS)
    awkward = [tools / "bin" / "python", BIN / "culi", "install", "--yes"]
    subprocess.run(awkward, check=True, capture_output=True)
    world.add(PNPM)
    for host in FILES:
        (command,) = set(commands(settings(world, host)).values())
        assert "Sam Lee" in command
        assert PNPM in run_in_shell(command, world).stdout
    model.will(answer(lesson(), delay=60))
    world.hook(world.session().corrected().payload())
    wait_until(lambda: model.requests)

    assert world.json("uninstall")["worker_stopped"]

    assert not world.detached_workers()
    assert world.jobs()
    assert world.cards()
    assert all(json.loads(settings(world, host).read_text()) == THEIRS for host in FILES)
    tools.unlink()
    left_behind = run_in_shell(command, world, "UserPromptSubmit")
    assert (left_behind.returncode, left_behind.stdout, left_behind.stderr) == (0, "", "")


def test_uninstall_finds_another_profile_and_purge_spares_the_users_own_files(world):
    profile = world.root / "work-profile"
    install(world, "--host", "claude", env={"CLAUDE_CONFIG_DIR": str(profile)})
    world.add(PNPM)
    world.start()
    world.learn(backend="offline")
    theirs = [world.home / "logs" / "app.log", world.home / "uv.lock"]
    for file in theirs:
        file.touch()
    settings(world, "gemini", b"// not plain JSON, and not ours\n{}")
    assert world.culi("uninstall", "--purge").returncode == 2
    assert world.cards()
    world.culi("uninstall", "--purge", "--yes")
    assert json.loads((profile / "settings.json").read_text()) == {}
    assert sorted(world.home.rglob("*")) == [world.home / "logs", *theirs]


def test_as_plugin_and_in_settings_nothing_is_done_twice(world):
    (world.bin / "culi-hook").symlink_to(BIN / "culi-hook")
    world.add(PNPM)
    plugin = commands(write_hooks.FOLDER / "hooks.json")["SessionStart"]
    assert PNPM in run_in_shell(plugin, world, CULI_HOME=str(world.home)).stdout
    install(world, "--host", "claude")
    assert not run_in_shell(plugin, world, CULI_HOME=str(world.home)).stdout
    assert PNPM in run_in_shell(commands(settings(world))["SessionStart"], world).stdout


def test_the_shipped_hook_files_are_current():
    shipped = {file: file.read_text() for file in write_hooks.FOLDER.iterdir() if file.is_file()}
    assert shipped == write_hooks.shipped_files()


def failures(world):
    checks = world.json("doctor")["checks"]
    return " ".join(f"{check['detail']} {check['fix']}" for check in checks if not check["ok"])


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        pytest.param("culi-hook", "gone/culi-hook", "does not run", marks=with_hook_shell),
        ('"Stop"', '"Notification"', "no hook for Stop"),
        ("Bash|PowerShell|Read", "Edit", "no hook for PostToolUseFailure"),
        ('"hooks"', '"disableAllHooks": true, "hooks"', "disableAllHooks"),
        ("{", "{,", "not valid JSON"),
    ],
)
def test_doctor_finds_broken_wiring(world, old, new, finding):
    assert "culi install" in failures(world)
    install(world, "--host", "claude", "--backend", "offline")
    assert failures(world) == ""
    settings(world).write_text(settings(world).read_text().replace(old, new, 1))
    assert finding in failures(world)
    if "culi install --host" in failures(world):
        install(world, "--host", "claude")
        assert failures(world) == ""


def test_doctor_names_the_fix_for_the_queue_the_config_and_codex(world):
    install(world, "--host", "codex", "--backend", "offline")
    (world.home / "inbox" / "1.json").write_text("{")
    world.learn()
    world.culi("pause")
    world.configure("daily_usd = lots")
    assert all(s in failures(world) for s in ("approve", "culi retry", "culi resume", "TOML"))
