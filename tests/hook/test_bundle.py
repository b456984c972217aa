"""The installed line loads its modules from one file, which must never outlive their source."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import culi_learn
from tests.support.answers import PNPM


@pytest.fixture
def package(world):
    world.add(PNPM)
    source = Path(culi_learn.__file__).parent
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, world.root / "site" / "culi_learn", ignore=ignore)


def start(world, package):
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(world.project)}
    command = [sys.executable, "-I", "-S", package / "hook" / "direct.py"]
    return subprocess.check_output(command, input=json.dumps(payload), text=True)


def bundle_in(package):
    (file,) = package.glob("hook/__pycache__/bundled.*")
    return file


def test_a_later_hook_takes_its_modules_from_the_bundle(world, package):
    start(world, package)
    written = bundle_in(package).stat().st_mtime_ns
    shutil.rmtree(package / "store" / "__pycache__")
    assert PNPM in start(world, package)
    assert not (package / "store" / "__pycache__").exists()
    assert bundle_in(package).stat().st_mtime_ns == written


def test_an_upgraded_module_counts_at_once(world, package):
    start(world, package)
    module = package / "cards" / "delivery" / "picks.py"
    module.write_text(module.read_text().replace("Follow them", "Keep to them"))
    assert "Keep to them" in start(world, package)
    assert b"Keep to them" in bundle_in(package).read_bytes()


@pytest.mark.parametrize("length", [0, 9, 5000])
def test_a_bundle_that_is_cut_short_is_made_anew(world, package, length):
    start(world, package)
    file = bundle_in(package)
    file.write_bytes(file.read_bytes()[:length])
    assert PNPM in start(world, package)
    assert file.stat().st_size > 5000
