import json
import os
import signal
import subprocess
import sys

import pytest

from culi_learn.queue.lock import worker_lock
from culi_learn.system.home import Home
from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import with_modes, with_signals
from tests.support.world import BIN, wait_until


@with_signals
def test_the_worker_survives_the_killing_of_the_hooks_group(world, model):
    model.will(answer(lesson(), delay=2))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = f"'{BIN / 'culi-hook'}'; exec sleep 60 >&- 2>&-"
    with subprocess.Popen(["sh", "-c", line], start_new_session=True, **pipes) as host:
        host.stdin.write(json.dumps(world.session().corrected().payload()).encode())
        host.stdin.close()
        assert host.stdout.read() == host.stderr.read() == b""  # ends only if no one holds them
        assert world.jobs()
        assert not world.cards()
        os.killpg(host.pid, signal.SIGKILL)
    assert wait_until(world.cards)[0]["text"] == PNPM


@pytest.mark.parametrize("event", ["Stop", "UserPromptSubmit", "SessionStart", "SessionEnd"])
@pytest.mark.parametrize("fault", ["home", "config", "empty", "null", "flag", "list"])
def test_a_broken_install_never_blocks_the_agent(world, event, fault):
    payload, arguments = world.session().corrected().payload(event, prompt="hello"), []
    if fault == "home":
        world.home.write_text("a file where the folder should be")
    elif fault == "config":
        world.configure("backend = = =")
    elif fault == "flag":
        arguments = ["--no-such-flag"]
    else:
        payload = {"empty": "", "list": "[1]", "null": payload | {"transcript_path": None}}[fault]
    done = world.hook(payload, *arguments)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    if fault in ("empty", "list", "flag") or (event == "SessionEnd" and fault != "home"):
        assert wait_until(world.log)


def test_our_own_calls_do_nothing(world):
    world.hook(world.session().corrected().payload(), env={"CULI_INTERNAL": "1"})
    assert not world.home.exists()


def test_a_disabled_session_is_never_read(world, model):
    session = world.session().corrected()
    world.hook(session.payload("SessionStart"), env={"CULI_DISABLE": "1"})
    assert not world.jobs()
    copy = world.session("copied-elsewhere")
    copy.raw(session.path.read_bytes())
    world.learn(session, copy, from_start=True)
    assert not model.requests
    assert b"pnpm" not in world.stored_bytes()


@pytest.mark.parametrize("event", ["SessionEnd", "SessionStart", "UserPromptSubmit", "Stop"])
def test_the_hook_imports_only_the_standard_library(world, event):
    world.learn(backend="offline")
    program = (
        "import sys; before = set(sys.modules)\n"
        "from culi_learn.hook.main import main; main()\n"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before}, file=sys.stderr)"
    )
    payload = json.dumps(world.session().corrected().payload(event, prompt="add pnpm"))
    with worker_lock(Home()):
        done = subprocess.run(
            [sys.executable, "-c", program], input=payload, capture_output=True, text=True
        )
    assert set(done.stderr.split()) - sys.stdlib_module_names == {"culi_learn"}


@with_modes
def test_the_home_is_private(world):
    world.hook(world.session().corrected().payload())
    assert world.home.stat().st_mode & 0o777 == 0o700


def test_an_automatic_run_does_not_spend_a_key_that_it_merely_finds(world, model, monkeypatch):
    monkeypatch.delenv("CULI_BACKEND")
    world.hook(world.session().corrected().payload())
    assert "No backend" in wait_until(world.log)
    assert world.jobs()
    assert not model.requests


@pytest.mark.parametrize("is_whole", [True, False])
def test_the_hook_does_not_wait_for_its_stdin_to_close(world, is_whole):
    world.add(PNPM)
    payload = json.dumps({"session": {}, **world.session().payload("SessionStart")}).encode()
    first, brace, rest = payload.partition(b"}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BIN / "culi-hook"], bufsize=0, **pipes) as hook:
        hook.stdin.write(first + brace)
        if is_whole:
            hook.stdin.write(rest)
        assert hook.wait(30) == 0
        assert (PNPM.encode() in hook.stdout.read()) == is_whole


@pytest.mark.parametrize(
    ("value", "is_off"), [("1", True), ("TRUE", True), ("0", False), ("false", False), ("", False)]
)
def test_the_values_that_disable_a_session(world, value, is_off):
    world.add(PNPM)
    assert (world.start(env={"CULI_DISABLE": value}) == {}) == is_off
