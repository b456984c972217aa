"""What a shell line runs, in any grammar. Hooks use this.

`commands` says what a line would run, and `invocations` adds what each command is fed and where
its output goes. `written_steps` keeps the line's own spelling, for comparing two lines and showing
them to a person. The parsers are `posix_shell`, `powershell` and `cmd`, each loaded when needed.
"""

_WRITTEN_WORD = r"""(?:[^\s"';]+|"[^"]*"|'[^']*')+|;"""
MAX_DEPTH = 20
KEYWORDS = frozenset("if then elif else while until do ! { }".split())
UNKNOWN = "$()"  # stands in a word for output that only running the line would show
SHELLS = frozenset("sh bash zsh dash ksh ash fish".split())
# The programs that `wrappers` can see into. Most lines have none, and are spared its import.
WRAPPERS = SHELLS | frozenset(
    ". builtin caffeinate command doas env eval exec find flock ionice nice nohup script setsid "
    "source stdbuf su sudo time timeout trap watch xargs".split()
)
WINDOWS_SHELLS = frozenset("cmd powershell pwsh wsl".split())
WINDOWS_ENDINGS = (".exe", ".cmd", ".bat", ".ps1")
_CMDLET_VERBS = frozenset(
    "add clear compare compress convert convertfrom convertto copy expand export find foreach "
    "format get group import install invoke join measure move new out pop push read remove rename "
    "resolve restart select set sort split start stop tee test uninstall update wait where "
    "write".split()
)

Command = list[str]  # unquoted words, from the program's bare name on
Step = list[str]  # words as they were written


class Grammar:
    """The shell that a line is written for. These names are stored in cursors."""

    POSIX = ""  # also if it is not known: then a line that opens as only PowerShell's do is one
    POWERSHELL = "powershell"
    CMD = "cmd"


class Invocation:
    """One simple command, with what the line gives it. A bare redirection has no words."""

    def __init__(self, subshells: tuple[object, ...], grammar: str = Grammar.POSIX) -> None:
        self.words: Command = []
        self.program = ""  # the first word with its folder, unless that is a cmdlet
        self.grammar = grammar
        self.subshells = subshells  # those that it runs in, the outermost first
        self.written = ""  # as it stands in the line, with its assignments and substitutions
        self.follows = ""  # the operator before it: `|`, `||`, or "" for any other
        self.feeder: Invocation | None = None  # the command before it in a pipeline
        self.input: str | None = None  # the text that it is fed, if the line shows that
        self.prints: str | None = None  # its output, where the words alone do not show that
        self.outputs: list[tuple[str, bool]] = []  # each file, and whether it is appended to

    def running(self, words: list[str]) -> "Invocation":
        """A command that this one starts, and hands its input to."""
        inner = Invocation(self.subshells, self.grammar)
        inner.words = words
        inner.written = self.written
        inner.follows = self.follows
        inner.input = self.input
        return inner

    def as_path(self, word: str) -> str:
        if self.grammar == Grammar.POSIX:
            return word
        return word.replace("\\", "/")

    def printed(self) -> str | None:
        """Its output, if the line shows that."""
        if self.grammar != Grammar.POSIX:
            return self.prints
        if self.words in (["cat"], ["cat", "-"]) or self.words[:1] == ["tee"]:
            return self.input
        if self.words[:1] not in (["echo"], ["printf"]):
            return None
        arguments = self.words[1:]
        if arguments[:1] in (["-e"], ["-n"], ["-en"], ["-ne"], ["--"], ["%s"], ["%s\\n"]):
            del arguments[0]
        return " ".join(arguments).replace("\\n", "\n")


def grammar_at(folder: str) -> str:
    """For a host that uses the system's own shell. A transcript may come from another system."""
    if folder[1:3] in (":\\", ":/") or folder.startswith("\\\\"):
        return Grammar.POWERSHELL
    return Grammar.POSIX


def commands(line: str, grammar: str = Grammar.POSIX) -> list[Command]:
    """Each simple command. A wrapper such as `sudo` is listed, and so is what it wraps.

    Likewise `npm.cmd` is followed by `npm`, and `Remove-Item` by `rm`.
    """
    return [found.words for found in invocations(line, grammar=grammar) if found.words]


def without_launchers(steps: list[Command]) -> list[Command]:
    """Of `cmd /c npm.cmd test`, only `npm test`."""
    return [words for words in steps if not is_of_windows(words[0])]


def invocations(
    line: str, depth: int = 0, subshells: tuple[object, ...] = (), grammar: str = Grammar.POSIX
) -> list[Invocation]:
    """In the order in which they would run."""
    if not line or depth > MAX_DEPTH:
        return []
    if grammar == Grammar.CMD:
        from culi_learn.system import cmd

        return cmd.invocations(line, depth, subshells)
    if grammar == Grammar.POWERSHELL or _opens_as_powershell(line):
        from culi_learn.system import powershell

        try:
            return powershell.invocations(line, depth, subshells)
        except powershell.HereDocument:
            pass
    return _posix_invocations(line, depth, subshells)


def _opens_as_powershell(line: str) -> bool:
    """With what no POSIX shell could run."""
    first, second, *_ = [*line[:200].split(maxsplit=2), "", ""]
    if first == "&" or first.startswith(("&'", '&"', "$env:", "$Env:", ".\\", "@'", '@"', "<#")):
        return True
    if first.startswith("$") and first[1:].isidentifier() and second == "=":
        return True
    is_capitalised = first[:1].isupper() and first.partition("-")[2][:1].isupper()
    return first[1:3] == ":\\" or (is_capitalised and is_cmdlet(first))


def is_cmdlet(name: str) -> bool:
    """Such as `Get-ChildItem`, in any case."""
    verb, _, noun = name.partition("-")
    return noun.isalpha() and verb.lower() in _CMDLET_VERBS


def is_of_windows(program: str) -> bool:
    """Whether its name, without a POSIX folder, shows a program to be one of Windows."""
    name = program.lower()
    return name.endswith(WINDOWS_ENDINGS) or name in WINDOWS_SHELLS or "\\" in name


def _posix_invocations(line: str, depth: int, subshells: tuple[object, ...]) -> list[Invocation]:
    from culi_learn.system.posix_shell import simple_commands

    found = []
    scripts: dict[str, str] = {}  # the files whose text the line has given so far, by name
    for invocation in simple_commands(line, depth, subshells):
        if invocation.input is None and invocation.feeder:
            invocation.input = invocation.feeder.printed()
        found += unwrapped(invocation, depth)
        script = scripts.pop(_script_name(invocation.words), "")
        if script:
            found += invocations(script, depth + 1, (*invocation.subshells, object()))
        for path, _ in invocation.outputs:
            if path.endswith(".sh") and len(invocation.outputs) == 1:
                scripts[name_of(path)] = invocation.printed() or ""
    return found


def unwrapped(invocation: Invocation, depth: int) -> list[Invocation]:
    """The command, from its program's name on, and those that it runs in turn."""
    words = invocation.words
    start = 0
    while start < len(words) and (is_assignment(words[start]) or words[start] in KEYWORDS):
        start += 1
    if start == len(words) or depth > MAX_DEPTH:
        invocation.words = []
        return [invocation]
    invocation.program = invocation.program or words[start]
    invocation.words = [name_of(words[start]), *words[start + 1 :]]
    if words[start] == "function":
        invocation.program = ""
        invocation.words = words[start + 2 :]  # the body, after the name
        return unwrapped(invocation, depth + 1)
    if is_of_windows(invocation.words[0]):
        from culi_learn.system.windows_programs import respelled

        return respelled(invocation, depth + 1)
    names_a_shell = not SHELLS.isdisjoint(map(name_of, words))
    if invocation.words[0] not in WRAPPERS and not names_a_shell:
        return [invocation]

    from culi_learn.system.wrappers import run_by

    return [invocation, *run_by(invocation, depth + 1)]


def name_of(program: str) -> str:
    return program.rpartition("/")[2]


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _script_name(words: Command) -> str:
    """Of the file that a command runs, by itself or through a shell."""
    if len(words) > 1 and (words[0] in SHELLS or words[0] in (".", "source")):
        return name_of(words[1])
    return "".join(words[:1])


def first_word(line: str) -> str:
    from culi_learn.system.posix_shell import simple_commands

    for invocation in simple_commands(line, 0, ()):
        if invocation.words:
            return invocation.words[0]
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


class Scanner:
    """A position in a line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def has_more(self) -> bool:
        return self.at < len(self.text)

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def sees_one_of(self, chars: str) -> bool:
        return self.at < len(self.text) and self.text[self.at] in chars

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

    def take_all_but(self, special: str) -> str:
        text = self.text
        start = at = self.at
        while at < len(text) and text[at] not in special:
            at += 1
        self.at = at
        return text[start:at]
