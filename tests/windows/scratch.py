"""What the tests of this folder share. They need nothing from `tests/conftest.py`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import culi_learn

only_windows = pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows or Wine")

PATIENCE_SECS = 60
CULI = "from culi_learn.cli.main import main; main()"
HOOK = "from culi_learn.hook.main import run; run()"
_KEPT = ("SYSTEMROOT", "COMSPEC", "PATHEXT")


class Scratch:
    """A user, a home and a project. No agent's client is on the PATH."""

    def __init__(self, root, monkeypatch):
        self.root = root
        self.user = root / "Zoë 李"
        self.home = self.user / "culi home"
        self.project = self.user / "shop"
        self.bin = self.user / "bin"
        for folder in (self.project, self.bin):
            folder.mkdir(parents=True)
        for name in list(os.environ):
            if name not in _KEPT and not name.startswith(("WINE", "PYTEST_")):
                monkeypatch.delenv(name)
        python = Path(sys.base_prefix)
        path = os.pathsep.join(map(str, (self.bin, python, python / "Library" / "bin")))
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"):
            monkeypatch.setenv(name, str(self.user))
        monkeypatch.setenv("CULI_HOME", str(self.home))
        monkeypatch.setenv("PATH", path)
        monkeypatch.setenv("PYTHONPATH", str(Path(culi_learn.__file__).parents[1]))
        monkeypatch.chdir(self.project)

    def python(self, program, *arguments, given=b""):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, input=given, capture_output=True, timeout=PATIENCE_SECS)

    def culi(self, *arguments):
        done = self.python(CULI, *arguments)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode()

    def payload(self, event, **fields):
        common = {"hook_event_name": event, "session_id": "s1", "cwd": str(self.project)}
        return json.dumps(common | fields, ensure_ascii=False).encode()

    def hook(self, payload):
        """The reply, as text without escapes."""
        reply = self.python(HOOK, "--host", "claude", given=payload).stdout
        return json.dumps(json.loads(reply or b"{}"), ensure_ascii=False)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
