"""Write and read back a line that runs the first of some commands that is there, and never fails.

A command is a list of words. A program's path may start with `~/`. A plugin's hook imports this.
"""

import os
import sys

from culi_learn.system.paths import is_within

Command = list[str]

THIS_PLATFORM = sys.platform

_QUIET = "2>/dev/null"
_POWERSHELL_QUOTES = "'‘’‚‛"  # it takes each of these for an apostrophe


class Shell:
    def line(self, commands: list[Command]) -> str:
        raise NotImplementedError

    def commands(self, line: str) -> list[Command]:
        """The reverse of `line`. A line that someone else wrote may give nonsense."""
        raise NotImplementedError

    def argv(self, line: str) -> list[str]:
        """What runs the line."""
        raise NotImplementedError


class _Sh(Shell):
    def line(self, commands: list[Command]) -> str:
        return " || ".join([*self._quietly(commands), "true"])

    def group(self, commands: list[Command]) -> str:
        """As one command, so that a redirection after it reaches each. It fails if they all do."""
        return f"{{ {' || '.join(self._quietly(commands))}; }}"

    def _quietly(self, commands: list[Command]) -> list[str]:
        import shlex

        texts = []
        for command in commands:
            words = []
            for before, word in zip(["", *command], command, strict=False):
                # A flag's value is left for the program to expand.
                if word.startswith("~/") and not before.startswith("--"):
                    words.append("~/" + shlex.quote(word[2:]))
                else:
                    words.append(shlex.quote(word))
            texts.append(f"{' '.join(words)} {_QUIET}")
        return texts

    def commands(self, line: str) -> list[Command]:
        commands: list[Command] = [[]]
        for word in _words(line, self):
            name, equals, _ = word.partition("=")
            sets_a_variable = equals and name.isidentifier() and not commands[-1]
            if word in ("||", ";"):
                commands.append([])
            elif word not in (_QUIET, "{", "}") and not sets_a_variable:
                commands[-1].append(word)
        return [command for command in commands if command not in ([], ["true"])]

    def argv(self, line: str) -> list[str]:
        return ["/bin/sh", "-c", line]


class _PowerShell(Shell):
    """For 5.1 and 7. With no pipe and no redirection, the program gets the host's own streams, and
    PowerShell recodes nothing. The line has no `$` or `"`, which hosts would expand or mangle, and
    no `(`, at which a POSIX shell would exit with the status that blocks an agent."""

    def line(self, commands: list[Command]) -> str:
        line = ""
        for command in reversed(commands):
            line = f"try {{ {self.call(command)} }} catch {{ {line}}} "
        return line.rstrip() + "; exit 0"

    def call(self, command: Command) -> str:
        """Unlike a line, it can stand after a pipe. It fails if the program is gone."""
        return " ".join(["&", *map(self._quoted, command)])

    def commands(self, line: str) -> list[Command]:
        commands: list[Command] = []
        is_open = False
        for word in _words(line, self):
            if word == "&":
                commands.append([])
                is_open = True
            elif word in ("}", ";"):
                is_open = False
            elif is_open:
                commands[-1].append(word)
        return [command for command in commands if command]

    def argv(self, line: str) -> list[str]:
        import shutil

        program = shutil.which("pwsh") or "powershell.exe"
        return [program, "-NoProfile", "-NonInteractive", "-Command", line]

    def _quoted(self, word: str) -> str:
        for quote in _POWERSHELL_QUOTES:
            word = word.replace(quote, quote * 2)
        return f"'{word}'"


SH = _Sh()
POWERSHELL = _PowerShell()


def shell_on(platform: str) -> Shell:
    """The one in which agents run their hooks. `platform` is as in `sys.platform`."""
    if platform == "win32":
        return POWERSHELL
    return SH


def shell_of(line: str) -> Shell:
    if line.lstrip().startswith(("try {", "& ")):
        return POWERSHELL
    return SH


def program_name(path: str) -> str:
    """Without its folder and `.exe`, whichever system wrote the path."""
    name = path.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(".exe"):
        return name.lower().removesuffix(".exe")
    return name


def program_file(name: str, platform: str) -> str:
    if platform == "win32":
        return name + ".exe"
    return name


def from_home(path: str) -> str:
    """With `~/` for the user's folder, so that it is also true under another user's name."""
    user_home = os.path.expanduser("~").rstrip(os.sep)
    if not user_home or not os.path.isabs(path) or not is_within(path, user_home):
        return path
    return "~/" + os.path.relpath(path, user_home).replace(os.sep, "/")


def _words(line: str, shell: Shell) -> list[str]:
    """Without their quotes. `shlex` knows no PowerShell, and would bring `re` into a hook."""
    apostrophes = "'"
    escape = "\\"
    if shell is POWERSHELL:
        apostrophes = _POWERSHELL_QUOTES
        escape = "`"
    words = [""]
    closers = ""  # of the quotation that is open
    has_just_closed = False
    chars = iter(line)
    for char in chars:
        is_doubled = has_just_closed and shell is POWERSHELL
        has_just_closed = char in closers
        if has_just_closed:
            closers = ""
        elif closers:
            words[-1] += char
        elif char in apostrophes:
            closers = apostrophes
            if is_doubled:
                words[-1] += char
        elif char == '"':
            closers = char
        elif char == escape:
            words[-1] += next(chars, "")
        elif char == ";":
            words += [char, ""]
        elif char.isspace():
            words.append("")
        else:
            words[-1] += char
    return [word for word in words if word]
