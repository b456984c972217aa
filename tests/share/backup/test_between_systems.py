"""A backup that goes through a home on another system loses nothing."""

import pytest
from msgspec.structs import replace

from culi_learn.share.backup import file
from culi_learn.share.backup.cleaning import cleaned
from culi_learn.system import paths
from culi_learn.system.paths import LINUX, WINDOWS
from tests.share.backup.machines import Machine, clone
from tests.support.systems import with_posix_paths

pytestmark = with_posix_paths

RULE = "Use pnpm, never npm."


@pytest.fixture
def go_to(monkeypatch):
    return lambda system: monkeypatch.setattr(paths, "SYSTEM", system)


@pytest.mark.parametrize(
    ("first", "second", "folder"),
    [
        (WINDOWS, LINUX, "C:\\Work\\Secret"),
        (WINDOWS, LINUX, "\\\\files\\team\\Secret"),
        (LINUX, WINDOWS, "/srv/jo/secret"),
    ],
)
def test_an_ignored_folder_comes_back(world, desk, laptop, go_to, first, second, folder):
    go_to(first)
    desk.ignore(folder)
    sent = desk.backup()
    go_to(second)
    assert len(laptop.restore(sent).ignored) == 1
    assert not laptop.restore(sent).ignored
    returned = laptop.backup()
    go_to(first)
    assert not desk.restore(returned).ignored
    new = Machine(world, "new")
    new.restore(returned)
    assert new.ignores(folder + "/api")


def test_a_folder_that_git_bash_would_call_a_drive_is_ignored_under_both_names(desk, laptop, go_to):
    desk.ignore("/c/secret")
    sent = desk.backup()
    go_to(WINDOWS)
    assert laptop.restore(sent).ignored == ["C:\\secret"]
    assert set(file.read(laptop.backup()).ignored) == {"/c/secret", "C:\\secret"}


def test_folders_that_share_a_stand_in_both_come_back(desk, laptop, go_to):
    desk.ignore("/srv/秘密")
    desk.ignore("/srv/私事")
    sent = desk.backup()
    go_to(WINDOWS)
    laptop.restore(sent)
    assert file.read(laptop.backup()).ignored == file.read(sent).ignored


def test_an_ignored_repository_is_ignored_on_the_other_system_too(desk, laptop, go_to):
    desk.ignore(desk.shop)
    sent = desk.backup()
    go_to(WINDOWS)
    laptop.restore(sent)
    assert file.read(laptop.backup()).ignored == file.read(sent).ignored
    go_to(LINUX)
    assert laptop.ignores(laptop.shop)


def test_a_folder_that_is_a_link_here_goes_on_under_both_names(world, desk, laptop):
    link = world.root / "work"
    desk.ignore(link)
    sent = desk.backup()
    link.symlink_to(clone(world.root / "disk", "disk"))
    laptop.restore(sent)
    assert set(file.read(laptop.backup()).ignored) == {str(link), str(world.root / "disk")}


def test_a_waiting_project_has_a_folder_of_this_system(world, desk, laptop, go_to):
    desk.remember(RULE)
    sent = desk.backup()
    go_to(WINDOWS)
    laptop.restore(sent)
    returned = laptop.backup()
    (project,) = file.read(returned).projects
    assert project.root == "C:\\elsewhere" + str(desk.shop).replace("/", "\\")
    go_to(LINUX)
    new = Machine(world, "new")
    new.restore(returned)
    (project,) = file.read(new.backup()).projects
    assert project.root == f"/elsewhere{desk.shop}"
    assert new.cards() == desk.cards()


def with_folder(machine, folder):
    machine.remember(RULE)
    contents = file.read(machine.backup())
    return replace(contents, cards=[replace(contents.cards[0], scope="dir", qualifier=folder)])


def test_a_cards_folder_gets_forward_slashes(desk):
    assert cleaned(with_folder(desk, "src\\api")).cards[0].qualifier == "src/api"


@pytest.mark.parametrize("folder", ["..\\other", "C:\\other", "\\\\files\\team"])
def test_a_windows_folder_outside_the_project_is_refused(desk, folder):
    with pytest.raises(ValueError, match="outside its project"):
        cleaned(with_folder(desk, folder))
