"""Programs as Windows names and starts them. Hooks use this, for the lines that have one."""

from culi_learn.system.shell import (
    MAX_DEPTH,
    WINDOWS_ENDINGS,
    WINDOWS_SHELLS,
    Grammar,
    Invocation,
    invocations,
    unwrapped,
)

_NO_FILES = ("nul", "nul:", "con", "$null", "/dev/null")
# A script such as `install.ps1` is not the POSIX program of that name.
_NOT_AS_SCRIPTS = frozenset("install test env find sync time watch exec source script".split())
_CMD_SWITCHES = ("/c", "/k", "/r")
_DOUBLY_QUOTED = '/c ""'
_POWERSHELL_VALUES = (
    "executionpolicy ep windowstyle inputformat outputformat of if version configurationname "
    "psconsolefile settingsfile".split()
)
_WSL_VALUES = ("-d", "--distribution", "-u", "--user", "--cd", "--shell-type")


def plain_name(program: str) -> str:
    """`C:\\Tools\\NPM.cmd` is `npm`."""
    return _spellings(program)[-1]


def _spellings(program: str) -> list[str]:
    """Of a program's name, from the one that was written to the plainest."""
    name = program.replace("\\", "/").rpartition("/")[2]
    stem = name
    if name[1:].lower().endswith(WINDOWS_ENDINGS):
        stem, _, ending = name.rpartition(".")
        if stem.lower() in _NOT_AS_SCRIPTS and ending.lower() != "exe":
            stem = name
    return list(dict.fromkeys((name, stem, stem.lower())))


def respelled(invocation: Invocation, depth: int) -> list[Invocation]:
    """The command under each spelling, so that a pattern may name any, and what it runs."""
    program, *arguments = invocation.words
    first, *others = _spellings(program)
    invocation.program = invocation.program or program
    invocation.words = [first, *arguments]
    found = [invocation]
    for name in others:
        found.append(invocation.running([name, *arguments]))
    plain = found[-1]
    if depth > MAX_DEPTH or plain.words[0].endswith(WINDOWS_ENDINGS):
        return found
    if plain.words[0] in WINDOWS_SHELLS:
        return found + _run_by_shell(plain, depth + 1)
    return found[:-1] + unwrapped(plain, depth + 1)


def file_path(word: str) -> str:
    """With slashes, which both shells take too. "" for a device, a variable or the registry."""
    drive, has_colon, _ = word.partition(":")
    if word.lower() in _NO_FILES or (has_colon and len(drive) > 1 and drive.isalpha()):
        return ""
    return word.replace("\\", "/")


def split_arguments(text: str) -> list[str]:
    """As a program splits its command line: at blanks outside of double quotes."""
    words = []
    parts: list[str] = []
    is_quoted = False
    for char in text + " ":
        if char == '"':
            is_quoted = not is_quoted
            parts.append("")
        elif is_quoted or not char.isspace():
            parts.append(char)
        elif parts:
            words.append("".join(parts))
            parts = []
    return words


def in_folder(folder: str, invocation: Invocation) -> list[Invocation]:
    """The `cd` that comes before a command which is started in a folder of its own."""
    if not folder:
        return []
    return [invocation.running(["cd", file_path(folder)])]


def _run_by_shell(shell: Invocation, depth: int) -> list[Invocation]:
    inner = shell.running(shell.words)
    inner.subshells = (*shell.subshells, object())
    if shell.words[0] == "cmd":
        return invocations(_line_of_cmd(shell), depth, inner.subshells, Grammar.CMD)
    if shell.words[0] == "wsl":
        return _run_by_wsl(inner, depth)
    return _run_by_powershell(inner, depth)


def _line_of_cmd(shell: Invocation) -> str:
    """cmd reads the text after `/c` again, without the quotes around the whole."""
    written = shell.written.replace('/C ""', _DOUBLY_QUOTED)
    if written.count(_DOUBLY_QUOTED) == 1:  # the words of `""C:\a b\c" d"` are no help
        line, _, after = written.partition(_DOUBLY_QUOTED)[2].rpartition('"')
        return f'"{line}{after}'
    words = _after_cmd_switch(shell.words[1:])
    if not words:
        return shell.input or ""
    first = words[0]
    is_wrapped = first.startswith('""') or (first.startswith('"') and first.count('"') == 2)
    if is_wrapped and first.endswith('"'):
        first = first[1:-1]
    if _is_a_programs_path(first):
        first = _quoted(first)
    return " ".join([first, *map(_quoted, words[1:])])


def _after_cmd_switch(arguments: list[str]) -> list[str]:
    for at, word in enumerate(arguments):
        if not word.startswith("/"):
            break
        switches = word.replace("//", "/", 1)  # as Git Bash needs it
        for joined in ("/d", "/q", "/s"):
            switches = switches.removeprefix(joined).lstrip()
        if switches.lower().startswith(_CMD_SWITCHES):
            return list(filter(None, [switches[2:].lstrip(), *arguments[at + 1 :]]))
    return []


def _is_a_programs_path(text: str) -> bool:
    """Such as `C:\\Program Files\\nodejs\\npm.cmd`, and not a line that ends in a program."""
    lowered = text.lower()
    is_one_program = sum(map(lowered.count, WINDOWS_ENDINGS)) == 1
    return lowered[1:3] in (":\\", ":/") and lowered.endswith(WINDOWS_ENDINGS) and is_one_program


def _quoted(word: str) -> str:
    if " " in word and '"' not in word:
        return f'"{word}"'
    return word


def _run_by_powershell(shell: Invocation, depth: int) -> list[Invocation]:
    program, *arguments = shell.words
    found: list[Invocation] = []
    line = shell.input or ""
    rest = iter(arguments)
    for word in rest:
        name = word.lower().lstrip("-/")
        is_flag = word.startswith(("-", "/")) and name.isalpha()
        if word == "-":
            break
        if not is_flag and program == "powershell":
            line = " ".join([word, *rest])
        elif not is_flag:
            return found + respelled(shell.running([word, *rest]), depth)
        elif "file".startswith(name):
            program = "pwsh"  # which takes its first operand for a file
        elif "command".startswith(name) or name in ("cwa", "commandwithargs"):
            program = "powershell"  # which takes its operands for a line
        elif "encodedcommand".startswith(name) or name == "ec":
            line = _decoded(next(rest, ""))
        elif name == "wd" or (name.startswith("wo") and "workingdirectory".startswith(name)):
            found = in_folder(next(rest, ""), shell)
        elif name != "i" and any(flag.startswith(name) for flag in _POWERSHELL_VALUES):
            next(rest, "")
    return found + invocations(line, depth, shell.subshells, Grammar.POWERSHELL)


def _decoded(encoded: str) -> str:
    from binascii import a2b_base64

    try:
        return a2b_base64(encoded).decode("utf-16-le")
    except ValueError:
        return ""  # PowerShell refuses it too


def _run_by_wsl(shell: Invocation, depth: int) -> list[Invocation]:
    arguments = shell.words[1:]
    found = []
    at = 0
    while at < len(arguments) and arguments[at] in _WSL_VALUES:
        if arguments[at] == "--cd":
            found = in_folder("".join(arguments[at + 1 : at + 2]), shell)
        at += 2
    words = arguments[at:]
    if words[:1] in (["-e"], ["--exec"], ["--"]):
        del words[0]
    if not words:
        return found + invocations(shell.input or "", depth, shell.subshells)
    if words[0].startswith("-"):
        return []  # it manages the distributions
    inner = shell.running(words)
    inner.grammar = Grammar.POSIX
    return found + unwrapped(inner, depth)
