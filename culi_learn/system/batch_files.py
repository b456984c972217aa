"""Give a `.cmd` file its arguments whole.

Windows hands such a file to cmd.exe, which acts on `&`, `%` and quotes, and stops at a line break.
So the program behind one of npm's is started directly. Any other may do more than start a program,
and is run, with its arguments quoted for cmd.exe.
"""

import errno
import os
import re
import sys
from pathlib import Path

from culi_learn.system import executables

_LONGEST_LINE = 7_800  # of cmd.exe's 8,191 characters; the file's own line needs the rest
_NPM_PREPARATION = re.compile(
    r"|@ECHO off|GOTO start|:start|(CALL )?:find_dp0|EXIT /b|SETLOCAL|SET dp0=%~dp0"
    r'|IF EXIST "[^"]+" \(|\) ELSE \(|\)|SET "_prog=[^"]+"|SET PATHEXT=\S+',
    re.IGNORECASE,
)
_NPM_CALL = re.compile(
    r'(?:endLocal & .* & "%_prog%" (?P<flags>[^"%]*))?"%dp0%\\(?P<target>[^"%]+)" +%\*'
)
_NPM_INTERPRETER = re.compile(r'SET "_prog=([\w.-]+)"')


def needs_cmd(program: str) -> bool:
    """If so, none of its arguments can have a line break or a `%`."""
    return _is_batch_file(program) and not behind_npm_shim(program)


def command_for(argv: list[str]) -> list[str] | str:
    """For `Popen`. Raises OSError if an argument would not arrive whole."""
    if not _is_batch_file(argv[0]):
        return argv
    direct = behind_npm_shim(argv[0])
    if direct:
        return [*direct, *argv[1:]]
    line = " ".join(_quoted(argument) for argument in argv)
    if re.search("[%\r\n]", line) or len(line) > _LONGEST_LINE:
        raise OSError(
            errno.EINVAL,
            "cmd.exe cannot pass on a line break, a % or a very long line. "
            "Put the client's .exe, or npm's .cmd file, first on the PATH",
        )
    shell = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return f'"{shell}" /d /v:off /s /c "{line}"'


def behind_npm_shim(file: str) -> list[str]:
    """What it starts. Empty unless the file is as npm wrote it: a person's may set an account."""
    try:
        text = Path(file).read_text("utf-8", "replace").strip()
    except OSError:
        return []
    *preparation, last = text.split("\n")
    call = _NPM_CALL.fullmatch(last)
    if not call or not all(_NPM_PREPARATION.fullmatch(line.strip()) for line in preparation):
        return []
    folder = os.path.dirname(file)
    target = os.path.normpath(os.path.join(folder, *call["target"].split("\\")))
    command = [target]
    interpreter = _NPM_INTERPRETER.search(text)
    if interpreter:
        program = executables.find(interpreter[1], [folder, *os.get_exec_path()])
        command = [program, *(call["flags"] or "").split(), target]
    if not command[0] or _is_batch_file(command[0]):
        return []
    return command


def _is_batch_file(program: str) -> bool:
    return sys.platform == "win32" and program.lower().endswith((".cmd", ".bat"))


def _quoted(argument: str) -> str:
    """A quote is doubled, so that for cmd.exe all of the text stays inside quotes."""
    backslashes_doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument)
    return '"' + backslashes_doubled.replace('"', '""') + '"'
