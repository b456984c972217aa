import os
import sqlite3
from types import SimpleNamespace

import psutil
import pytest

from culi_learn.queue import inbox
from culi_learn.setup.doctor import checks
from culi_learn.store import abilities
from culi_learn.system.home import Home
from tests.support.mock_servers import MockOpenAI


def check(name):
    (found,) = (check for check in checks(Home()) if check.name == name)
    return found


@pytest.fixture
def server(monkeypatch):
    with MockOpenAI() as mock:
        monkeypatch.setenv("CULI_BACKEND", "openai")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
        yield mock


def test_a_good_key_is_checked_for_free_at_the_real_destination(model):
    found = check("backend")
    assert not found.fix
    assert f"127.0.0.1:{model.server_port}" in found.detail
    assert len(model.key_checks) == 1
    assert not model.requests


def test_a_bad_key_is_found_before_any_call(model):
    model.key = "another-one"
    found = check("backend")
    assert "401" in found.detail
    assert "ANTHROPIC_API_KEY" in found.fix


def test_a_missing_workspace_is_found_before_any_call(model):
    model.workspace = "wrkspc_ours"
    assert "ANTHROPIC_WORKSPACE_ID" in check("backend").fix


@pytest.mark.parametrize(
    ("status", "words", "is_well"),
    [(200, "accepts", True), (404, "no free check", True), (401, "401", False)],
)
def test_a_compatible_server_is_asked_for_its_models(server, status, words, is_well):
    server.models_status = status
    found = check("backend")
    assert words in found.detail
    assert (not found.fix) == is_well
    assert not server.requests


def test_a_server_that_is_gone_is_found(server):
    server.shutdown()
    server.server_close()
    assert "Check the network" in check("backend").fix


def test_an_unpriced_model_that_cannot_fit_the_cap_is_found(world, server):
    world.configure('cheap_model = "mystery"')
    assert '[prices."mystery"]' in check("prices").fix


def test_an_old_sqlite_is_found(monkeypatch):
    assert not check("SQLite").fix
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "3.35" in check("SQLite").fix


def test_an_sqlite_that_lacks_a_feature_is_found(monkeypatch):
    monkeypatch.setitem(abilities._FEATURES, "FTS5", "CREATE VIRTUAL TABLE t USING absent(x)")
    assert "without FTS5" in check("SQLite").detail


@pytest.mark.parametrize(("kind", "is_well"), [("nfs4", 0), ("fuse.sshfs", 0), ("ext4", 1)])
def test_the_homes_own_mount_decides(world, monkeypatch, kind, is_well):
    mounts = [("/", "nfs"), (str(world.root), kind), (f"{world.home}-old", "cifs")]
    table = [SimpleNamespace(mountpoint=at, fstype=fstype, opts="rw") for at, fstype in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    assert (not check("file system").fix) == is_well


def test_the_check_of_the_file_system_leaves_nothing_behind(world):
    Home().create()
    before = os.listdir(world.home)
    assert "WAL works" in check("file system").detail
    assert os.listdir(world.home) == before


def test_only_jobs_whose_transcript_is_here_are_a_backlog(world, travel):
    Home().create()
    inbox.add(Home(), inbox.Job(str(world.root / "elsewhere.jsonl")))
    travel(days=3)
    assert not check("backlog").fix
    (world.root / "elsewhere.jsonl").touch()
    assert "1 job queued, the oldest for 3 days" in check("backlog").detail
