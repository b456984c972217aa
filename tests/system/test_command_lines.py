import json
import subprocess
import sys

import pytest

from culi_learn.system.command_lines import POWERSHELL, SH, from_home, program_name, shell_of
from tests.support.systems import IS_WINDOWS, with_sh
from tests.system.powershell import put_pwsh_on_the_path

AWKWARD = "Zoë O'Neil’s $HOME & [李] (x); 100%"
ECHO = "import json, sys; print(json.dumps([sys.argv[1:], sys.stdin.buffer.read().hex()]))"
PAYLOAD = '{"prompt": "用 pnpm, größer 🙂"}'.encode()
every_shell = pytest.mark.parametrize("shell", [SH, POWERSHELL], ids=["sh", "powershell"])


def run(shell, line, payload=PAYLOAD):
    if shell is POWERSHELL:
        put_pwsh_on_the_path()
        line += "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"  # as Gemini CLI does
    elif IS_WINDOWS:
        pytest.skip("it runs a line for a POSIX shell")
    return subprocess.run(shell.argv(line), input=payload, capture_output=True, timeout=60)


@every_shell
def test_a_line_is_read_back_as_it_was_written(shell):
    commands = [[f"~/{AWKWARD}/a", "--home", "~/b"], [f"C:\\{AWKWARD}\\a.EXE", "''x"]]
    line = shell.line(commands)
    assert shell_of(line) is shell
    assert shell.commands(line) == commands


@every_shell
def test_the_first_program_that_is_there_gets_its_words_and_stdin_whole(world, shell):
    (world.user_home / AWKWARD).mkdir()
    (world.user_home / AWKWARD / "python").symlink_to(sys.executable)
    python = from_home(str(world.user_home / AWKWARD / "python"))
    assert python.startswith("~/")
    echo = [python, "-c", ECHO, "--home", f"~/{AWKWARD}"]
    done = run(shell, shell.line([["/gone/python"], echo, echo]))
    assert json.loads(done.stdout) == [["--home", f"~/{AWKWARD}"], PAYLOAD.hex()]


@every_shell
@pytest.mark.parametrize("command", [["/gone/culi-hook"], [sys.executable, "-c", "exit(2)"]])
def test_a_program_that_is_gone_or_fails_blocks_nothing(shell, command):
    done = run(shell, shell.line([command]))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@with_sh
def test_a_line_for_the_other_system_never_ends_with_a_status_that_blocks():
    commands = [[f"~/{AWKWARD}/culi-hook", "--host", "x"], ["/gone/culi-hook"]]
    assert subprocess.run(["bash", "-c", POWERSHELL.line(commands)]).returncode == 0
    assert run(POWERSHELL, SH.line(commands)).returncode in (0, 1)


@pytest.mark.parametrize("path", ["/a/culi-hook", "C:\\a\\culi-hook.EXE", "C:/a/Culi-Hook.exe"])
def test_a_program_is_known_whichever_system_wrote_its_path(path):
    assert program_name(path) == "culi-hook"
