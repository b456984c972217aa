"""Stop the worker at each of its writes. One more run must end where an undisturbed one does."""

import shutil

import pytest

from culi_learn import Summary
from culi_learn.queue import inbox
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from tests.support.answers import answer, lesson
from tests.support.crashes import run_until

SLICES = 4  # so that the points spread over the test processes
USAGE = {"input_tokens": 1000, "output_tokens": 100}
USD = {"claude-haiku-5-5": 0.00015, "claude-sonnet-5-6": 0.003}
DIST = lesson("Never edit dist/.", "never edit dist/")


def prepare(world, model):
    """A backlog with a shared call, an escalation, odd jobs, hooks' notes and a card to place."""
    model.will(
        answer(lesson(explicit=False), match="we use pnpm", usage=USAGE, repeat=-1),
        answer(DIST, match="claude-sonnet", usage=USAGE, repeat=-1),
        {"json": {"cards": []}, "match": "too many to show", "usage": USAGE, "repeat": -1},
        {"text": "Sure.", "usage": USAGE, "repeat": -1},
    )
    first, second = world.session().corrected(), world.session().corrected()
    third = world.session(cwd=world.repo("other")).corrected("never edit dist/")
    for job in (first, second, third):
        inbox.add(Home(), inbox.Job(str(job.path), live=True))
    inbox.add(Home(), inbox.Job(str(first.path), cwd=first.cwd))
    (world.home / "inbox" / "0-corrupt.json").write_text("{")
    world.prompt("remember: Be brief.")
    world.start("s2")
    shutil.copytree(world.home, world.root / "untouched")


def reset(world, model):
    shutil.rmtree(world.home)
    shutil.copytree(world.root / "untouched", world.home)
    model.requests.clear()


def outcome(world):
    keys = ("id", "text", "status", "confidence", "evidence", "deliveries")
    cards = sorted([card[key] for key in keys] for card in world.cards())
    return cards, world.jobs(), world.jobs("spool"), world.jobs("inbox/failed")


@pytest.mark.parametrize("part", range(SLICES))
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_no_write_is_a_bad_moment(world, model, fault, part):
    prepare(world, model)
    points, _ = run_until(None)
    expected, calls = outcome(world), len(model.requests)
    assert [card[2] for card in expected[0]] == ["active"] * 3
    assert calls == 4
    assert set(points) == {"commit", "os.rename", "os.remove", "before a call", "during a call"}
    for point in range(part, len(points), SLICES):
        where = f"point {point} of {len(points)}: {points[point]}"
        reset(world, model)
        _, end = run_until(point, fault)
        assert end == "killed" if fault == "kill" else isinstance(end, Summary | CuliError), where
        assert world.rows("SELECT path FROM transcripts WHERE attempts") == [], where
        world.learn()
        assert outcome(world) == expected, where
        ((booked, usd),) = world.rows("SELECT count(*), total(charged_usd) FROM calls")
        assert booked >= len(model.requests), where
        assert usd >= sum(map(USD.get, model.models)) - 1e-9, where
        assert len(model.requests) <= calls + 2, where  # one question, with its escalation
