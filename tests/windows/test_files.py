import ctypes
import json
import os
import stat
import time
from contextlib import closing

import pytest

from culi_learn.queue import inbox
from culi_learn.store.snapshot import Snapshot
from culi_learn.system import files
from culi_learn.system.home import Home, remove, usual_root, write_atomic
from tests.windows.scratch import Scratch, only_windows

pytestmark = only_windows


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    return Scratch(tmp_path, monkeypatch)


@pytest.fixture
def hold(monkeypatch):
    """Keep a file open until someone has had to wait for it."""

    def hold(path):
        file = open(path, "rb")  # noqa: SIM115
        monkeypatch.setattr(time, "sleep", lambda _: file.close())
        return file

    return hold


@pytest.fixture
def file(scratch):
    path = scratch.project / "notes.md"
    path.write_bytes(b"old")
    return path


def test_an_open_file_is_replaced_once_it_is_closed(file, hold):
    reader = hold(file)
    write_atomic(str(file), b"one\ntwo\r\n")
    assert reader.closed
    assert file.read_bytes() == b"one\ntwo\r\n"


def test_an_open_file_is_removed_once_it_is_closed(file, hold):
    reader = hold(file)
    remove(file)
    assert reader.closed
    assert not file.exists()


def test_an_open_job_is_parked_once_it_is_closed(hold):
    home = Home()
    job = inbox.add(home, inbox.Job("session.jsonl"))
    hold(os.path.join(home.inbox, job.name))
    inbox.park(home, job.name)
    assert os.listdir(home.parked) == [job.name]


def test_a_file_that_stays_open_is_kept_and_no_draft_is_left(file):
    with file.open("rb"), pytest.raises(PermissionError):
        write_atomic(str(file), b"new")
    assert file.read_bytes() == b"old"
    assert os.listdir(file.parent) == [file.name]


def test_a_read_only_file_is_replaced_and_stays_read_only(file):
    file.chmod(stat.S_IREAD)
    files.replace(file, old=b"old", new=b"new")
    assert file.read_bytes() == b"new"
    assert not file.stat().st_mode & stat.S_IWRITE


def test_a_published_snapshot_has_the_databases_own_time(scratch):
    scratch.culi("remember", "Use pnpm here")
    assert os.stat(Home().snapshot).st_mtime_ns == os.stat(Home().database).st_mtime_ns


def test_a_hook_that_reads_the_snapshot_does_not_hold_up_the_next(scratch):
    scratch.culi("remember", "Use pnpm here")
    with closing(Snapshot(Home().snapshot)) as old:
        scratch.culi("remember", "Write dates as ISO 8601")
        with closing(Snapshot(Home().snapshot)) as new:
            assert new.revision != old.revision


def test_hooks_get_the_new_cards_though_the_snapshot_cannot_be_replaced(scratch):
    scratch.culi("remember", "Use pnpm here")
    (card,) = json.loads(scratch.culi("cards", "--json"))
    with open(Home().snapshot, "rb"):
        scratch.culi("remember", "Write dates as ISO 8601")
        scratch.culi("reject", card["id"])
    reply = scratch.hook(scratch.payload("SessionStart"))
    assert "ISO 8601" in reply
    assert "pnpm" not in reply


def test_the_default_home_is_in_the_users_local_data(scratch, monkeypatch):
    monkeypatch.delenv("CULI_HOME")
    assert usual_root() == str(scratch.user / "culi-learn")
    assert Home().root == usual_root()


def test_the_home_has_an_access_list_for_the_user_alone(scratch):
    from culi_learn.system.windows_api import user_id

    Home().create()
    allowed = allowed_in(scratch.home)
    assert allowed & {user_id(), "LA"}  # the built-in administrator has a short name
    # Wine keeps only a mode, and names the system beside its owner.
    assert allowed <= {user_id(), "LA", "SY"}


def allowed_in(folder):
    security = ctypes.WinDLL("advapi32")
    access_list = 4
    descriptor = ctypes.create_string_buffer(4096)
    size = ctypes.byref(ctypes.c_ulong())
    assert security.GetFileSecurityW(str(folder), access_list, descriptor, 4096, size)
    text = ctypes.c_wchar_p()
    assert security.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, access_list, ctypes.byref(text), None
    )
    return {rule.rstrip(")").rpartition(";")[2] for rule in text.value.split("(")[1:]}
