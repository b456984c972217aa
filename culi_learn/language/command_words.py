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

# In a code span, these too are programs.
PROGRAMS_IN_CODE = PROGRAMS | frozenset(
    "make just go rg fd find cat ls cd cp mv chmod kill pkill killall ssh scp rsync ruff mypy "
    "isort pylint vitest mocha tox pipx uvx bunx ts-node tsx nodemon virtualenv mix dotnet rake "
    "bundle gem composer psql mysql aws gcloud az tofu pre-commit golangci-lint gofmt".split()
)
# A code span that starts with one of these is source code.
KEYWORDS = frozenset(
    "import from export as any var let const new async await def class return except catch try if "
    "for select drop delete use type interface enum public static assert throw raise with".split()
)
# In prose, a program's name is followed by one of these if a command is meant: not "python loops".
SUBCOMMANDS = frozenset(
    "install i ci add remove uninstall update upgrade run exec test build publish link audit "
    "freeze sync lock apply destroy delete compose system push pull commit rebase stash merge "
    "reset checkout switch restore clean revert cherry-pick tag pr release".split()
)
# No rule forbids these outright, except until the person agrees.
EVERYDAY = ("git commit", "git push", "git add", "git merge", "git checkout", "git pull")
ONLY_PROSE = frozenset(
    "sure a an the it and is on in to for must should changes backups notes through over".split()
)
