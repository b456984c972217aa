"""The words with which a sentence names a command, as in "never run npm install here"."""

# Programs that people ban, and that need not be installed here.
PROGRAMS = frozenset(
    "npm npx yarn pnpm bun node deno pip pip3 python python3 poetry conda pipenv uv pytest git gh "
    "docker docker-compose podman kubectl helm terraform cargo mvn gradle brew apt apt-get sudo rm "
    "grep sed awk curl wget jest black flake8 eslint prettier tsc".split()
)
GIT_VERBS = frozenset("push commit rebase stash merge reset".split())
FORCE_PUSH = (["force-push"], ["force", "push"])
# English words that are also programs; only backticks or a flag show which is meant.
ALSO_PROSE = frozenset(
    "make test write print printf time touch install more less look link file open watch split "
    "sort join true false yes last top script patch sleep kill clear import view edit".split()
)

BEFORE_A_COMMAND = frozenset(
    "ever use using run running call calling plain bare raw the a with do".split()
)
AFTER_A_COMMAND = frozenset(
    "in for to when unless without here directly on at with or and if until before after "
    "outside inside under except "
    "anymore again yourself command commands by from because as the this any".split()
)
BETWEEN_COMMANDS = r"\b(?:or|nor|and)\b"
# "Never push to main" forbids only some pushes.
BEFORE_A_TARGET = frozenset("to on onto into from".split())
