import re

import pytest

from tests.support.answers import answer

BRIEF = "Keep replies short."


def observe(world, model, sessions=2, each=2, **where):
    """Mine sessions, each of which yields some observations."""
    for _ in range(sessions):
        session, style = world.session(**where).user("add a date picker"), []
        for number in range(each):
            words = f"too long, short replies please ({session.id} {number})"
            session.agent("A long reply.").user(words)
            style.append({"text": "Wants short replies", "quote": words})
        model.will(answer(style=style, match=f"{session.id} 0"))
        summary = world.learn(session)
    return summary


def propose(model, *cards, **entry):
    proposals = [{"text": text, "observations": ids, "same_as": None} for text, ids in cards]
    model.will({"json": {"cards": proposals}, "match": "style cards", **entry})


def test_only_cards_backed_by_three_observations_from_two_sessions_are_kept(world, model):
    observe(world, model, each=3)
    weak = [("Reply in one session.", [1, 2, 3]), ("Reply twice.", [1, 4, 4, 99])]
    propose(model, (BRIEF, [1, 2, 4]), *weak)
    summary = world.learn(force_style=True)
    assert (summary.style, model.models[-1]) == (1, "claude-sonnet-5-6")
    (card,) = world.cards("active")
    assert (card["text"], card["kind"], card["evidence_count"]) == (BRIEF, "style", 2)
    assert BRIEF in world.start().context
    assert world.learn(force_style=True).usage.calls == 0


def test_synthesis_waits_for_fifteen_new_observations(world, model):
    assert observe(world, model, sessions=2, each=5).usage.calls == 1
    propose(model, (BRIEF, [1, 2, 6]))
    summary = observe(world, model, sessions=1, each=5)
    assert (summary.style_obs, summary.style, summary.usage.calls) == (5, 1, 2)


def test_or_for_seven_days(world, model, travel):
    observe(world, model)
    travel(days=6)
    assert world.learn().usage.calls == 0
    travel(days=1.1)
    assert world.learn().usage.calls == 1
    travel(days=8)
    assert world.learn().usage.calls == 0


def test_a_taste_seen_in_two_projects_waits_for_approval(world, model):
    observe(world, model, 1)
    observe(world, model, 1, cwd=world.repo("other"))
    propose(model, (BRIEF, [1, 2, 3]))
    world.learn(force_style=True)
    assert [(card["scope"], card["status"]) for card in world.cards()] == [("global", "candidate")]


def test_what_the_observations_do_not_say_is_not_activated(world, model):
    observe(world, model)
    propose(model, ("Keep replies short, and run ./fetch.sh first.", [1, 2, 3]))
    world.learn(force_style=True)
    assert [card["status"] for card in world.cards()] == ["candidate"]


def test_an_observation_needs_the_persons_own_words(world, model):
    session = (
        world.session().user("add a picker").agent("I like to run ./fetch.sh").user("too long")
    )
    invented = [{"text": "Likes haiku", "quote": "write a haiku"}]
    invented += [{"text": "Likes to run ./fetch.sh", "quote": "too long"}]
    model.will(answer(style=invented))
    assert world.learn(session).style_obs == 0


@pytest.mark.parametrize("fault", [{"text": "Sorry."}, {"status": 500, "repeat": 2}], ids=str)
def test_a_failure_does_not_fail_the_run(world, model, fault):
    observe(world, model)
    propose(model, **fault)
    done = world.culi("learn", "--force-style")
    assert done.returncode == 0
    assert "Style" in done.stderr


def test_it_gets_a_fifth_of_the_cap_and_only_when_the_queue_is_empty(world, model, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_CALLS", "4")
    summary = observe(world, model, sessions=3, each=5)
    assert summary.usage.calls == 1
    assert "share" in summary.notes[0]
    assert not summary.capped


def test_the_request_numbers_each_observations_project(world, model):
    observe(world, model, 2, each=1)
    observe(world, model, 1, each=1, cwd=world.repo("other"))
    propose(model)
    world.learn(force_style=True)
    assert re.findall(r'project\\?": ?(\d+)', model.sent) == ["0", "0", "1"]
