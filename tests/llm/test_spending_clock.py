"""A run under a wrong clock does no lasting harm to the back-off or to the caps."""

import time

import pytest

from culi_learn.llm import outage
from culi_learn.store.database import open_database
from culi_learn.system.home import Home


@pytest.mark.parametrize("days", [365, 0.3])
@pytest.mark.parametrize("began_earlier", [False, True])
def test_an_outage_from_the_future_holds_nothing_up(world, model, travel, days, began_earlier):
    model.will({"status": 401, "repeat": 1 + began_earlier})
    session = world.session().corrected()
    if began_earlier:
        world.learn(session)
    travel(days=days)
    world.learn(session)
    travel(days=-days)
    with open_database(Home()) as db:
        assert outage.current(db).since <= time.time()
    assert world.learn(automatic=True).mined == 1


def test_the_last_success_is_never_in_the_future(world, model, travel):
    travel(days=365)
    world.learn(world.session().corrected())
    travel(days=-365)
    with open_database(Home()) as db:
        assert outage.last_success(db) <= time.time()


@pytest.mark.parametrize("days", [365, -365])
def test_a_wrong_day_does_not_displace_todays_mirror(world, model, travel, days):
    world.configure("daily_calls = 1")
    world.learn(world.session().corrected())
    travel(days=days)
    world.learn(world.session().corrected())
    travel(days=-days)
    (world.home / "learn.db").unlink()
    assert world.learn(world.session().corrected()).capped
    assert len(model.requests) == 2
