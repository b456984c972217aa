"""What a command's flags and last words mean. Hooks use this, once its first words have matched."""

from culi_learn.system import programs
from culi_learn.system.shell import Command

_BEFORE_A_MESSAGE = ("-m", "-am", "--message", "--title", "--body")
_DRY_RUNS = ("--dry-run", "--dryrun", "--dry-run=true", "--dry-run=client", "--dry-run=server")


class Flags:
    """Those of one command. `arguments` are its other words after the program."""

    def __init__(self, command: Command, arguments: list[str]) -> None:
        self._program = command[0]
        self._names = (self._program, " ".join([self._program, *arguments[:1]]))
        self._given: set[str] = set()
        for previous, word in zip(command, command[1:], strict=False):  # noqa: RUF007
            if word.startswith("-") and previous not in _BEFORE_A_MESSAGE:
                self._given.update((word, word.partition("=")[0], *self._apart(word)))
        self._given.update(self._implied(arguments))

    def has(self, flag: str) -> bool:
        """Short flags may be joined or apart, in any order, or spelled out: -rf, -f --recursive."""
        if flag in self._given:
            return True
        return all(self._has_one(single) for single in self._apart(flag))

    def only_report(self) -> bool:
        for name in self._names:
            if not self._given.isdisjoint(programs.REPORTING_FLAGS.get(name, "").split()):
                return True
        return False

    def _has_one(self, flag: str) -> bool:
        for name in self._names:
            for spellings in map(str.split, programs.SAME_FLAGS.get(name, ())):
                if flag in spellings:
                    return not self._given.isdisjoint(spellings)
        return flag in self._given

    def _apart(self, word: str) -> list[str]:
        letters = word[1:].partition(".")[0]  # `sed -i.bak`
        if not letters.isalpha() or self._program in programs.SINGLE_DASH_WORDS:
            return [word]
        if self._program == "git" and "m" in letters:
            letters = letters[: letters.index("m") + 1]  # the rest is the message
        return ["-" + letter for letter in letters]

    def _implied(self, arguments: list[str]) -> list[str]:
        implied = []
        if "git push" in self._names:
            if any(word.startswith("+") for word in arguments):
                implied.append("--force")
            if any(word.startswith(":") for word in arguments):
                implied.append("--delete")
        if "git branch" in self._names:
            if "-D" in self._given:
                implied += ["--delete", "--force"]
            if self._has_one("-d") and self._has_one("-f"):
                implied.append("-D")
        return implied


def only_looks(command: Command, arguments: list[str], named: int) -> bool:
    """Whether it asks for help, a version, a dry run or a listing.

    `named` is how many of the `arguments` the pattern has. A pattern with none forbids a program,
    with all its subcommands.
    """
    if "--" in command:
        command = command[: command.index("--")]  # the rest is for another program
    flags = Flags(command, arguments)
    if flags.has("--help") or flags.only_report() or any(map(flags.has, _DRY_RUNS[1:])):
        return True
    if flags.has("--dry-run") and "--dry-run" in command:  # and not `--dry-run=none`
        return True

    program = command[0]
    rest = arguments[named:]
    if command[-1] in ("-h", "-help") and program not in programs.H_IS_NOT_HELP:
        return flags.has(command[-1])
    if command[-1] == "--version" and not rest:
        return True
    if not named:
        asks_for_help = command[1:2] == ["help"] or command[1:] == ["version"]
        return asks_for_help and program not in programs.ALSO_SUBCOMMANDS
    if program == "git":
        return _git_lists(flags, arguments, named)
    takes_names = arguments[named - 1] in programs.TAKE_A_NAME
    if takes_names or program in programs.ALSO_SUBCOMMANDS:
        return False
    return bool(rest) and rest[0] in programs.READING_SUBCOMMANDS


def names_a_look(pattern: Command, arguments: list[str]) -> bool:
    """Whether a pattern is itself about help, a version or a dry run."""
    if pattern[-1] in ("help", "version", "--help", "-h", "--version", *_DRY_RUNS):
        return True
    flags = Flags(pattern, arguments)
    return flags.has("--dry-run") or flags.only_report()


def _git_lists(flags: Flags, arguments: list[str], named: int) -> bool:
    subcommand, *rest = arguments
    if named > 1:
        return False
    if subcommand in programs.GIT_GROUPS and rest and rest[0] in programs.READING_SUBCOMMANDS:
        return True
    if any(map(flags.has, programs.GIT_CHANGING_FLAGS)):
        return False
    return len(rest) <= programs.GIT_LISTINGS.get(subcommand, -1)
