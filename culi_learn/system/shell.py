"""The commands that a shell line would run. Hooks use this, and `shlex` knows no substitutions."""

from itertools import pairwise

_MAX_DEPTH = 20
_KEYWORDS = frozenset("if then elif else while until do ! { }".split())
_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that run the rest of their arguments -> their flags that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "time", "doas"), ""),
    "sudo": "-u -g -C -D -h -p",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -d -L -s -a",
}

Command = list[str]


def commands(line: str, depth: int = 0) -> list[Command]:
    """Each simple command as its words, unquoted, from the program's bare name on.

    A wrapper such as `sudo` is listed, and so is the command that it wraps.
    """
    if depth > _MAX_DEPTH:
        return []
    parser = _Parser(line, depth)
    parser.read_list()
    return [found for words in parser.found for found in _unwrapped(words, depth)]


def first_word(line: str) -> str:
    parser = _Parser(line, 0)
    parser.read_list()
    return next((words[0] for words in parser.found if words), "")


def _unwrapped(words: Command, depth: int) -> list[Command]:
    skipped = (w in _KEYWORDS or ("=" in w and w.partition("=")[0].isidentifier()) for w in words)
    start = next((at for at, skip in enumerate(skipped) if not skip), None)
    if start is None or depth > _MAX_DEPTH:
        return []
    program, rest = words[start].rpartition("/")[2], words[start + 1 :]
    inner: list[Command] = []
    if program == "function":
        return _unwrapped(rest[1:], depth + 1)
    if program == "find" and "-exec" in rest:
        inner = _unwrapped(rest[rest.index("-exec") + 1 :], depth + 1)
    elif program == "eval":
        inner = commands(" ".join(rest), depth + 1)
    elif program in _SHELLS:
        after_c = (w for f, w in pairwise(rest) if f[:1] == "-" and f[1:].isalpha() and "c" in f)
        inner = commands(next(after_c, ""), depth + 1)
    elif program in _WRAPPERS and not (program == "command" and rest[:1] in (["-v"], ["-V"])):
        at = 0
        while at < len(rest) and rest[at].startswith("-"):
            at += 1 + (rest[at] in _WRAPPERS[program].split())
        inner = _unwrapped(rest[at + (program == "timeout") :], depth + 1)
    return [[program, *rest], *inner]


class _Parser:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.found: list[Command] = []
        self._heredocs: list[tuple[str, bool]] = []  # the end word, and whether the body expands

    def read_list(self, closer: str = "") -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            self.at = len(self.text)
        words: Command = []
        while self.at < len(self.text):
            char = self.text[self.at]
            if char in " \t\r" or self._sees("\\\n"):
                self.at += 1 + (char == "\\")
            elif char == "#":
                self._skip_line()
            elif end := self._end_of_data(words):
                self.at = self.text.find(end, self.at) % (len(self.text) + 1) + len(end)
                self.found.append(words)
                words = []
            elif char in "<>" or self._sees("&>"):
                self._redirection(closer)
            elif char in ";&|()\n" or char == closer:
                self.at += 1
                self.found.append(words)
                words = []
                if char == closer:
                    break
                if char == "(":
                    self.read_list(")")
                elif char == "\n":
                    self._skip_heredocs()
            elif not ((word := self._word(closer)).isdigit() and self._sees(">", "<")):
                words.append(word)
        self.found.append(words)
        self.depth -= 1

    def _end_of_data(self, words: Command) -> str:
        """What ends the words that start here, if they are a test, an array or a case's pattern."""
        if words[-1:] == ["[["]:
            return "]]"
        if self._sees(";;"):
            is_last = self.text[self.at + 2 : self.at + 200].lstrip().startswith("esac")
            return "esac" if is_last else ")"
        is_array = self._sees("(") and self.text[self.at - 1 : self.at] == "="
        return ")" if is_array or (words[-3:-2] == ["case"] and words[-1] == "in") else ""

    def _sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def _skip_line(self) -> str:
        start, end = self.at, self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end
        return self.text[start : self.at]

    def _word(self, closer: str) -> str:
        parts, ends = [], " \t\r\n;&|()<>" + closer
        while self.at < len(self.text) and (char := self.text[self.at]) not in ends:
            if char == "'":
                end = self.text.find("'", self.at + 1) % (len(self.text) + 1)
                parts.append(self.text[self.at + 1 : end])
                self.at = end + 1
            elif char == '"':
                self.at += 1
                while self.at < len(self.text) and not self._sees('"'):
                    parts.append(self._piece())
                self.at += 1
            else:
                parts.append(self._piece())
        return "".join(parts)

    def _piece(self) -> str:
        """One character, or a substitution, whose commands run wherever it stands."""
        if self._sees("$(", "`"):
            closer = "`" if self._sees("`") else ")"
            self.at += 1 + (closer == ")")
            self.read_list(closer)
            return "$()"
        self.at += 1 + self._sees("\\")
        return self.text[self.at - 1 : self.at]

    def _redirection(self, closer: str) -> None:
        is_heredoc = self._sees("<<") and not self._sees("<<<")
        while self._sees("<", ">", "&"):
            self.at += 1
        self.at += is_heredoc and self._sees("-")
        while self._sees(" "):
            self.at += 1
        start, word = self.at, self._word(closer)
        if is_heredoc:
            self._heredocs.append((word, word == self.text[start : self.at]))

    def _skip_heredocs(self) -> None:
        waiting, self._heredocs = self._heredocs, []
        for end_word, expands in waiting:
            while self.at < len(self.text) and (line := self._skip_line()).strip() != end_word:
                self.at += 1
                body = _Parser(line if expands else "", self.depth)
                while body.at < len(body.text):
                    body._piece()
                self.found += body.found
