"""The commands that CI runs, and those that the contributors' guide gives."""

import re
from collections.abc import Iterator

import yaml

TOOLS = frozenset(
    "bazel black bun bundle cargo cmake composer ctest deno docker dotnet eslint flake8 flutter go "
    "gofmt golangci-lint gradle hatch jest just make meson mix mvn mypy ninja node nox npm npx pdm "
    "pip pipenv pnpm poetry pre-commit prettier pytest python python3 rake ruff swift tox tsc uv "
    "uvx vitest yarn".split()
)
_NAMES = ("python", "node", "go", "swift", "docker", "npm")  # alone: a fence's label, a list item
SOURCES = re.compile(
    r"(?i)\.github/workflows/(?!.*(?:release|publish|deploy))[^/]+\.ya?ml"
    r"|\.(?:gitlab-ci|travis|circleci/config)\.yml|\.ci/[\w-]+(?:\.sh)?"
    r"|(?:\.github/|docs/)?(?:contributing|development|hacking)\.md"
)


def commands(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Each command with its folder."""
    if path.startswith(".github/workflows/"):
        blocks = _workflow_steps(text)
    elif path.lower().endswith(".md"):
        blocks = [(block, "") for block in text.split("```")[1::2]]
    else:
        blocks = [(text, "")]
    for block, folder in blocks:
        for line in re.sub(r"\\\n\s*", "", block).split("\n"):
            line = re.sub(r"^(?:\$ |- |(?:run|command|script): )+", "", line.strip())
            line = line.partition(" #")[0].strip()
            if line.startswith("cd "):
                break  # the folder of what follows is not known
            program = re.sub(r"^(?:\w+=\S* )+", "", line).partition(" ")[0]
            is_command = program in TOOLS or program.startswith("./")
            if is_command and "${{" not in line and line not in _NAMES:
                yield line, folder


def _workflow_steps(text: str) -> list[tuple[str, str]]:
    workflow, steps = yaml.safe_load(text) or {}, []
    # YAML reads the key `on` as true. What no change triggers is no check of a change.
    if {"push", "pull_request", "workflow_call"}.isdisjoint(_listed(workflow.get(True, "push"))):
        return []
    for job in list(workflow.get("jobs", {}).values())[:20]:
        defaults = (job.get("defaults") or workflow.get("defaults") or {}).get("run", {})
        for step in job.get("steps", [])[:30]:
            folder = (defaults | step).get("working-directory", "").removeprefix("./")
            if isinstance(step.get("run"), str) and "${{" not in folder:
                steps.append((step["run"][:4000], folder.rstrip("/").removesuffix(".")))
    return steps


def _listed(triggers: str | list[str]) -> list[str]:
    return [triggers] if isinstance(triggers, str) else triggers
