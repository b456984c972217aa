import json
import os
import subprocess
import sys
import threading
import venv
from pathlib import Path

import psutil
import pytest

from culi_learn.llm import runner
from culi_learn.llm.watch import Cancelled, Watch
from culi_learn.llm.workspace import workspace
from culi_learn.queue.lock import worker_lock
from culi_learn.system import executables, pipes
from culi_learn.system.home import Home
from tests.system.npm_shims import npm_shim
from tests.windows.scratch import HOOK, PATIENCE_SECS, Scratch, only_windows, wait_until

pytestmark = only_windows

QUOTABLE = [
    json.dumps({"type": "object", "pattern": '^"a|b" <&> \\d$'}),
    "",
    "a & echo b",
    "!PATH!",
    "C:\\two words\\",
    "^(日本語)",
]
BEYOND_CMD = ["%PATH% 100%", "one\ntwo\r\n", "x" * 9000]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
# It leaves its id, and ends when it is told to.
LINGER = """
import os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
(folder / "draft").write_text(str(os.getpid()))
(folder / "draft").rename(folder / "pid")
for _ in range(1200):
    if (folder / "go").exists():
        (folder / "went").touch()
        break
    time.sleep(0.05)
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    yield Scratch(tmp_path, monkeypatch)
    (tmp_path / "go").touch()


@pytest.fixture(params=["plain", "venv"])
def python(request, scratch, monkeypatch):
    """A venv's python.exe only starts the real one, inside a job of its own."""
    if request.param == "venv":
        venv.create(scratch.root / "venv")
        libraries = Path(psutil.__file__).parents[1]
        monkeypatch.setenv("PYTHONPATH", f"{os.environ['PYTHONPATH']};{libraries}")
        monkeypatch.setattr(sys, "executable", str(scratch.root / "venv/Scripts/python.exe"))
    return sys.executable


def run_client(argv, cancel=None):
    watch = Watch(PATIENCE_SECS, PATIENCE_SECS, cancel)
    with workspace(Home()) as space:
        return runner.run(runner.Command(argv, dict(os.environ)), space, watch)


def lingering(scratch):
    wait_until((scratch.root / "pid").exists)
    return int((scratch.root / "pid").read_bytes())


def host_in_a_job(scratch, limits):
    """It detaches a process and ends, which ends all that is still in its job."""
    program = f"""
import ctypes, sys
from culi_learn.system import windows_api
from culi_learn.system.detach import detach
windows_api._KILL_ON_JOB_CLOSE |= {limits}
job = windows_api.Job()
detach([sys.executable, "-c", {LINGER!r}, sys.argv[1]], sys.argv[1])
print("detached")
"""
    return scratch.python(program, str(scratch.root))


def test_a_detached_process_outlives_its_hosts_job_and_holds_no_pipe(scratch, python):
    breakaway_ok = 0x800
    assert host_in_a_job(scratch, breakaway_ok).stdout.strip() == b"detached"
    lingering(scratch)
    (scratch.root / "go").touch()
    wait_until((scratch.root / "went").exists)


def test_a_job_that_lets_nothing_go_is_no_error(scratch):
    assert host_in_a_job(scratch, 0).stdout.strip() == b"detached"


def test_a_detached_process_has_a_console_without_a_window(scratch, python):
    report = """
import ctypes, pathlib, sys
kernel = ctypes.WinDLL("kernel32")
seen = [bool(kernel.GetConsoleCP()), bool(kernel.GetConsoleWindow())]
pathlib.Path("draft").write_text(str(seen))
pathlib.Path("draft").rename("seen")
"""
    program = "import sys; from culi_learn.system.detach import detach; detach(sys.argv[1:], '.')"
    scratch.python(program, python, "-c", report)
    wait_until((scratch.project / "seen").exists)
    assert (scratch.project / "seen").read_bytes() == b"[True, False]"


def test_the_end_of_a_session_starts_a_worker_that_takes_the_job(scratch, python, monkeypatch):
    monkeypatch.setenv("CULI_BACKEND", "offline")
    transcript = scratch.project / "s1.jsonl"
    transcript.touch()
    scratch.hook(scratch.payload("SessionEnd", transcript_path=str(transcript)))
    log = scratch.home / "logs" / "culi.log"
    wait_until(lambda: log.exists() and log.read_bytes())
    assert b'run: {"' in log.read_bytes()
    assert not list((scratch.home / "inbox").glob("*.json"))


def orphaning_client(scratch, then):
    """Its child starts a process apart and ends, so that no parent leads to that one."""
    linger = [sys.executable, "-c", LINGER, str(scratch.root)]
    middle = f"import subprocess; subprocess.Popen({linger!r}, creationflags=8)"
    program = f"""
import os, subprocess, sys, time
subprocess.run([sys.executable, "-c", {middle!r}])
while not os.path.exists({str(scratch.root / "pid")!r}):
    time.sleep(0.05)
{then}
"""
    return [sys.executable, "-c", program]


def test_stopping_a_client_ends_its_orphans(scratch, python):
    cancel = threading.Event()
    threading.Thread(target=lambda: (lingering(scratch), cancel.set())).start()
    outcome = run_client(orphaning_client(scratch, "time.sleep(60)"), cancel)
    assert isinstance(outcome.stopped, Cancelled)
    assert outcome.survivors == []
    assert not psutil.pid_exists(lingering(scratch))


def test_a_client_that_ends_leaves_no_orphan(scratch):
    outcome = run_client(orphaning_client(scratch, "sys.exit(3)"))
    assert outcome.status == 3
    assert not psutil.pid_exists(lingering(scratch))


def test_a_killed_worker_leaves_no_client(scratch):
    program = """
import os, pathlib, sys
from culi_learn.llm import runner, watch, workspace
space = workspace.Workspace(pathlib.Path.cwd(), pathlib.Path.cwd())
runner.run(runner.Command(sys.argv[1:], dict(os.environ)), space, watch.Watch(60, 60))
"""
    client = [sys.executable, "-c", LINGER, str(scratch.root)]
    with subprocess.Popen([sys.executable, "-c", program, *client]) as worker:
        pid = lingering(scratch)
        worker.kill()
    wait_until(lambda: not psutil.pid_exists(pid))
    assert not (scratch.root / "went").exists()


def test_a_client_from_npm_gets_its_arguments_whole(scratch):
    (scratch.bin / "echo.py").write_bytes(ECHO.encode())
    (scratch.bin / "client").write_bytes(b"#!/bin/sh\n")
    (scratch.bin / "client.cmd").write_bytes(npm_shim("echo.py", interpreter="python"))
    arguments = [*QUOTABLE, *BEYOND_CMD]
    outcome = run_client([executables.find("client"), *arguments])
    assert json.loads(outcome.stdout) == arguments


@pytest.fixture
def wrapper(scratch):
    (scratch.bin / "echo.py").write_bytes(ECHO.encode())
    (scratch.bin / "client.cmd").write_bytes(b'@python "%~dp0echo.py" %*\r\n')
    return executables.find("client")


def test_any_other_batch_file_gets_what_can_be_quoted_whole(wrapper):
    outcome = run_client([wrapper, *QUOTABLE])
    assert json.loads(outcome.stdout) == QUOTABLE


@pytest.mark.parametrize("argument", BEYOND_CMD, ids=["percent", "lines", "long"])
def test_such_a_file_is_not_run_with_a_changed_argument(wrapper, argument):
    outcome = run_client([wrapper, argument])
    assert outcome.status == 126
    assert "line break" in outcome.stderr
    assert wrapper in outcome.stderr


def test_a_program_in_the_current_folder_is_not_found(scratch):
    (scratch.project / "claude.exe").touch()
    assert executables.find("claude") == ""


def test_reading_a_silent_pipe_has_a_deadline():
    ours, theirs = os.pipe()
    with pytest.raises(TimeoutError):
        pipes.read_some(ours, 0.01)
    os.close(theirs)
    assert pipes.read_some(ours, PATIENCE_SECS) == b""
    os.close(ours)


@pytest.mark.parametrize("cut", [None, -1])
def test_the_hook_ends_though_its_stdin_stays_open(scratch, cut):
    command = [sys.executable, "-c", HOOK, "--host", "claude"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(scratch.payload("SessionStart")[:cut])
        hook.stdin.flush()
        assert hook.wait(PATIENCE_SECS) == 0


def test_parallel_hooks_take_turns(scratch):
    program = """
import sys, time
from culi_learn.system.folder_lock import hold_until_exit
pauses = []
time.sleep = pauses.append
hold_until_exit(sys.argv[1])
print(bool(pauses), flush=True)
sys.stdin.read()
"""
    command = [sys.executable, "-c", program, str(scratch.project)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"False"
        assert scratch.python(program, str(scratch.project)).stdout.strip() == b"True"
    assert scratch.python(program, str(scratch.project)).stdout.strip() == b"False"


def test_only_one_worker_has_the_lock():
    Home().create()
    with worker_lock(Home()) as first, worker_lock(Home()) as second:
        assert first
        assert not second


def typed(scratch, prompt, wait_secs):
    program = f"from culi_learn.hosts.claude import hook; hook._WAIT_SECS = {wait_secs}; {HOOK}"
    payload = scratch.payload("UserPromptSubmit", prompt=prompt)
    done = scratch.python(program, "--host", "claude", given=payload)
    return json.loads(done.stdout)["systemMessage"]


def test_a_typed_command_answers(scratch):
    scratch.culi("remember", "Write commits in 日本語")
    assert "Write commits in 日本語" in typed(scratch, "culi: cards", PATIENCE_SECS)


def test_a_typed_command_that_is_late_finishes_and_leaves_its_outcome(scratch):
    scratch.culi("remember", "Use pnpm here")
    (card,) = json.loads(scratch.culi("cards", "--json"))
    assert "still running" in typed(scratch, f"culi: reject {card['id']}", 0)
    wait_until((scratch.home / "sessions" / "outcome-s1.json").exists)
    assert "pnpm" not in scratch.hook(scratch.payload("SessionStart"))
