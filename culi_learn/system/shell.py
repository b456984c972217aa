"""Split a shell line. Hooks use this, and `shlex` is slow to import and knows no substitutions.

`commands` says what a line would run. `written_steps` keeps the line's own spelling, for
comparing two lines and showing them to a person.
"""

from itertools import pairwise

_WRITTEN_WORD = r"""(?:[^\s"';]+|"[^"]*"|'[^']*')+|;"""
_MAX_DEPTH = 20
_QUOTES = "'\""
_BLANKS = " \t\r"
_SEPARATORS = ";&|()\n"
_WORD_ENDS = _BLANKS + _SEPARATORS + "<>"
_KEYWORDS = frozenset("if then elif else while until do ! { }".split())
_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that run the rest of their arguments -> their flags that take a value.
_WRAPPERS: dict[str, tuple[str, ...]] = {
    "builtin": (),
    "command": (),
    "doas": (),
    "env": ("-u", "-C"),
    "exec": (),
    "nice": ("-n",),
    "nohup": (),
    "sudo": ("-u", "-g", "-C", "-D", "-h", "-p"),
    "time": (),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-d", "-L", "-s", "-a"),
}

Command = list[str]  # unquoted words, from the program's bare name on
Step = list[str]  # words as they were written


def commands(line: str, depth: int = 0) -> list[Command]:
    """Each simple command. A wrapper such as `sudo` is listed, and so is what it wraps."""
    if depth > _MAX_DEPTH:
        return []
    parser = _Parser(line, depth)
    parser.read_list()
    found = []
    for words in parser.found:
        found += _unwrapped(words, depth)
    return found


def first_word(line: str) -> str:
    parser = _Parser(line, 0)
    parser.read_list()
    for words in parser.found:
        if words:
            return words[0]
    return ""


def written_steps(line: str) -> list[Step]:
    """The parts of a line between its `&&` and `;`, each as words that keep their quotes.

    Nothing is interpreted: a pipe, a redirection or a backslash is text like any other, and `&&`
    counts only as a word of its own.
    """
    import re  # hooks never come here, and a scan comes thousands of times

    steps: list[Step] = [[]]
    for word in re.findall(_WRITTEN_WORD, line):
        if word in ("&&", ";"):
            steps.append([])
        elif "(" in word and ")" in word:
            steps[-1].append(word)
        else:
            steps[-1].append(word.strip("()"))  # the brackets of a subshell belong to no step
    return [step for step in steps if step]


def _unwrapped(words: list[str], depth: int) -> list[Command]:
    """The command that the words make, and those that it runs in turn."""
    start = 0
    while start < len(words) and _comes_before_a_program(words[start]):
        start += 1
    if start == len(words) or depth > _MAX_DEPTH:
        return []
    program = words[start].rpartition("/")[2]
    arguments = words[start + 1 :]
    if program == "function":
        return _unwrapped(arguments[1:], depth + 1)  # the body, after the name
    return [[program, *arguments], *_run_by(program, arguments, depth + 1)]


def _comes_before_a_program(word: str) -> bool:
    is_assignment = "=" in word and word.partition("=")[0].isidentifier()
    return is_assignment or word in _KEYWORDS


def _run_by(program: str, arguments: list[str], depth: int) -> list[Command]:
    if program == "find" and "-exec" in arguments:
        return _unwrapped(arguments[arguments.index("-exec") + 1 :], depth)
    if program == "eval":
        return commands(" ".join(arguments), depth)
    if program in _SHELLS:
        return commands(_inline_script(arguments), depth)
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []  # this only looks a name up
    if program in _WRAPPERS:
        return _unwrapped(_wrapped_words(program, arguments), depth)
    return []


def _inline_script(arguments: list[str]) -> str:
    """What follows a shell's `-c`, or a group of flags such as `-lc`."""
    for flags, value in pairwise(arguments):
        if flags.startswith("-") and flags[1:].isalpha() and "c" in flags:
            return value
    return ""


def _wrapped_words(wrapper: str, arguments: list[str]) -> list[str]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        if arguments[at] in _WRAPPERS[wrapper]:
            at += 1  # the flag's value
        at += 1
    if wrapper == "timeout":
        at += 1  # the duration
    return arguments[at:]


class _Scanner:
    """A position in a line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def has_more(self) -> bool:
        return self.at < len(self.text)

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def skip(self, start: str) -> bool:
        """Step over `start` if it comes next, and say whether it did."""
        if not self.text.startswith(start, self.at):
            return False
        self.at += len(start)
        return True

    def take_until(self, end: str) -> str:
        """The text before the next `end`, or all the rest."""
        start = self.at
        self.at = self.text.find(end, start)
        if self.at < 0:
            self.at = len(self.text)
        return self.text[start : self.at]


class _Parser(_Scanner):
    """Collects the unquoted words of each simple command, wherever in the line it stands."""

    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text)
        self.depth = depth
        self.found: list[list[str]] = []
        self._heredocs: list[tuple[str, bool]] = []  # the end word, and whether the body expands

    def read_list(self, closer: str = "") -> None:
        """Read commands up to the `closer` of a subshell or a substitution, or to the end."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            self.at = len(self.text)
        words: list[str] = []
        while self.has_more():
            char = self.text[self.at]
            if self.skip("\\\n"):
                continue
            if char in _BLANKS:
                self.at += 1
            elif char == "#":
                self.take_until("\n")
            elif self._skip_data(words):
                self.found.append(words)
                words = []
            elif self.sees("<", ">", "&>"):
                self._read_redirection(closer)
            elif char in _SEPARATORS or char == closer:
                self.at += 1
                self.found.append(words)
                words = []
                if char == closer:
                    break
                if char == "(":
                    self.read_list(")")
                elif char == "\n":
                    self._read_heredocs()
            else:
                word = self._read_word(closer)
                is_descriptor = word.isdigit() and self.sees(">", "<")  # the 2 of `2>`
                if not is_descriptor:
                    words.append(word)
        self.found.append(words)
        self.depth -= 1

    def _skip_data(self, words: list[str]) -> bool:
        """Step over a test, an array or a case's pattern, if one starts here. They run nothing."""
        opens_array = self.sees("(") and self.text.endswith("=", 0, self.at)
        opens_case = len(words) >= 3 and words[-3] == "case" and words[-1] == "in"
        if words[-1:] == ["[["]:
            end = "]]"
        elif self.sees(";;") and self._case_ends_here():
            end = "esac"
        elif self.sees(";;") or opens_array or opens_case:
            end = ")"
        else:
            return False
        self.take_until(end)
        self.at += len(end)
        return True

    def _case_ends_here(self) -> bool:
        ahead = self.text[self.at : self.at + 200]
        return ahead.removeprefix(";;").lstrip().startswith("esac")

    def _read_word(self, closer: str) -> str:
        ends = _WORD_ENDS + closer
        parts = []
        while self.has_more() and self.text[self.at] not in ends:
            if self.text[self.at] not in _QUOTES:
                parts.append(self._read_piece())
            elif self.skip("'"):
                parts.append(self.take_until("'"))
                self.skip("'")
            else:
                self.skip('"')
                while self.has_more() and not self.skip('"'):
                    parts.append(self._read_piece())
        return "".join(parts)

    def _read_piece(self) -> str:
        """One character, or a substitution, whose commands run wherever it stands."""
        char = self.text[self.at]
        self.at += 1
        if char == "$" and self.skip("("):
            self.read_list(")")
            return "$()"
        if char == "`":
            self.read_list("`")
            return "$()"
        if char == "\\":
            self.at += 1
            return self.text[self.at - 1 : self.at]
        return char

    def _read_redirection(self, closer: str) -> None:
        is_heredoc = self.sees("<<") and not self.sees("<<<")
        while self.sees("<", ">", "&"):
            self.at += 1
        if is_heredoc:
            self.skip("-")
        while self.sees(" "):
            self.at += 1
        start = self.at
        target = self._read_word(closer)
        if is_heredoc:
            is_unquoted = target == self.text[start : self.at]
            self._heredocs.append((target, is_unquoted))

    def _read_heredocs(self) -> None:
        """Their bodies follow the line that named them. Only substitutions in them run."""
        waiting = self._heredocs
        self._heredocs = []
        for end_word, expands in waiting:
            while self.has_more():
                line = self.take_until("\n")
                if line.strip() == end_word:
                    break
                self.skip("\n")
                if expands:
                    body = _Parser(line, self.depth)
                    while body.has_more():
                        body._read_piece()
                    self.found += body.found
