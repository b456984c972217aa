import shutil
import sys
from pathlib import Path

import pytest

import culi_learn.hosts
from culi_learn.hosts import installation, instructions, registry

LIST_END = "}\n\n\ndef names"
QUILL_LINE = '    "quill": "quill_version",\n'


@pytest.fixture(scope="session")
def package_with_quill(tmp_path_factory):
    """A copy of the package, with one more folder and one more line."""
    top = tmp_path_factory.mktemp("with-quill")
    shutil.copytree(Path(culi_learn.__file__).parent, top / "culi_learn")
    hosts = top / "culi_learn" / "hosts"
    shutil.copytree(Path(__file__).with_name("quill"), hosts / "quill")
    text = (hosts / "registry.py").read_text()
    (hosts / "registry.py").write_text(text.replace(LIST_END, QUILL_LINE + LIST_END))
    return top


@pytest.fixture
def quill(world, package_with_quill, monkeypatch):
    """Quill is a host, in this process and in those that it starts."""
    monkeypatch.setenv("PYTHONPATH", str(package_with_quill))
    monkeypatch.setattr(installation, "_PACKAGE_PARENT", package_with_quill)
    folders = [*culi_learn.hosts.__path__, str(package_with_quill / "culi_learn" / "hosts")]
    monkeypatch.setattr(culi_learn.hosts, "__path__", folders)
    monkeypatch.setitem(registry._HOSTS, "quill", "quill_version")
    instructions._agents_paths.cache_clear()
    yield registry.get("quill")
    instructions._agents_paths.cache_clear()
    for name in [name for name in sys.modules if name.startswith("culi_learn.hosts.quill")]:
        del sys.modules[name]
