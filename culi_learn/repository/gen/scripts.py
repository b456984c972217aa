"""The commands that CI runs, and those that the contributors' guide gives."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import yaml

from culi_learn.language.developer_tools import ALSO_LABELS, BUILD_TOOLS
from culi_learn.redaction.redact import redact
from culi_learn.system import shell

SOURCES = re.compile(
    r"(?i)\.github/workflows/(?!.*(?:release|publish|deploy))[^/]+\.ya?ml"
    r"|\.(?:gitlab-ci|travis|circleci/config)\.yml|\.ci/[\w-]+(?:\.sh)?"
    r"|(?:\.github/|docs/)?(?:contributing|development|hacking)\.md"
)
_CHANGE_TRIGGERS = frozenset(("push", "pull_request", "workflow_call"))
_MAX_JOBS = 20
_MAX_STEPS = 30
_MAX_STEP_CHARS = 4000
_CONTINUATION = re.compile(r"\\\n\s*")
_PROMPT_OR_KEY = re.compile(r"^(?:\$ |- |(?:run|command|script): )+")
_ASSIGNMENT = re.compile(r"\w+=")
_EXPRESSION = "${{"  # a workflow fills these in, so their value is not known


class Script(NamedTuple):
    text: str  # redacted while it was whole: half a secret may not look like one
    folder: str = ""


def commands(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Each command with its folder."""
    for script in _scripts(path, text):
        for written in _CONTINUATION.sub("", script.text).split("\n"):
            line = _without_comment(_PROMPT_OR_KEY.sub("", written.strip()))
            if line.startswith("cd "):
                break  # the folder of what follows is not known
            if _is_command(line):
                yield line, script.folder


def _scripts(path: str, text: str) -> list[Script]:
    if path.startswith(".github/workflows/"):
        return _workflow_steps(yaml.safe_load(text) or {})
    if path.lower().endswith(".md"):
        code_blocks = text.split("```")[1::2]
        return [Script(redact(block)) for block in code_blocks]
    return [Script(redact(text))]


def _workflow_steps(workflow: Any) -> list[Script]:
    triggers = workflow.get(True, "push")  # YAML reads the key `on` as true
    if isinstance(triggers, str):
        triggers = [triggers]
    if _CHANGE_TRIGGERS.isdisjoint(triggers):
        return []  # what no change triggers is no check of a change

    redact_once = cache(redact)  # an alias can repeat one long text in every step
    scripts = []
    for job in list(workflow.get("jobs", {}).values())[:_MAX_JOBS]:
        defaults = job.get("defaults") or workflow.get("defaults") or {}
        for step in job.get("steps", [])[:_MAX_STEPS]:
            settings = defaults.get("run", {}) | step
            folder = settings.get("working-directory", "").removeprefix("./")
            if isinstance(step.get("run"), str) and _EXPRESSION not in folder:
                text = redact_once(step["run"])[:_MAX_STEP_CHARS]
                scripts.append(Script(text, folder.rstrip("/").removesuffix(".")))
    return scripts


def _without_comment(line: str) -> str:
    at = 0
    for step in shell.written_steps(line):
        for word in step:
            at = line.index(word, at)
            if word.startswith("#"):
                return line[:at].strip()
            at += len(word)
    return line.strip()


def _is_command(line: str) -> bool:
    if _EXPRESSION in line or line in ALSO_LABELS:
        return False
    steps = shell.written_steps(line)
    if not steps:
        return False
    for word in steps[0]:
        if not _ASSIGNMENT.match(word):
            return word in BUILD_TOOLS or word.startswith("./")
    return False
