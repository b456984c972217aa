"""The wheel in an environment of its own, driven only by the entries that `install` wrote."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import only_on_windows
from tests.support.world import Reply, wait_until

WHEELS = os.environ.get("CULI_TEST_WHEELS")
THEIR_SETTINGS = b'{\r\n  "model": "opus"\r\n}\r\n'

pytestmark = [
    only_on_windows,
    pytest.mark.skipif(not WHEELS, reason="CULI_TEST_WHEELS names no folder with a built wheel"),
]


def run(*argv, given=b""):
    done = subprocess.run(argv, input=given, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


class Claude:
    """Runs the hooks in its settings as the client does: `command` with `args`, in no shell."""

    def __init__(self, settings):
        self.settings = settings

    def fire(self, session, event, **fields):
        payload = json.dumps(session.payload(event, **fields), ensure_ascii=False).encode()
        (group,) = json.loads(self.settings.read_bytes())["hooks"][event]
        (hook,) = group["hooks"]
        if "tool_name" in fields:
            assert fields["tool_name"] in group["matcher"].split("|")
        return Reply(json.loads(run(hook["command"], *hook["args"], given=payload) or "{}"))

    def denial_of(self, session, line):
        call = {"tool_name": "PowerShell", "tool_input": {"command": line}}
        return self.fire(session, "PreToolUse", **call).denial


@pytest.fixture
def scripts(world):
    """The dependencies are this Python's, since there may be no network."""
    folder = world.user_home / "Zoë's tools 李"
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", folder)
    python = folder / "Scripts" / "python.exe"
    from_the_wheel = ("--no-index", "--no-deps", "--ignore-installed", "--find-links", WHEELS)
    run(python, "-m", "pip", "install", *from_the_wheel, "culi-learn")
    where = run(python, "-X", "utf8", "-c", "import culi_learn; print(culi_learn.__file__)")
    assert Path(where.strip()).is_relative_to(folder)
    return python.parent


def test_a_correction_becomes_a_card_and_a_guard_and_uninstall_leaves_nothing(
    world, model, scripts, monkeypatch
):
    world.home = world.user_home / "Zoë's cards 李"
    monkeypatch.setenv("CULI_HOME", str(world.home))
    culi = scripts / "culi.exe"
    claude = Claude(world.user_home / ".claude" / "settings.json")
    claude.settings.parent.mkdir()
    claude.settings.write_bytes(THEIR_SETTINGS)

    install = (culi, "install", "--yes", "--host", "claude", "--backend", "anthropic")
    run(*install)
    once = claude.settings.read_bytes()
    run(*install)
    assert claude.settings.read_bytes() == once

    model.will(answer(lesson()))
    transcripts = claude.settings.parent / "projects" / "C--shop"
    taught = world.session(folder=transcripts)
    with monkeypatch.context() as host:
        host.delenv("CULI_HOME")  # the entry must name it
        claude.fire(taught, "SessionStart", source="startup")
        claude.fire(taught.corrected(), "SessionEnd", reason="other")
    wait_until(lambda: model.requests and not world.jobs() and not world.detached_workers(), 180)
    assert "no, we use pnpm here" in model.sent

    later = world.session(folder=transcripts)
    assert PNPM in claude.fire(later, "SessionStart", source="startup").context
    assert not claude.denial_of(later, "npm install")

    (card,) = json.loads(run(culi, "cards", "--json"))
    run(culi, "guard", card["id"])
    assert PNPM in claude.denial_of(later, r"& 'C:\Program Files\nodejs\npm.cmd' install")
    assert PNPM in claude.denial_of(later, "cmd /c npm install")
    assert not claude.denial_of(later, "pnpm install")
    assert "Claude Code" in run(culi, "doctor")
    assert "Traceback" not in world.log()

    world.wait_for_workers()
    run(culi, "uninstall")
    assert claude.settings.read_bytes() == THEIR_SETTINGS
