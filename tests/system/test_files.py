import os
import stat

import pytest

from culi_learn.system import files
from culi_learn.system.errors import CuliError
from tests.support.systems import not_on_windows, with_modes


@pytest.fixture
def file(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "rules.md").write_bytes(b"old")
    return folder / "rules.md"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_missing_file_reads_as_none(tmp_path):
    assert files.read(tmp_path / "missing") is None


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755, 0o444])
@with_modes
def test_a_replaced_file_keeps_its_mode_whatever_the_umask(file, mode):
    file.chmod(mode)
    files.replace(file, old=b"old", new=b"new")
    assert file.read_bytes() == b"new"
    assert mode_of(file) == mode
    assert os.listdir(file.parent) == [file.name]


@pytest.mark.parametrize(("given", "mode"), [(files.PRIVATE, 0o600), (files.ORDINARY, 0o644)])
@with_modes
def test_a_new_file_gets_its_folders_and_the_given_mode(tmp_path, given, mode):
    file = tmp_path / "a" / "b" / "new.md"
    files.replace(file, old=None, new=b"new", new_file_mode=given)
    assert file.read_bytes() == b"new"
    assert mode_of(file) == mode


@pytest.mark.parametrize("old", [b"old", None])
def test_a_link_stays_a_link_even_if_it_leads_nowhere_yet(tmp_path, file, old):
    link = tmp_path / "link.md"
    link.symlink_to(file)
    if old is None:
        file.unlink()
    files.replace(link, old=old, new=b"new")
    assert link.is_symlink()
    assert file.read_bytes() == b"new"


@pytest.mark.parametrize(("old", "new"), [(b"older", b"new"), (None, b"new"), (b"older", None)])
def test_a_file_that_changed_meanwhile_is_left_alone(file, old, new):
    with pytest.raises(CuliError, match="changed meanwhile"):
        files.replace(file, old=old, new=new)
    assert file.read_bytes() == b"old"


def test_a_file_that_was_removed_meanwhile_is_not_brought_back(file):
    file.unlink()
    with pytest.raises(CuliError, match="changed meanwhile"):
        files.replace(file, old=b"old", new=b"new")
    assert not file.exists()


def test_the_same_content_is_not_written_again(file):
    inode = file.stat().st_ino
    files.replace(file, old=b"old", new=b"old")
    assert file.stat().st_ino == inode


def test_removing_a_link_leaves_the_file_that_it_leads_to(tmp_path, file):
    link = tmp_path / "link.md"
    link.symlink_to(file)
    files.replace(link, old=b"old", new=None)
    assert not link.is_symlink()
    assert file.read_bytes() == b"old"


@not_on_windows("Windows cannot open a folder to flush it")
def test_the_content_and_then_its_folder_reach_the_disk(file, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    files.replace(file, old=b"old", new=b"new")
    assert synced == [file.stat().st_ino, file.parent.stat().st_ino]
