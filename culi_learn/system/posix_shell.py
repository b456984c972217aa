"""Split a POSIX line. Hooks use this, and `shlex` is slow to import and knows no substitutions."""

from culi_learn.system.shell import KEYWORDS, MAX_DEPTH, UNKNOWN, Invocation, Scanner, is_assignment

_MOST_EXPANSIONS = 100
_MAX_VARIABLE_CHARS = 4000
_BLANKS = " \t\r"
_SEPARATORS = ";&|()\n"
_WORD_ENDS = _BLANKS + _SEPARATORS + "<>"
_SPECIAL_IN_QUOTES = '"$`\\'
_SPECIAL = _WORD_ENDS + _SPECIAL_IN_QUOTES + "'"


def simple_commands(line: str, depth: int, subshells: tuple[object, ...]) -> list[Invocation]:
    """With all of their words, and without those that they run in turn."""
    parser = _Parser(line, depth, subshells)
    parser.read_list()
    return parser.found


class _Parser(Scanner):
    """Collects each simple command, wherever in the line it stands."""

    def __init__(self, text: str, depth: int, subshells: tuple[object, ...]) -> None:
        super().__init__(text)
        self.depth = depth
        self.subshells = subshells
        self.found: list[Invocation] = []
        # Who is fed, the end word, and whether the body expands.
        self._heredocs: list[tuple[Invocation, str, bool]] = []
        self._variables: dict[str, str] = {}  # those that the line has set so far
        self._expansions = 0

    def read_list(self, closer: str = "") -> None:
        """Read commands up to the `closer` of a subshell or a substitution, or to the end."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.at = len(self.text)
        follows = ""
        while self.has_more():
            invocation = self._read_command(closer)
            if invocation.words or invocation.outputs:
                invocation.follows = follows
                follows = ""
                self._add(invocation)
            if self.skip("||"):
                follows = "||"
            elif self.skip("|&") or self.skip("|"):
                follows = "|"
            elif closer and self.skip(closer):
                break
            elif self.skip("\n"):
                self._read_heredocs()
            elif self.skip("("):
                self._read_subshell(")")
            elif self.sees(";", "&", ")") and not self.sees(";;"):
                self.at += 1
        self.depth -= 1

    def _read_subshell(self, closer: str) -> None:
        outer = self.subshells
        self.subshells = (*outer, object())
        self.read_list(closer)
        self.subshells = outer

    def _add(self, invocation: Invocation) -> None:
        if invocation.follows != "|":
            invocation.feeder = None
        self.found.append(invocation)
        words = invocation.words
        if words[:1] in (["for"], ["read"], ["unset"]):
            for name in words[1:]:
                self._variables.pop(name, "")
        elif all(is_assignment(word) or word in KEYWORDS or word == "export" for word in words):
            for name, _, value in (word.partition("=") for word in words):
                self._variables[name] = value[:_MAX_VARIABLE_CHARS]

    def _read_command(self, closer: str) -> Invocation:
        """Up to the operator that ends it."""
        invocation = Invocation(self.subshells)
        if self.found:
            invocation.feeder = self.found[-1]
        start = self.at
        while self.has_more():
            char = self.text[self.at]
            if char in _BLANKS:
                self.at += 1
            elif self.skip("\\\n"):
                continue
            elif char == "#":
                invocation.written = self.text[start : self.at]
                self.take_until("\n")
                return invocation
            elif self._skip_data(invocation.words):
                break
            elif self.skip("<("):
                invocation.input = self._read_substitution(")")
                invocation.words.append("/dev/stdin")  # as good as the pipe that it really gets
            elif self.skip(">("):
                self._read_subshell(")")
                invocation.words.append(UNKNOWN)
            elif self.sees("<", ">", "&>"):
                self._read_redirection(invocation, closer)
            elif char in _SEPARATORS or char == closer:
                break
            else:
                invocation.words += self._read_fields(closer)
        invocation.written = self.text[start : self.at]
        return invocation

    def _skip_data(self, words: list[str]) -> bool:
        """Step over a test, a sum, an array or a case's pattern. They run nothing."""
        opens_array = self.sees("(") and self.text.endswith("=", 0, self.at)
        opens_case = len(words) >= 3 and words[-3] == "case" and words[-1] == "in"
        if words[-1:] == ["[["]:
            end = "]]"
        elif self._sees_a_sum():
            end = "))"
        elif self.sees(";;") and self._case_ends_here():
            end = "esac"
        elif self.sees(";;") or opens_array or opens_case:
            end = ")"
        else:
            return False
        self.take_until(end)
        self.skip(end)
        return True

    def _sees_a_sum(self) -> bool:
        """`((n > 1))`, unlike the subshells of `((cd a; make) && ls)`."""
        if not self.sees("(("):
            return False
        inside, is_closed, _ = self.text[self.at + 2 : self.at + 200].partition("))")
        return bool(is_closed) and inside.find("(") <= inside.find(")") and "; (" not in inside

    def _case_ends_here(self) -> bool:
        ahead = self.text[self.at : self.at + 200]
        return ahead.removeprefix(";;").lstrip().startswith("esac")

    def _read_fields(self, closer: str) -> list[str]:
        """One word, or those into which the shell splits an unquoted variable."""
        is_expansion = self.sees("$", "`") and not self.sees("$'")
        word = self._read_word(closer)
        if word.isdigit() and self.sees(">", "<"):
            return []  # the 2 of `2>`
        if is_expansion:
            return word.split()
        return [word]

    def _read_word(self, closer: str) -> str:
        ends = _WORD_ENDS + closer
        parts = [self.take_all_but(_SPECIAL)]
        while self.has_more() and self.text[self.at] not in ends:
            if self.skip("'"):
                parts.append(self.take_until("'"))
                self.skip("'")
            elif self.skip("$'"):
                parts.append(self._read_escaped_text())
            elif self.skip('"'):
                while self.has_more() and not self.skip('"'):
                    parts.append(self._read_quoted_piece())
            else:
                parts.append(self._read_special())
            parts.append(self.take_all_but(_SPECIAL))
        return "".join(parts)

    def _read_escaped_text(self) -> str:
        """The rest of a `$'…'`."""
        parts = [self.take_all_but("'\\")]
        while self.skip("\\"):
            parts.append(self.text[self.at : self.at + 1].replace("n", "\n"))
            self.at += 1
            parts.append(self.take_all_but("'\\"))
        self.skip("'")
        return "".join(parts)

    def _read_quoted_piece(self) -> str:
        plain = self.take_all_but(_SPECIAL_IN_QUOTES)
        if plain:
            return plain
        escapes = self.text[self.at + 1 : self.at + 2] in _SPECIAL_IN_QUOTES + "\n"
        if not escapes and self.skip("\\"):
            return "\\"
        return self._read_special()

    def _read_special(self) -> str:
        """An escape, a variable, or a substitution, whose commands run wherever it stands."""
        char = self.text[self.at]
        self.at += 1
        if char == "\\":
            self.at += 1
            return self.text[self.at - 1 : self.at].strip("\n")
        if char == "`":
            return self._read_substitution("`")
        if char != "$":
            return char
        if self._sees_a_sum():
            self.take_until("))")
            self.skip("))")
            return UNKNOWN
        if self.skip("("):
            return self._read_substitution(")")
        return self._read_variable()

    def _read_substitution(self, closer: str) -> str:
        known = len(self.found)
        self._read_subshell(closer)
        if len(self.found) == known + 1:
            return (self.found[-1].printed() or UNKNOWN).rstrip("\n")
        return UNKNOWN

    def _read_variable(self) -> str:
        """Its value, if the line has set it. Otherwise it stays as it is written."""
        start = self.at
        has_braces = self.skip("{")
        while self.has_more() and (self.text[self.at].isalnum() or self.sees("_")):
            self.at += 1
        name = self.text[start : self.at].removeprefix("{")
        is_plain = not has_braces or self.skip("}")
        if is_plain and name in self._variables and self._expansions < _MOST_EXPANSIONS:
            self._expansions += 1
            return self._variables[name]
        return "$" + self.text[start : self.at]

    def _read_redirection(self, invocation: Invocation, closer: str) -> None:
        start = self.at
        while self.sees("<", ">", "&"):
            self.at += 1
        operator = self.text[start : self.at]
        if operator == "<<":
            self.skip("-")
        elif operator == ">":
            self.skip("|")
        while self.sees(" ", "\t"):
            self.at += 1
        start = self.at
        target = self._read_word(closer)
        is_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
        if operator == "<<":
            is_unquoted = target == self.text[start : self.at]
            self._heredocs.append((invocation, target, is_unquoted))
        elif operator == "<<<":
            invocation.input = target
        elif ">" in operator and target and not is_descriptor and not target.startswith("/dev/"):
            invocation.outputs.append((target, ">>" in operator))

    def _read_heredocs(self) -> None:
        """Their bodies follow the line that named them. Only substitutions in them run."""
        waiting = self._heredocs
        self._heredocs = []
        for invocation, end_word, expands in waiting:
            lines = []
            while self.has_more():
                line = self.take_until("\n")
                self.skip("\n")
                if line.strip() == end_word:
                    break
                lines.append(line + "\n")
                if expands and ("$(" in line or "`" in line):
                    body = _Parser(line, self.depth, self.subshells)
                    while body.has_more():
                        body._read_quoted_piece()
                    self.found += body.found
            invocation.input = "".join(lines)
