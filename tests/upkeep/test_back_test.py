"""A drafted check tells the agent only if it would have been quiet."""

import os
import time
from dataclasses import replace

import pytest

from culi_learn.run import Progress, Run
from culi_learn.store.card import Evidence
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.upkeep.back_test import back_test

NO_NPM = Check(pattern=["npm"])


@pytest.fixture
def db(world):
    with open_database(Home(world.home)) as db:
        yield db


@pytest.fixture
def card(world):
    return world.add("Use pnpm.", drafted_check=NO_NPM)


def run(world, db, meanwhile=lambda: None):
    """Returns how many sessions were replayed."""
    steps = []

    def step(*arguments):
        steps.append(arguments)
        meanwhile()

    home = Home(world.home)
    back_test(Run(home, db, config.load(home), progress=Progress(step), automatic=True))
    return len(steps)


def seen(world, command, **options):
    session = world.session(**options)
    world.see(session, "SessionStart", source="startup")
    return session.user("add a date picker").ran(command)


def change(db, card, **fields):
    db.cards.save(replace(db.cards.get(card), **fields))


@pytest.mark.parametrize(
    ("commands", "strength"),
    [
        ([], Strength.TELL),
        (["npm ci", "ls", "ls"], Strength.TELL),
        (["npm ci", "ls"], Strength.NOISY),
    ],
)
def test_a_check_tells_if_it_fires_in_at_most_a_third(world, db, card, commands, strength):
    for command in commands:
        seen(world, command)
    run(world, db)
    assert db.checks.of(card).strength == strength


def test_the_sessions_that_taught_it_are_left_out(world, db, card):
    db.evidence.add(card, Evidence("use pnpm", seen(world, "npm ci").id, time.time()))
    run(world, db)
    assert db.checks.of(card).strength == Strength.TELL


def test_only_the_projects_sessions_that_a_hook_saw_are_read(world, db, card):
    world.session(folder=world.user_home / ".claude/projects/p").ran("npm ci")
    seen(world, "npm ci", cwd=world.repo("other"))
    assert run(world, db) == 0
    assert db.checks.of(card).strength == Strength.TELL


def test_the_parts_that_no_hook_saw_are_not_read(world, db, card):
    session = world.session(at=time.time() - 100).user("add a picker").ran("npm ci")
    world.see(session, "SessionStart", source="resume")
    session.at = time.time()
    session.user("add a footer").ran("ls")
    world.see(session, "SessionEnd")
    session.user("add a header").ran("npm ci")
    assert run(world, db) == 1
    assert db.checks.of(card).strength == Strength.TELL


def test_a_seen_sessions_subagents_count(world, db, card):
    parent = seen(world, "ls")
    folder = parent.path.with_suffix("") / "subagents"
    world.session(folder=folder, sessionId=parent.id, isSidechain=True).ran("npm ci")
    run(world, db)
    assert db.checks.of(card).strength == Strength.NOISY


def test_it_is_tried_again_only_when_the_history_has_grown(world, db, card):
    seen(world, "ls")
    run(world, db)
    assert run(world, db) == 0
    seen(world, "npm ci")
    assert run(world, db) == 2
    assert db.checks.of(card).strength == Strength.NOISY


def test_a_changed_draft_is_tried_at_once(world, db, card):
    seen(world, "yarn")
    run(world, db)
    change(db, card, drafted_check=Check(pattern=["yarn"]))
    run(world, db)
    assert db.checks.of(card).strength == Strength.NOISY


def test_the_row_goes_with_the_draft(world, db, card):
    run(world, db)
    change(db, card, drafted_check=Check(), text="Be kind.")
    run(world, db)
    assert db.checks.of(card) is None


@pytest.mark.parametrize("strength", [Strength.OFF, Strength.ONCE, Strength.BLOCK])
def test_what_the_person_decides_stays_even_during_the_replay(world, db, card, strength):
    seen(world, "ls")
    run(world, db, meanwhile=lambda: db.checks.set(card, NO_NPM, strength))
    assert run(world, db) == 0
    assert db.checks.of(card).strength == strength


def test_a_card_that_is_forgotten_meanwhile_gets_no_row(world, db, card):
    seen(world, "ls")
    run(world, db, meanwhile=lambda: db.cards.erase(card))
    assert db.checks.all() == []


def test_a_candidate_gets_no_row(world, db):
    world.add("Use pnpm.", drafted_check=NO_NPM, status="candidate")
    run(world, db)
    assert db.checks.all() == []


def test_a_transcript_that_is_gone_is_passed_over(world, db, card):
    os.remove(seen(world, "npm ci").path)
    run(world, db)
    assert db.checks.of(card).strength == Strength.TELL


def test_nothing_happens_while_paused(world, db, card):
    seen(world, "ls")
    world.culi("pause")
    assert run(world, db) == 0
    assert db.checks.all() == []


def test_sessions_that_the_person_had_read_count_too(world, card):
    world.learn(backend="offline")
    assert world.cards()[0]["strength"] == "tell"
    world.learn(*(world.session().user("hi").ran("npm ci") for _ in range(2)), backend="offline")
    assert world.cards()[0]["strength"] == "noisy"


def test_one_of_them_that_has_gone_on_out_of_sight_is_not_read(world, db):
    session = world.session().user("hi").ran("ls")
    world.learn(session, backend="offline")
    session.ran("npm ci")
    world.add("Use pnpm.", drafted_check=NO_NPM)
    assert run(world, db) == 0
