"""Split a PowerShell line into its commands. Hooks use this, for such lines only.

A statement is a command, whose bare words are arguments, or an expression, whose bare words run
nothing. Either has a value: a list of texts, with UNKNOWN for what only running it would show.
"""

from culi_learn.system import cmdlets
from culi_learn.system.cmdlets import Argument, Value
from culi_learn.system.shell import MAX_DEPTH, UNKNOWN, Grammar, Invocation, Scanner
from culi_learn.system.windows_programs import split_arguments

_BLANKS = " \t\r\u00a0\ufeff"
_SINGLE_QUOTES = "'‘’‚‛"
_DOUBLE_QUOTES = '"“”„'
_QUOTES = _SINGLE_QUOTES + _DOUBLE_QUOTES
_STATEMENT_ENDS = "\n;|&)}"
_WORD_ENDS = _BLANKS + _STATEMENT_ENDS + "({,"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": ""}
_BEFORE_A_BLOCK = frozenset(
    "if elseif else foreach for while do until try catch finally trap begin process end param "
    "function filter switch class enum".split()
)
_BEFORE_A_STATEMENT = ("return", "throw", "exit")
_KNOWN_VARIABLES = {"home": "$HOME", "env:userprofile": "$HOME", "pwd": "$PWD"}
_MAX_EXPANDED_CHARS = 200_000
_MAX_TYPE_CHARS = 100

Statement = tuple[Invocation, list[Argument]]


class HereDocument(Exception):
    """PowerShell has none, so the line was written for a POSIX shell."""


def invocations(line: str, depth: int, subshells: tuple[object, ...]) -> list[Invocation]:
    parser = _Parser(line, depth, subshells)
    parser.read_block("")
    found = []
    for invocation, arguments in parser.found:
        found += cmdlets.resolved(invocation, arguments, depth + 1)
    return found


class _Parser(Scanner):
    def __init__(self, text: str, depth: int, subshells: tuple[object, ...]) -> None:
        super().__init__(text)
        self.found: list[Statement] = []
        self._depth = depth
        self._subshells = subshells
        self._variables: dict[str, Value] = {}  # those that the line has set so far
        # Expanded text may be read again as a line, so the room for it shrinks with the depth.
        self._room = min(16 * len(text) // (depth + 1) ** 2, _MAX_EXPANDED_CHARS)

    def read_block(self, closer: str) -> Value:
        """The statements up to a closing bracket, or to the end."""
        value: Value = []
        while self.has_more():
            self._skip_space(and_lines=True)
            if closer and self.skip(closer):
                break
            start = self.at
            value += self._read_statement()
            if self.at == start:
                self.at += 1  # a `;`, or a bracket that closes nothing
        return value

    def _skip_space(self, *, and_lines: bool = False) -> None:
        while self.has_more():
            if self.sees_one_of(_BLANKS) or (and_lines and self.sees("\n")):
                self.at += 1
            elif self.skip("<#"):
                self.take_until("#>")
                self.skip("#>")
            elif self.sees("#"):
                self.take_until("\n")
            elif not (self.skip("`\n") or self.skip("`\r\n")):
                return

    def _read_statement(self) -> Value:
        """All nesting passes through here or through `_read_labels`."""
        if self._depth >= MAX_DEPTH:
            self.at = len(self.text)
        self._depth += 1
        self._skip_space(and_lines=True)
        start = self.at
        keyword = self.take_all_but(_WORD_ENDS + "[").lower()
        value = [UNKNOWN]
        if keyword in _BEFORE_A_BLOCK:
            self._read_construct(keyword)
        elif keyword not in _BEFORE_A_STATEMENT and not keyword.startswith(":"):  # a loop's label
            self.at = start
            value = self._read_pipelines()
        self._depth -= 1
        return value

    def _read_construct(self, keyword: str) -> None:
        """What follows a keyword: perhaps a name, types or a condition, and then a block."""
        while self.has_more():
            self._skip_space(and_lines=True)
            if self.skip("("):
                self.read_block(")")
                self._skip_space(and_lines=True)
                break
            if self.sees("{") or self.sees_one_of(_STATEMENT_ENDS):
                break
            if not self.take_all_but(_WORD_ENDS):
                self.at += 1
        if not self.skip("{"):
            return
        if keyword == "switch":
            self._read_labels()
        else:
            self._read_script_block(runs=keyword not in ("class", "enum"))

    def _read_labels(self) -> None:
        """The body of a `switch` or of a hash table, where a bare word is no command."""
        if self._depth >= MAX_DEPTH:
            self.at = len(self.text)
        self._depth += 1
        while self.has_more() and not self.skip("}"):
            start = self.at
            self._read_expression(Invocation(self._subshells), runs_blocks=True)
            if self.at == start:
                self.at += 1
        self._depth -= 1

    def _read_script_block(self, *, runs: bool) -> None:
        known = len(self.found)
        self.read_block("}")
        if not runs:
            del self.found[known:]

    def _read_pipelines(self) -> Value:
        follows = ""
        value: Value = []
        while True:
            invocation = Invocation(self._subshells, Grammar.POWERSHELL)
            invocation.follows = follows
            if follows == "|":
                invocation.input = cmdlets.text_of(value)
            value = self._read_element(invocation)
            if self.skip("||"):
                follows = "||"
            elif self.skip("|"):
                follows = "|"
            elif self.skip("&&"):
                follows = ""
            else:
                self.skip("&")  # it runs in the background
                return value
            self._skip_space(and_lines=True)

    def _read_element(self, invocation: Invocation) -> Value:
        start = self.at
        arguments = []
        if self._sees_an_expression():
            value = self._read_expression(invocation)
        else:
            arguments = self._read_command(invocation)
            value = cmdlets.output_of(arguments, invocation.input)
        invocation.prints = cmdlets.text_of(value)
        if arguments or invocation.outputs:
            invocation.written = self.text[start : self.at]
            self.found.append((invocation, arguments))
        return value

    def _sees_an_expression(self) -> bool:
        if self.sees_one_of("0123456789"):
            return not self.text[self.at + 1 : self.at + 2].isalpha()  # unlike `7z`
        return self.sees_one_of(_QUOTES + "$@[({-+!,")

    def _read_command(self, invocation: Invocation) -> list[Argument]:
        if self.sees("&", ". ", ".{", ".(", ".'", '."', ".$") and not self.sees("&&"):
            self.at += 1  # the call operator
        arguments: list[Argument] = []
        while True:
            self._skip_space()
            if not self.has_more() or self.sees_one_of(_STATEMENT_ENDS):
                return arguments
            if self._read_redirection(invocation):
                continue
            if self.skip("--% "):  # the rest is for the program, as it stands
                for word in split_arguments(self.take_all_but("\n|")):
                    arguments.append(Argument([word]))
            elif self.skip("{"):
                self._read_block_argument(arguments)
            else:
                arguments.append(self._read_argument())

    def _read_block_argument(self, arguments: list[Argument]) -> None:
        name = ""
        if arguments:
            name = cmdlets.name_in(arguments)
        outer = self._subshells
        if name in cmdlets.RUN_BLOCKS_APART:
            self._subshells = (*outer, object())
        self._read_script_block(runs=not arguments or name in cmdlets.RUN_BLOCKS)
        self._subshells = outer
        arguments.append(Argument([UNKNOWN]))

    def _read_redirection(self, invocation: Invocation) -> bool:
        if self.sees("<<"):
            raise HereDocument
        if self.sees("1>", "2>", "3>", "4>", "5>", "6>", "*>"):
            self.at += 1
        if not self.skip(">"):
            return False
        appends = self.skip(">")
        if self.skip("&1") or self.skip("&2"):
            return True
        self._skip_space()
        for path in cmdlets.files_in(self._read_item()):
            invocation.outputs.append((path, appends))
        return True

    def _read_argument(self) -> Argument:
        is_parameter = self.sees("-")
        argument = Argument(self._read_item(), is_parameter=is_parameter)
        self._skip_space()
        while self.skip(","):
            self._skip_space(and_lines=True)
            argument.value += self._read_item()
            argument.has_commas = True
            self._skip_space()
        return argument

    def _read_item(self) -> Value:
        """An argument, or one of those that commas join."""
        is_variable = self.sees("$") and not self.sees("$(")
        value = self._read_operand()
        if value is None:
            return [self._read_bare_word()]
        if self._read_members():
            return [UNKNOWN]
        if is_variable and self.has_more() and not self.sees_one_of(_WORD_ENDS + ">"):
            return [" ".join(value) + self._read_bare_word()]  # `$root\src`
        return value

    def _read_bare_word(self) -> str:
        parts = []
        while self.has_more() and not self.sees_one_of(_WORD_ENDS):
            if self.sees("`\n", "`\r\n"):
                break
            if self.sees_one_of(_QUOTES):
                parts.append(self._read_string())
            else:
                parts.append(self._read_piece(_WORD_ENDS + _QUOTES))
        return "".join(parts)

    def _read_expression(self, invocation: Invocation, *, runs_blocks: bool = False) -> Value:
        items: list[list[Value]] = [[]]  # between the commas, the operands of each sum
        variable = ""
        is_computed = False
        while True:
            self._skip_space()
            if not self.has_more() or self.sees_one_of(_STATEMENT_ENDS):
                break
            start = self.at
            if self._read_redirection(invocation):
                continue
            if self.skip("=") or self.skip("in "):  # the second is that of `foreach`
                sets = self.text[start] == "=" and self.text[start - 1] != "+"
                self._assign(variable, is_plain=sets and len(items) == 1 and not is_computed)
                return []
            if self.skip(","):
                items.append([])
                self._skip_space(and_lines=True)
            elif self.skip("+"):
                self._skip_space(and_lines=True)
            elif self.skip("{"):
                self._read_script_block(runs=runs_blocks)
                is_computed = True
            elif self.sees("["):
                items[-1] += self._read_type()
            elif (operand := self._read_operand()) is not None:
                if self._read_members():
                    operand = [UNKNOWN]
                elif self.text[start] == "$":
                    variable = self.text[start + 1 : self.at].strip("{}").lower()
                items[-1].append(operand)
            else:  # an operator, a number or a label
                self.at += 1
                self.take_all_but(_WORD_ENDS + _QUOTES + "$=>[")
                is_computed = True
        if is_computed:
            return [UNKNOWN]
        return [text for operands in items for text in _sum(operands)]

    def _assign(self, variable: str, *, is_plain: bool) -> None:
        value = self._read_statement()
        if not is_plain:
            value = [UNKNOWN]
        if variable:
            self._variables[variable] = value

    def _read_type(self) -> list[Value]:
        """A cast, which gives no operand, or the call of a static method."""
        start = self.at
        self._skip_square_brackets()
        if not self.skip("::"):
            return []
        self._take_name()
        method = self.text[start : self.at][:_MAX_TYPE_CHARS]
        if self.skip("("):
            invocation = Invocation(self._subshells, Grammar.POWERSHELL)
            cmdlets.note_method(invocation, method, self.read_block(")"))
            if invocation.outputs:
                self.found.append((invocation, []))
        self._read_members()
        return [[UNKNOWN]]

    def _skip_square_brackets(self) -> None:
        open_brackets = 0
        while self.has_more() and not self.sees("\n"):
            if self.skip("["):
                open_brackets += 1
            elif self.skip("]"):
                open_brackets -= 1
            elif self.sees_one_of(_SINGLE_QUOTES):
                self._read_string()
            else:
                self.at += 1
            if not open_brackets:
                return

    def _read_members(self) -> bool:
        """Step over `.Name`, `.Trim()` and `[0]`, and say whether there was any."""
        start = self.at
        while True:
            if self.sees("["):
                self._skip_square_brackets()
            elif self.sees(".") and self.text[self.at + 1 : self.at + 2].isalpha():
                self.at += 1
                self._take_name()
                if self.skip("("):
                    self.read_block(")")
            else:
                return self.at > start

    def _read_operand(self) -> Value | None:
        """None if a bare word or an operator comes next."""
        if self.skip("(") or self.skip("$(") or self.skip("@("):
            return self.read_block(")")
        if self.skip("@{"):
            self._read_labels()
            return [UNKNOWN]
        if self.sees("@'", '@"'):
            return [self._read_here_string()]
        if self.sees_one_of(_QUOTES):
            return [self._read_string()]
        if self.sees("$"):
            return self._read_variable()
        if self.sees("@"):
            start = self.at
            self.at += 1
            name = self._take_name().lower()
            if name in self._variables and not self.sees("/"):  # unlike `@types/node`
                return self._value_of(name)
            self.at = start
        return None

    def _read_string(self) -> str:
        quotes = _DOUBLE_QUOTES
        if self.sees_one_of(_SINGLE_QUOTES):
            quotes = _SINGLE_QUOTES
        self.at += 1
        parts = []
        while self.has_more():
            if self.sees_one_of(quotes):
                self.at += 1
                if not self.sees_one_of(quotes):
                    break
                parts.append(self.text[self.at])  # a doubled quote stands for one
                self.at += 1
            elif quotes == _SINGLE_QUOTES:
                parts.append(self.take_all_but(quotes))
            else:
                parts.append(self._read_piece(quotes))
        return "".join(parts)

    def _read_here_string(self) -> str:
        quote = self.text[self.at + 1]
        end = f"\n{quote}@"
        self.take_until("\n")
        parts = []
        while self.has_more() and not self.skip(end):
            if quote == "'":
                parts.append(self.take_until(end))
            elif self.skip("\n"):
                parts.append("\n")
            else:
                parts.append(self._read_piece("\n"))
        return "".join(parts).removeprefix("\n").removesuffix("\r")

    def _read_piece(self, ends: str) -> str:
        """Of a text that expands: plain characters, an escape, a variable or a substitution."""
        if self.skip("`"):
            char = self.text[self.at : self.at + 1]
            self.at += 1
            return _ESCAPES.get(char, char)
        if self.skip("$("):
            return " ".join(self.read_block(")"))
        if self.sees("$"):
            return " ".join(self._read_variable())
        return self.take_all_but(ends + "`$")

    def _read_variable(self) -> Value:
        self.at += 1
        if self.skip("{"):
            name = self.take_until("}")
            self.skip("}")
        else:
            name = self._take_name()
            if name and self.sees(":") and not self.sees("::"):
                self.at += 1
                name += ":" + self._take_name()
        if name.lower() in self._variables:
            return self._value_of(name.lower())
        return [_KNOWN_VARIABLES.get(name.lower(), "$" + name)]

    def _value_of(self, variable: str) -> Value:
        value = self._variables[variable]
        if self._room > 0:
            self._room -= sum(map(len, value)) + len(value)
        if self._room <= 0:
            return [UNKNOWN]
        return list(value)

    def _take_name(self) -> str:
        start = self.at
        while self.has_more() and (self.text[self.at].isalnum() or self.sees("_")):
            self.at += 1
        return self.text[start : self.at]


def _sum(operands: list[Value]) -> Value:
    if len(operands) == 1:
        return operands[0]
    if not operands:
        return []
    if any(len(operand) != 1 for operand in operands):
        return [UNKNOWN]
    return ["".join(operand[0] for operand in operands)]
