"""The names of the programs that build and test a project, and the words around them."""

BUILD_TOOLS = frozenset(
    "bazel black bun bundle cargo cmake composer ctest deno docker dotnet eslint flake8 flutter go "
    "gofmt golangci-lint gradle hatch jest just make meson mix mvn mypy ninja node nox npm npx pdm "
    "pip pipenv pnpm poetry pre-commit prettier pytest python python3 rake ruff swift tox tsc uv "
    "uvx vitest yarn".split()
)
PROGRAMS = BUILD_TOOLS.union("bash sh curl wget rm sudo git".split())
PACKAGE_MANAGERS = tuple("npm yarn pnpm bun pip poetry pipenv uv".split())
TASK_RUNNERS = frozenset("make just".split())

# In a sentence, these need not be commands.
ALSO_WORDS = frozenset("black bundle go just make mix node python swift git docker".split())
# Alone on a line, one of these is a code block's label or an item of a list.
ALSO_LABELS = frozenset("python node go swift docker npm".split())

# A program after one of the former, or before one of the latter, is meant to be run.
RUN_VERBS = frozenset("run execute running".split())
SUBCOMMANDS = frozenset("run exec test".split())

# How the names of the tasks that are run every day begin.
EVERYDAY_TASKS = tuple("test unit build lint check typecheck format fmt gen setup dev".split())
