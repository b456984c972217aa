"""Split a line of cmd.exe into its commands. Hooks use this, for such lines only."""

from culi_learn.system.shell import UNKNOWN, Command, Grammar, Invocation, Scanner
from culi_learn.system.shell import invocations as invocations_in
from culi_learn.system.windows_programs import file_path, in_folder, respelled

_BLANKS = " \t\r"
_COMMAND_ENDS = "&|\n"
_COMPARISONS = ("==", "equ", "neq", "lss", "leq", "gtr", "geq")
_MOVERS = {"cd": "cd", "chdir": "cd", "pushd": "pushd"}
_COPIERS = {"copy": "cp", "xcopy": "cp", "move": "mv"}
_KNOWN_VARIABLES = {"userprofile": "$HOME", "cd": "$PWD"}


def invocations(line: str, depth: int, subshells: tuple[object, ...]) -> list[Invocation]:
    parser = _Parser(line, depth, subshells)
    parser.read_list()
    return parser.found


class _Parser(Scanner):
    def __init__(self, text: str, depth: int, subshells: tuple[object, ...]) -> None:
        super().__init__(text)
        self.found: list[Invocation] = []
        self._depth = depth
        self._subshells = subshells
        self._open_blocks = 0

    def read_list(self) -> None:
        follows = ""
        printed = None
        while self.has_more():
            if self.skip("||"):
                follows = "||"
            elif self.skip("|"):
                follows = "|"
            elif self.skip("("):
                self._open_blocks += 1
            elif self.skip(")"):
                self._open_blocks = max(self._open_blocks - 1, 0)
            elif self.sees_one_of(_BLANKS + "&\n@;,"):
                self.at += 1
            elif not self._skip_keyword():
                invocation = Invocation(self._subshells, Grammar.CMD)
                invocation.follows = follows
                if follows == "|":
                    invocation.input = printed
                self._read_command(invocation)
                printed = invocation.prints
                follows = ""
                self.found += _resolved(invocation, self._depth + 1)

    def _skip_keyword(self) -> bool:
        """Step over a comment, or over what stands before a command, and say whether it did."""
        start = self.at
        keyword = self.take_all_but(_BLANKS + _COMMAND_ENDS + "()").lower()
        if keyword == "rem" or keyword.startswith(":"):
            self.take_until("\n")
        elif keyword == "if":
            self._skip_condition()
        elif keyword == "for":
            self._read_loop_head()
        elif keyword == "call":
            self._skip_blanks()
            if self.sees(":"):  # a label that is called is no comment
                self.take_all_but(_COMMAND_ENDS)
        elif keyword not in ("else", "do"):
            self.at = start
        return self.at > start

    def _skip_condition(self) -> None:
        word = self._read_word().lower()
        while word in ("/i", "not"):
            word = self._read_word().lower()
        if word in ("exist", "defined", "errorlevel"):
            self._read_word()
        elif "==" not in word:
            if self._read_word().lower() in _COMPARISONS:
                self._read_word()
        elif self.text.endswith("==", 0, self.at):
            self._read_word()

    def _read_loop_head(self) -> None:
        """Up to its `do`. With `/f`, a set in single quotes is a command."""
        options = self.take_all_but("(\n").lower()
        if not self.skip("("):
            return
        items = self.take_until(")").strip()
        self.skip(")")
        quote = "'"
        if "usebackq" in options:
            quote = "`"
        if "/f" in options and items.startswith(quote):
            line = items.strip(quote).replace("^", "")
            own_shell = (*self._subshells, object())
            self.found += invocations_in(line, self._depth + 1, own_shell, Grammar.CMD)

    def _word_ends(self) -> str:
        if self._open_blocks:
            return _BLANKS + _COMMAND_ENDS + "<>)"
        return _BLANKS + _COMMAND_ENDS + "<>"

    def _skip_blanks(self) -> None:
        while self.sees_one_of(_BLANKS):
            self.at += 1

    def _read_command(self, invocation: Invocation) -> None:
        start = self.at
        while True:
            self._skip_blanks()
            if self.sees("<", ">", "1>", "2>"):
                self._read_redirection(invocation)
            elif not self.has_more() or self.sees_one_of(self._word_ends()):
                break
            else:
                word_start = self.at
                word = self._read_word()
                if word or self.text[word_start] == '"':
                    invocation.words.append(word)
        invocation.written = self.text[start : self.at]
        _part_name(invocation.words)
        if "".join(invocation.words[:1]).lower() == "echo":
            invocation.prints = " ".join(invocation.words[1:])

    def _read_redirection(self, invocation: Invocation) -> None:
        if self.sees("1", "2"):
            self.at += 1
        if self.skip("<"):
            self._read_word()
            return
        self.skip(">")
        appends = self.skip(">")
        if self.skip("&1") or self.skip("&2"):
            return
        path = _path(self._read_word())
        if path:
            invocation.outputs.append((path, appends))

    def _read_word(self) -> str:
        self._skip_blanks()
        ends = self._word_ends()
        parts = []
        while self.has_more() and not self.sees_one_of(ends):
            if self.skip('"'):
                parts.append(self.take_all_but('"\n'))
                self.skip('"')
            elif self.skip("^\n") or self.skip("^\r\n"):
                continue
            elif self.skip("^"):
                parts.append(self.text[self.at : self.at + 1])
                self.at += 1
            else:
                parts.append(self.take_all_but(ends + '"^'))
        return "".join(parts)


def _part_name(words: Command) -> None:
    """A built-in command needs no blank after it: `cd..`, `echo.`, `rd/s/q`."""
    first = "".join(words[:1])
    for name, marks in (("echo", ".(:"), ("cd", ".\\/"), ("rd", "/"), ("rmdir", "/"), ("del", "/")):
        rest = first[len(name) :]
        if first.lower().startswith(name) and rest.startswith(tuple(marks)):
            if name == "echo":
                rest = rest[1:]
            words[:1] = [name, rest]


def _path(word: str) -> str:
    """A variable is spelled as in a POSIX line, so that it is known to be one."""
    if word.startswith(("%", "!")):
        name, _, rest = word[1:].partition(word[0])
        word = _KNOWN_VARIABLES.get(name.lower(), UNKNOWN) + rest
    return file_path(word)


def _resolved(invocation: Invocation, depth: int) -> list[Invocation]:
    """The command as it is written, and then those that it amounts to."""
    if not invocation.words:
        return [invocation]
    name = invocation.words[0].lower()
    arguments = invocation.words[1:]
    if name == "start":
        return _started(invocation, depth)
    words = _in_posix(name, arguments)
    if name in _MOVERS:
        invocation.words = words
        return [invocation]
    found = respelled(invocation, depth)
    if words:
        found.append(invocation.running(words))
    return found


def _started(start: Invocation, depth: int) -> list[Invocation]:
    """The first argument in quotes is the window's title."""
    folder = ""
    has_title = False
    rest = iter(start.words[1:])
    for word in rest:
        if word.lower() == "/d":
            folder = _path(next(rest, ""))
        elif word.startswith("/"):
            continue
        elif not has_title and f'"{word}"' in start.written:
            has_title = True
        else:
            inner = start.running([word, *rest])
            inner.subshells = (*start.subshells, object())
            start.words = ["start"]  # its other words are those of the next command
            return [start, *in_folder(folder, inner), *respelled(inner, depth)]
    start.words = ["start"]
    return [start]


def _in_posix(name: str, arguments: list[str]) -> Command:
    switches = set()
    paths = []
    for word in arguments:
        is_switch = word.startswith("/") and len(word[1:].partition("/")[0].partition(":")[0]) < 3
        if is_switch:
            switches.update(word.lower().split("/"))
        elif word:
            paths.append(_path(word) or UNKNOWN)
    if "?" in switches or not paths:
        return []
    if name in _MOVERS:
        return [_MOVERS[name], " ".join(paths)]  # these need no quotes around a blank
    if name in ("rd", "rmdir") and "s" in switches:
        return ["rm", "-r", *_flag("-f", "q" in switches), *paths]
    if name in ("del", "erase"):
        return ["rm", *_flag("-r", "s" in switches), *_flag("-f", "f" in switches), *paths]
    if name in _COPIERS and "l" not in switches:
        if len(paths) == 1:
            paths.append(".")
        return [_COPIERS[name], *paths]
    if name in ("ren", "rename") and len(paths) == 2:
        folder, slash, _ = paths[0].rpartition("/")
        return ["mv", paths[0], folder + slash + paths[1]]
    return []


def _flag(flag: str, is_given: bool) -> list[str]:
    if is_given:
        return [flag]
    return []
