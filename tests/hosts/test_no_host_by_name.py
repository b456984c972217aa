"""Outside hosts/, no code holds a host's name, its files' names or its variables, or imports it."""

import ast
import re
from pathlib import Path

import pytest

import culi_learn
from culi_learn.hosts import registry

PACKAGE = Path(culi_learn.__file__).parent
# These name clients as backends, and models by their families.
EXEMPT = ("hosts/", "llm/backends/", "llm/models.py")


def marks_of(host):
    """What code could know a host by."""
    own_files = [name for name in host.files.context_names if name != "AGENTS.md"]
    spellings = [host.name, host.name.title(), host.name.upper()]
    return [*spellings, host.title, *host.shell_marks, *own_files]


def mentions(source):
    """Texts that are no more than a host's mark, and imports from a host's folder."""
    marks = set()
    for host in registry.hosts():
        marks.update(marks_of(host))
    folder = re.compile(rf"culi_learn\.hosts\.({'|'.join(registry.names())})\b")
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            # A list of words may be one text, to be split.
            words = [node.value, *_words_of_a_list(node.value)]
            found += [word for word in words if word in marks]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [f"{getattr(node, 'module', '')}.{alias.name}" for alias in node.names]
            found += [name for name in names if folder.search(name)]
    return found


def _words_of_a_list(text):
    words = re.split(r"[\s,|]+", text)
    if len(words) > 1 and set(words) <= set(registry.names()):
        return words
    return []


def test_nothing_outside_the_hosts_knows_one_by_name():
    found = {}
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE).as_posix()
        if not name.startswith(EXEMPT):
            found[name] = mentions(file.read_text())
    assert {name: marks for name, marks in found.items() if marks} == {}


@pytest.mark.parametrize(
    "source",
    [
        'if host.name == "codex": pass',
        'LIMITS = {"gemini": 20}',
        'is_known = name in "claude codex".split()',
        'if host.title.startswith("Claude Code"): pass',
        'file = root / "GEMINI.md"',
        "from culi_learn.hosts.claude.files import FILES",
        "from culi_learn.hosts import codex",
        "import culi_learn.hosts.gemini",
    ],
)
def test_the_check_finds_a_branch(source):
    assert mentions(source)


def test_help_text_may_name_hosts():
    assert not mentions('HELP = "Example: culi install --host claude"')
