import shutil
import time

import pytest

from culi_learn.cli.state import editable, snapshot
from culi_learn.store.teams import Choice, Membership
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.place import locate
from tests.share.backup.machines import clone, exchange
from tests.support.answers import PNPM

LINES = "Keep files under 400 lines."


@pytest.fixture
def card(desk, laptop):
    """On both machines."""
    card = desk.remember(LINES)
    laptop.restore(desk.backup())
    return card


def test_changes_to_different_parts_are_all_kept(desk, laptop, card):
    desk.edit(card, "Keep files under 800 lines.")
    laptop.change(card, pinned=True)
    desk.change(card, triggers=Triggers(words=("refactor",)), placed_by=PlacedBy.PERSON)
    laptop.guard(card)
    exchange(desk, laptop)
    merged = desk.only_card()
    assert "800" in merged.text
    assert merged.pinned
    assert merged.triggers.words == ["refactor"]
    assert merged.check.strength == "block"


def test_the_later_change_wins_and_an_old_backup_undoes_nothing(desk, laptop, card):
    desk.guard(card)
    desk.change(card, pinned=True)
    desk.edit(card, "Keep files under 500 lines.")
    old = desk.backup()
    laptop.restore(old)
    laptop.unguard(card)
    laptop.change(card, pinned=False)
    laptop.edit(card, "Keep files under 800 lines.")
    laptop.reject(card)
    exchange(desk, laptop)
    desk.restore(old)
    merged = desk.only_card()
    assert (merged.check.strength, merged.pinned, merged.status) == ("off", False, "rejected")
    assert "800" in merged.text


def test_housekeeping_undoes_no_decision(desk, laptop):
    card = desk.remember(LINES, hold="it skips a check")
    laptop.restore(desk.backup())
    desk.approve(card)
    desk.guard(card)
    desk.change(card, triggers=Triggers(words=("mine",)), placed_by=PlacedBy.PERSON)
    laptop.change(card, triggers=Triggers(words=("guess",)), placed_by=PlacedBy.MODEL)
    laptop.guard(card, "tell")
    laptop.change(card, status="retired", note="It expired.")
    exchange(desk, laptop)
    merged = laptop.only_card()
    assert (merged.status, merged.check.strength) == ("active", "block")
    assert merged.triggers.words == ["mine"]


def test_a_change_beats_what_a_fast_clock_dated_ahead(desk, laptop, card, monkeypatch, travel):
    now = time.time
    travel(days=30)
    desk.change(card, pinned=True)
    monkeypatch.setattr(time, "time", now)
    laptop.restore(desk.backup())
    laptop.change(card, pinned=False)
    exchange(desk, laptop)
    assert not desk.only_card().pinned


def test_a_rule_learned_on_both_is_one_card_under_either_id(desk, laptop):
    desk.remember(PNPM)
    second = laptop.remember(PNPM)
    exchange(desk, laptop)
    assert len(laptop.only_card().evidence) == 2
    laptop.reject(second)
    assert laptop.only_card().status == "rejected"


def test_forgetting_goes_both_ways_and_leaves_no_words(desk, laptop, card):
    old = desk.backup()
    desk.forget(card)
    laptop.edit(card, "Keep files under 800 lines.")
    assert "files under" not in desk.backup().read_text()
    exchange(desk, laptop)
    laptop.restore(old)
    assert not laptop.cards()


def test_forgetting_reaches_the_same_rule_learned_elsewhere_but_no_other_project(desk, laptop):
    laptop.remember(LINES)
    laptop.remember(LINES, laptop.blog)
    desk.forget(desk.remember(LINES))
    exchange(desk, laptop)
    assert laptop.only_card().project == "acme/blog"


@pytest.mark.parametrize("where", ["desk", "laptop"])
def test_what_is_said_anew_is_kept(desk, laptop, card, where, request):
    desk.forget(card)
    request.getfixturevalue(where).remember(LINES)
    exchange(desk, laptop)
    assert len(desk.only_card().evidence) == 1


def test_forgetting_outlives_the_database(desk, card):
    old = desk.backup()
    desk.forget(card)
    (desk.root / "culi/learn.db").unlink()
    assert desk.restore(old).kept_out == 1
    assert not desk.cards()


def test_another_repository_at_the_same_path_keeps_its_own_cards(world, desk, laptop):
    folder = clone(world.root / "workspace", "first")
    desk.remember(LINES, folder)
    desk.remember(PNPM, folder)
    backup = desk.backup()
    clone(folder, "second")
    laptop.remember(LINES, folder)  # the same id
    laptop.restore(backup)
    laptop.restore(backup)
    projects = sorted(card.project for card in laptop.cards().values())
    assert projects == ["acme/first", "acme/first", "acme/second"]
    assert PNPM not in world.start(cwd=folder, env=laptop.env).context


def test_a_plain_folder_does_not_capture_a_repository(world, desk, laptop):
    desk.remember(PNPM, world.project)
    world.repo()
    laptop.restore(desk.backup())
    laptop.restore(desk.backup())
    assert len(laptop.cards()) == 1
    assert PNPM not in world.start(env=laptop.env).context


def test_ignoring_follows_the_remote_and_not_the_path(world, desk, laptop):
    folder = clone(world.root / "workspace", "blog")
    desk.ignore(folder)
    clone(folder, "other")
    laptop.remember(LINES, folder)
    shutil.move(folder, world.root / "aside")
    first = desk.backup()
    desk.restore(laptop.backup())
    second = desk.backup()
    shutil.move(world.root / "aside", folder)
    for backup in (first, second):
        laptop.restore(backup)
        assert laptop.ignores(laptop.blog)
        assert not laptop.ignores(folder)


def test_the_later_team_choice_wins(desk, laptop):
    for machine, at in ((desk, 1.0), (laptop, 2.0)):
        with editable(machine.home) as db:
            project = db.projects.register(locate(str(machine.shop)))
            db.teams.save_membership(Membership(project, at == 1, at))
            db.teams.save_choice(Choice(project, "t1", approved=str(at), changed_at=3 - at))
    exchange(desk, laptop)
    for machine in (desk, laptop):
        with snapshot(machine.home) as db:
            assert [each.is_joined for each in db.teams.memberships()] == [False]
            assert [each.approved for each in db.teams.all_choices()] == ["1.0"]
