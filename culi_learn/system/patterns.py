"""A pattern is a command's first words, such as `git push --force`. Hooks use this.

Most commands are told from a pattern by their first words, so all else is imported late.
"""

from culi_learn.system.shell import SHELLS, Command, commands, is_assignment, is_cmdlet, name_of

MAX_LINE_CHARS = 200_000
_MOST_RUNNERS = 4
_MOST_WORDS_BEFORE_A_PROGRAM = 24
# Flags that may stand, with a value, between a program and its subcommand.
_TAKE_A_VALUE = frozenset(
    "-C --git-dir --work-tree --prefix --dir --cwd --filter --workspace --project --directory "
    "--context --namespace --repo --profile --env-file --file --config --message".split()
)
_ALSO_TAKE_A_VALUE = {
    "git": ("-c", "-m", "-am", "-F", "-o"),
    "gh": ("-R",),
    "kubectl": ("-n", "--kubeconfig"),
    "helm": ("-n", "--kube-context"),
    "docker": ("-f", "-p", "-H"),
    "docker-compose": ("-f", "-p"),
    "make": ("-f",),
    "npm": ("-w",),
    "pnpm": ("-F",),
}
_SAME_SUBCOMMANDS = {
    "npm": {"i": "install", "add": "install", "t": "test", "run-script": "run", "rm": "uninstall"},
    "pnpm": {"i": "install", "t": "test", "rm": "remove"},
    "bun": {"i": "install"},
}
_TAKE_TARGETS = ("make", "gradle", "gradlew", "mvn", "mvnw", "rm")  # several, in any order
_RUN_SCRIPTS = ("npm", "pnpm", "yarn", "bun", "mise")
# Runners -> the subcommands with which they run a program. With none, they need none.
_RUNNERS = {
    **dict.fromkeys("uv poetry pipenv pdm hatch rye pixi pipx conda coverage".split(), ("run",)),
    **dict.fromkeys(("npm", "bundle", "mise"), ("exec", "x")),
    **dict.fromkeys(("pnpm", "yarn", "bun"), ("exec", "dlx", "x", "run", "")),
    **dict.fromkeys(("uvx", "npx", "bunx", "pnpx", *SHELLS), ("",)),
}
_RUNNERS_VALUES = _TAKE_A_VALUE | frozenset(
    "--with --with-requirements --with-editable --from --python -p --package --extra --group "
    "--only-group --index --spec --name -n -e --environment -w -F".split()
)


def violated(patterns: list[str], line: str) -> str | None:
    """The first of the patterns that a command of the line matches."""
    ran = commands(line[:MAX_LINE_CHARS])
    for pattern in patterns:
        for command in ran:
            if matches(pattern, command):
                return pattern
    return None


def matches(written: str, command: Command) -> bool:
    """Whether the command does what the pattern names, itself or behind a wrapper.

    It has the same program and first arguments, and each of the pattern's flags anywhere. Behind a
    runner it counts only if the pattern is about harm: `pytest` spares `uv run pytest`.
    """
    pattern = _words_of(written)
    if not pattern or not command:
        return False
    if not command[0].islower() and is_cmdlet(command[0]):
        return _calls_cmdlet(pattern, command)
    if command[0] == pattern[0]:
        return _does(pattern, command)
    if not _may_hold(command, pattern[0]):
        return False

    from culi_learn.system import wrappers

    inner = wrappers.behind(pattern, command)
    if inner is not None:
        return _does(pattern, inner)
    if not _is_about_harm(pattern):
        return False
    return any(_does(pattern, inner) for inner in _through_any_runner(pattern, command))


def runs(pattern: str, command: Command) -> bool:
    """Like `matches`, but through any runner: `uv run pytest` runs `pytest`. A package's script
    counts with or without `run`, and so do its parts: `npm run lint:css` runs `npm run lint`."""
    words = _words_of(pattern)
    if not words or not command:
        return False
    if matches(pattern, command):
        return True
    candidates = [command]
    if command[0] != words[0]:
        candidates = _through_any_runner(words, command)
    return any(_does(words, inner) or _runs_its_script(words, inner) for inner in candidates)


def through_runners(command: Command) -> list[Command]:
    """The command, and what it runs if it is a runner."""
    found = [command]
    while len(found) <= _MOST_RUNNERS:
        inner = _run_by(found[-1])
        if not inner:
            break
        found.append(inner)
    return found


def arguments_of(command: Command) -> list[str]:
    """The words after the program that are neither flags nor their values."""
    also_take_a_value = _ALSO_TAKE_A_VALUE.get(command[0], ())
    arguments = []
    is_value = False
    for word in command[1:]:
        if not is_value and not word.startswith("-"):
            arguments.append(word)
        is_value = not is_value and (word in _TAKE_A_VALUE or word in also_take_a_value)
    if command[0] == "cargo" and arguments and arguments[0].startswith("+"):
        del arguments[0]  # a toolchain
    if arguments and command[0] in _SAME_SUBCOMMANDS:
        arguments[0] = _SAME_SUBCOMMANDS[command[0]].get(arguments[0], arguments[0])
    return arguments


def _words_of(pattern: str) -> Command:
    words = pattern.split()
    if words:
        words[0] = name_of(words[0])
    return words


def _may_hold(command: Command, program: str) -> bool:
    return program in " ".join(command[1:_MOST_WORDS_BEFORE_A_PROGRAM])


def _does(pattern: Command, command: Command) -> bool:
    wanted = arguments_of(pattern)
    arguments = arguments_of(command)
    if not _has_arguments(command[0], arguments, wanted):
        return False

    from culi_learn.system.flags import Flags, names_a_look, only_looks

    flags = Flags(command, arguments)
    for previous, word in zip(pattern, pattern[1:], strict=False):  # noqa: RUF007
        if word.startswith("-"):
            if not flags.has(word):
                return False
        elif previous.startswith("-") and word not in wanted and not _has_value(command, word):
            return False
    return not only_looks(command, arguments, len(wanted)) or names_a_look(pattern, wanted)


def _calls_cmdlet(pattern: Command, command: Command) -> bool:
    """Its arguments come in any order and any case."""
    if pattern[0].lower() != command[0].lower():
        return False
    wanted = set(map(str.lower, pattern))
    given = set(map(str.lower, command))
    return wanted <= given and (given - wanted).isdisjoint(("-whatif", "-?"))


def _has_arguments(program: str, arguments: list[str], wanted: list[str]) -> bool:
    in_any_order = program in _TAKE_TARGETS
    if program == "git" and wanted[:1] == arguments[:1] == ["add"]:
        in_any_order = True
    if in_any_order:
        return set(map(_as_target, wanted)).issubset(map(_as_target, arguments))
    return arguments[: len(wanted)] == wanted


def _as_target(word: str) -> str:
    return (word.rstrip("/") or "/").removeprefix("./")


def _has_value(command: Command, value: str) -> bool:
    return any(value in (word, word.partition("=")[2]) for word in command)


def _is_about_harm(pattern: Command) -> bool:
    from culi_learn.system.programs import HARMFUL_WORDS, OF_THE_SYSTEM

    text = " ".join(pattern)
    for mark in "-_.:":
        text = text.replace(mark, " ")
    return pattern[0] in OF_THE_SYSTEM or not HARMFUL_WORDS.isdisjoint(text.split())


def _runs_its_script(pattern: Command, command: Command) -> bool:
    script = [word for word in pattern if word != "run"]
    if command[0] not in _RUN_SCRIPTS or len(script) == 1:
        return False
    ran = [word for word in command if word != "run"]
    if ":" not in script[1]:
        ran = [word.partition(":")[0] for word in ran]
    return _does(script, ran)


def _through_any_runner(pattern: Command, command: Command) -> list[Command]:
    if not _may_hold(command, pattern[0]):
        return []
    for inner in through_runners(command):
        if inner[0] == pattern[0]:
            return [inner]

    from culi_learn.system import wrappers

    return wrappers.behind_a_runner(pattern, command)


def _run_by(command: Command) -> Command:
    """What a runner runs, or nothing if this is none."""
    if not command:
        return []
    is_python = command[0].startswith("python") or command[0] == "py"
    if is_python and "-m" in command[:4]:
        return command[command.index("-m") + 1 :]
    subcommands = _RUNNERS.get(command[0])
    if subcommands is None or (command[0] in SHELLS and command[1:2] in (["-n"], ["-c"], ["-lc"])):
        return []
    rest = _after_options(command[1:])
    if command[0] == "uv" and rest[:1] == ["tool"]:
        rest = rest[1:]
    if rest and rest[0] in subcommands:
        rest = rest[1:]
    elif "" not in subcommands or rest[:1] == ["rm"]:  # `pnpm rm` is the runner's own
        return []
    if command[0] == "mise" and "--" in rest:
        rest = rest[rest.index("--") :]  # the tools come before it
    rest = _after_options(rest)
    if not rest:
        return []
    program = name_of(rest[0]).partition("@")[0]  # `eslint@9`
    return [program, *rest[1:]]


def _after_options(words: list[str]) -> list[str]:
    at = 0
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at])):
        if words[at] in _RUNNERS_VALUES:
            at += 1
        at += 1
    return words[at:]
