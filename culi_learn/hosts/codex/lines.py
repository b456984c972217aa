"""The line in one of Codex's commands, which is a text or a program with its arguments."""

import shlex
from typing import Any

from culi_learn.system.shell import SHELLS, Grammar, grammar_at
from culi_learn.system.windows_programs import plain_name
from culi_learn.transcripts.reader import string
from culi_learn.transcripts.work import ShellLine

_GRAMMARS = {
    **dict.fromkeys(SHELLS, Grammar.POSIX),
    "powershell": Grammar.POWERSHELL,
    "pwsh": Grammar.POWERSHELL,
    "cmd": Grammar.CMD,
}
_BEFORE_A_LINE = ("-lc", "-c", "-Command")
_POWERSHELL_SWITCHES = ("-NoProfile", "-NoLogo", "-NonInteractive")


def line_of(command: str | list[Any] | None, folder: str, cwd: str, shell: str = "") -> ShellLine:
    """`folder` and `shell` are those that the call names, and `cwd` is the session's."""
    if not isinstance(command, list):
        return ShellLine(command or "", folder, _GRAMMARS.get(plain_name(shell), grammar_at(cwd)))
    words = [word for word in command if word not in _POWERSHELL_SWITCHES]
    if len(words) == 3 and words[1] in _BEFORE_A_LINE:
        grammar = _GRAMMARS.get(plain_name(string(words[0])), Grammar.POSIX)
        return ShellLine(string(words[2]), folder, grammar)
    return ShellLine(shlex.join(map(str, command)), folder)
