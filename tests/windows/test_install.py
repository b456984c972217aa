"""Installing with a real `.exe` launcher. These need no fixture of the project's."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

LAUNCHER = Path(sysconfig.get_path("scripts"), "culi-hook.exe")
FILES = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json")
CARD = "Größen immer in 毫米 angeben."

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="it runs Windows' launchers")


class User:
    def __init__(self, folder):
        self.folder = folder
        self.launcher = folder / "my tools" / "culi-hook.exe"
        self.launcher.parent.mkdir(parents=True)
        shutil.copy(LAUNCHER, self.launcher)
        self.env = {"SYSTEMROOT": os.environ["SYSTEMROOT"], "PATH": os.environ["PATH"]}
        self.env |= dict.fromkeys(("USERPROFILE", "HOME", "TEMP"), str(folder))

    def run(self, argv, payload=b"", **env):
        options = {"env": self.env | env, "cwd": self.folder, "timeout": 100}
        return subprocess.run(argv, input=payload, capture_output=True, **options)

    def culi(self, *arguments):
        """As if the package's commands were in the user's folder."""
        program = (
            "import os, sysconfig; from culi_learn.cli.main import main\n"
            "real = sysconfig.get_path\n"
            "sysconfig.get_path = lambda name, *rest, **more: "
            "os.environ['TOOLS'] if name == 'scripts' else real(name, *rest, **more)\n"
            "main()"
        )
        env = {"TOOLS": str(self.launcher.parent), "CULI_HOME": str(self.folder / "my cards")}
        done = self.run([sys.executable, "-c", program, *arguments, "--json"], **env)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def settings(self):
        return [json.loads((self.folder / name).read_bytes()) for name in FILES]


def test_from_install_to_a_card_and_out_again(tmp_path):
    user = User(tmp_path / "Zoë O'Neil 李")
    install = ("install", "--yes", "--backend", "offline", "--host", "claude,codex,gemini")
    assert len(user.culi(*install)["hosts"]) == 3
    once = user.settings()
    user.culi(*install)
    assert user.settings() == once
    checks = {check["name"]: check for check in user.culi("doctor")["checks"]}
    assert checks["Claude Code"]["ok"], checks

    (hook,) = once[0]["hooks"]["UserPromptSubmit"][0]["hooks"]
    assert hook["command"] == str(user.launcher)
    argv = [hook["command"], *hook["args"]]
    session = {"session_id": "a", "cwd": str(user.folder), "transcript_path": ""}
    prompt = session | {"hook_event_name": "UserPromptSubmit", "prompt": f"remember: {CARD}"}
    user.run(argv, json.dumps(prompt, ensure_ascii=False).encode())
    start = session | {"hook_event_name": "SessionStart", "session_id": "b", "source": "startup"}
    reply = json.loads(user.run(argv, json.dumps(start).encode()).stdout)
    assert CARD in reply["hookSpecificOutput"]["additionalContext"]

    for name in FILES:
        file = user.folder / name
        file.write_bytes(file.read_bytes().replace(b"culi-hook.exe", b"CULI-Hook.EXE"))
    assert [problem["host"] for problem in user.culi("status")["hook_problems"]] == ["Codex"]
    user.launcher.unlink()
    assert len(user.culi("status")["hook_problems"]) == 3
    assert len(user.culi("uninstall")["changed"]) == 3
    assert user.settings() == [{}, {}, {}]
