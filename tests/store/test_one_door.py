"""All SQL is in `store/`."""

import ast
import re
from pathlib import Path

import pytest

import culi_learn

SOURCE = Path(culi_learn.__file__).parent
SQL = re.compile(
    r"\b(?:SELECT|INSERT|UPDATE|DELETE FROM|WHERE|PRAGMA|CREATE (?:VIRTUAL )?TABLE|ORDER BY|VACUUM"
    r"|ON CONFLICT|GLOB '|AND NOT|IN \()|\w (?:!?=|<|>) \?|\b(?:status|kind|origin|scope) !?= '"
)
WAYS_IN = ("_sql", "query", "execute", "executescript")


def sql_in(code):
    found = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant) and SQL.search(str(node.value)):
            found.append(node.value)
        elif isinstance(node, ast.Attribute) and node.attr in WAYS_IN:
            found.append(node.attr)
    return found


def _reads_a_hosts_database(file):
    return any(map(file.match, ("hosts/*/tables.py", "hosts/*/connection.py", "*_logins.py")))


def test_no_sql_is_outside_the_store():
    files = [file for file in SOURCE.rglob("*.py") if SOURCE / "store" not in file.parents]
    files = [file for file in files if not _reads_a_hosts_database(file)]
    found = {str(file): sql_in(file.read_text()) for file in files}
    assert {file: sql for file, sql in found.items() if sql} == {}


@pytest.mark.parametrize(
    "code",
    [
        "run('SELECT 1')",
        "find(f'{x} AND id = ?')",
        "find(\"status = 'active'\")",
        "db._sql.rows(text)",
    ],
)
def test_the_check_finds_statements_and_fragments(code):
    assert sql_in(code)
