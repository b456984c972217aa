"""The project's folder is left out of recent commands, however they spell it."""

import pytest

from culi_learn.cards.checks.action import Site
from culi_learn.signals.recent import _shortened
from culi_learn.system import paths
from culi_learn.system.paths import LINUX, MACOS, WINDOWS


@pytest.mark.parametrize(
    ("system", "top", "command", "short"),
    [
        (WINDOWS, "C:\\project", "pytest C:\\project\\tests\\a.py", "pytest tests\\a.py"),
        (LINUX, "C:\\project", "pytest c:/Project/tests/a.py", "pytest tests/a.py"),
        (WINDOWS, "C:\\project", "cat /c/project/a.py", "cat a.py"),
        (WINDOWS, "C:\\project", 'cat "C:\\\\project\\\\a.py"', 'cat "a.py"'),
        (WINDOWS, "C:\\my shop", 'cd /d "C:\\my shop\\" && npm test', "npm test"),
        (WINDOWS, "C:\\project", "Set-Location 'C:\\project'; npm test", "npm test"),
        (WINDOWS, "\\\\files\\team", "type \\\\files\\team\\a.py", "type a.py"),
        (MACOS, "/private/tmp/Shop", "cat /tmp/shop/a.py", "cat a.py"),
        (LINUX, "/srv/shop", "cd /srv/shop && cat /srv/shop/a.py", "cat a.py"),
    ],
)
def test_the_projects_folder_goes(monkeypatch, system, top, command, short):
    monkeypatch.setattr(paths, "SYSTEM", system)
    assert _shortened(command, Site(top, [top], "")) == short


@pytest.mark.parametrize(
    "command", ["type C:\\project-fix\\a.py", "type D:\\project\\a.py", "cat /srv/c/project/a.py"]
)
def test_another_folder_stays(command):
    assert _shortened(command, Site("C:\\project", ["C:\\project"], "")) == command
