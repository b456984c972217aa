"""Real child processes that misbehave."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from culi_learn.llm import runner
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import workspace
from culi_learn.system.home import Home
from tests.llm.backends.conftest import CLIENTS, attempts, receipts, states
from tests.support.answers import answer, lesson
from tests.support.systems import IS_WINDOWS, with_signals
from tests.support.world import BIN, wait_until

PING = {"type": "stream_event", "event": {"type": "ping"}}
DELTA = {"type": "stream_event", "event": {"type": "content_block_delta"}}
SLEEP = [sys.executable, "-S", "-c", "import time; time.sleep(3600)"]
IGNORE_TERM = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"


class Children:
    def __init__(self, file):
        self.file = file

    def spawn(self, how=f"subprocess.Popen({SLEEP}).pid"):
        """Code for the client: start a child, and note both ids."""
        return f"print(os.getpid(), {how}, file=open({str(self.file)!r}, 'a'), flush=True)\n"

    @property
    def started(self):
        return [int(pid) for pid in self.file.read_text().split()] if self.file.exists() else []

    @property
    def running(self):
        found = []
        for pid in self.started:
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                ours = process.create_time() <= self.file.stat().st_mtime + 1
                found += [process] * (ours and process.status() != psutil.STATUS_ZOMBIE)
        return found


@pytest.fixture
def children(world):
    children = Children(world.root / "pids")
    yield children
    for process in children.running:
        process.kill()


def deadlines(monkeypatch, hard=300, idle=60):
    monkeypatch.setenv("CULI_CLI_TIMEOUT_SECS", str(hard))
    monkeypatch.setenv("CULI_CLI_IDLE_TIMEOUT_SECS", str(idle))


@pytest.mark.parametrize("name", CLIENTS)
def test_a_client_runs_apart_in_an_empty_private_folder(world, use, name):
    client = use(name)
    if not IS_WINDOWS:
        client.will({"before": "assert os.stat('.').st_mode & 0o077 == 0"})
    assert world.learn(world.session().corrected()).mined == 1
    (call,) = client.requests
    assert IS_WINDOWS or call["pid"] == call["group"]
    assert not call["terminal"]
    assert call["listing"] == {"gemini": [".gemini"], "pi": [".pi"]}.get(name, [])
    assert world.home in Path(call["cwd"]).parents
    assert not Path(call["cwd"]).exists()
    assert call["env"]["CULI_INTERNAL"] == "1"
    assert "pnpm" not in json.dumps(call["argv"])


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_silence_is_healthy_in_a_client_that_does_not_stream(world, use, name, monkeypatch):
    deadlines(monkeypatch, idle=0.1)
    use(name).will(answer(delay=0.6))
    world.learn(world.session().corrected())
    assert states(world) == ["clean"]


def test_real_events_reset_the_idle_deadline(world, claude, monkeypatch):
    deadlines(monkeypatch, idle=3)
    claude.will(answer(before=f"for _ in range(40): emit({DELTA}); time.sleep(0.1)"))
    world.learn(world.session().corrected())
    assert states(world) == ["clean"]


@pytest.mark.parametrize(
    ("chatter", "limits", "cause"),
    [
        (f"emit({PING}, {{'type': 'x'}}); print('.', file=sys.stderr)", (60, 1), "no event for 1"),
        (f"emit({DELTA})", (1, 60), "no answer within 1"),
    ],
    ids=["noise", "real events"],
)
def test_endless_chatter_times_out(world, claude, monkeypatch, chatter, limits, cause):
    deadlines(monkeypatch, *limits)
    claude.will({"before": f"while True: {chatter}", "repeat": -1})
    world.learn(world.session().corrected())
    assert [(call["state"], call["cause"]) for call in receipts(world)] == [
        ("timed_out", f"{cause} s")
    ] * 2


def test_both_streams_are_drained_and_bounded_while_input_goes_unread():
    flood = "import sys\nfor s in sys.stdout, sys.stderr: s.write('x' * 20_000_000 + 'end')"
    command = runner.Command([sys.executable, "-c", flood], os.environ, "y" * 2_000_000)
    with workspace(Home()) as space:
        outcome = runner.run(command, space, Watch(60, 60))
    assert outcome.status == 0
    for text in (outcome.stdout, outcome.stderr):
        assert len(text) == runner.KEPT_BYTES
        assert text.endswith("end")


def test_calls_at_the_same_time_get_their_own_folders():
    with workspace(Home()) as one, workspace(Home()) as other:
        assert one.cwd != other.cwd
    with workspace(Home()) as again:
        assert again == one


@pytest.mark.parametrize("name", CLIENTS)
@pytest.mark.parametrize(
    ("status", "state"), [(0, "invalid_verdict"), (1, "provider_or_transport_failure")]
)
def test_truncated_output_is_never_no_lessons(world, use, name, status, state):
    cut = '{"type":"turn.started"}\n{"type":"result","response":"","structured_output":{"less'
    use(name).will({"stdout": cut, "exit": status, "repeat": -1})
    assert world.learn(world.session().corrected()).mined == 0
    assert states(world) == [state] * 2
    assert world.jobs()


def test_exit_0_with_no_result_parks_only_that_job(world, claude):
    claude.will({"match": "yarn", "stdout": "stopped: turn limit hit", "repeat": -1})
    bad, good = world.session(cwd="/a").corrected("no, use yarn"), world.session().corrected()
    assert world.learn(bad, good).mined == 1
    assert [world.learn().parked for _ in range(2)] == [0, 1]
    assert "turn limit hit" in receipts(world)[-1]["log"]


@pytest.mark.parametrize(
    "child",
    [
        "subprocess.Popen(['sleep', '3600']).pid",
        "subprocess.Popen(['sleep', '3600'], start_new_session=True, cwd='/', env={'PATH': "
        "os.environ['PATH']}).pid",
    ],
    ids=["in its group", "in a new session"],
)
@with_signals
def test_a_descendant_holding_the_pipes_is_ended_and_the_answer_kept(world, use, children, child):
    with subprocess.Popen(["sleep", "3600"]) as bystander:
        use("gemini").will(answer(lesson(), after=children.spawn(child)))
        created = world.learn(world.session().corrected()).created
        spared = bystander.poll() is None
        bystander.kill()
    assert created == 1
    assert spared
    assert len(children.started) == 2
    assert not children.running


def test_a_client_that_answers_and_then_hangs_is_not_asked_again(world, claude):
    claude.will(answer(lesson(), after="time.sleep(3600)"))
    assert world.learn(world.session().corrected()).created == 1
    (call,) = receipts(world)
    assert call["state"] == "findings"
    assert call["signal"] == (None if IS_WINDOWS else 15)


@with_signals
def test_an_ignored_term_is_followed_by_kill(world, claude, children):
    claude.will(answer(before=IGNORE_TERM + children.spawn(), after="time.sleep(3600)"))
    world.learn(world.session().corrected())
    assert receipts(world)[0]["signal"] == 9
    assert children.started
    assert not children.running


def test_a_hung_backend_leaves_nothing_running(world, claude, children, monkeypatch):
    deadlines(monkeypatch, hard=2)
    claude.will({"before": children.spawn(), "delay": 3600, "repeat": -1})
    done = world.culi("learn", world.session().corrected().path)
    assert children.started
    assert not children.running
    assert (len(world.jobs()), attempts(world), world.is_unlocked()) == (1, [1], True)
    assert "s elapsed, last event: start" in done.stderr


def test_two_jobs_that_time_out_mean_that_the_backend_is_down(world, claude, monkeypatch):
    deadlines(monkeypatch, hard=0.2)
    claude.will({"delay": 3600, "repeat": -1})
    summary = world.learn(*(world.session(cwd=f"/repo{n}").corrected() for n in range(3)))
    assert summary.backend_down
    assert attempts(world) == [1, 1, 0]


def test_a_timeout_across_a_sleep_uses_no_attempt(world, claude, monkeypatch):
    deadlines(monkeypatch, hard=0.3)
    claude.will({"delay": 3600, "repeat": -1})
    check, now = Watch.check, time.time

    def asleep(watch, *, streaming=False):
        if streaming:
            monkeypatch.setattr(time, "time", lambda: now() + 3600)
        check(watch, streaming=streaming)

    monkeypatch.setattr(Watch, "check", asleep)
    assert "slept" in world.learn(world.session().corrected()).problem
    assert attempts(world) == [0]


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
@with_signals
def test_a_stopped_worker_takes_its_client_along(world, claude, children, how):
    away = children.spawn("subprocess.Popen(['sleep', '3600'], start_new_session=True).pid")
    claude.will({"before": away, "delay": 3600})
    command = [BIN / "culi", "learn", world.session().corrected().path]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as worker:
        wait_until(lambda: children.started)
        worker.send_signal(signal.Signals[how])
    if how == "SIGKILL":
        wait_until(lambda: not children.running)
    assert not children.running
    assert attempts(world) == [0]
    assert states(world) == [None if how == "SIGKILL" else "cancelled"]
    assert world.learn().mined == 1


@pytest.mark.parametrize("value", ["soon", "0", "-5", "nan", "inf"])
def test_a_bad_deadline_warns_and_the_default_is_used(world, claude, monkeypatch, value):
    deadlines(monkeypatch, value, value)
    summary = world.learn(world.session().corrected())
    assert summary.mined == 1
    assert [note.rpartition(". ")[2] for note in summary.notes] == ["Using 300.", "Using 60."]
