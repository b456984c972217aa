"""The report charts the weeks that have data."""

import time

WEEK_SECS = 7 * 86_400


def test_a_history_from_months_ago_is_charted(world, model):
    for weeks_ago in (30, 20):
        world.learn(world.session(at=time.time() - weeks_ago * WEEK_SECS).corrected())
    weeks = world.json("report")["weeks"]
    assert [week["corrections"] for week in weeks if week["corrections"]] == [1, 1]
    assert all(week["turns"] for week in weeks)


def test_no_history_still_gives_a_page(world):
    assert world.culi("report").returncode == 0
