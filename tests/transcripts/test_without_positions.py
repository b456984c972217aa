"""Where the hook has no position in a session, time marks what it missed."""

import time

import pytest

from culi_learn.privacy import sightings
from culi_learn.queue import inbox
from culi_learn.queue.inbox import Job
from culi_learn.system.home import Home
from culi_learn.transcripts.files import FileSessions


@pytest.fixture
def session(world, monkeypatch):
    monkeypatch.setattr(FileSessions, "hook_knows_position", False)
    return world.session(at=time.time() - 100)


def sighting_of(session):
    where = {"transcript": str(session.path), "session_id": session.id, "started_in": session.cwd}
    return sightings.Sighting(where)


def learn_unasked(world, sighting):
    sightings.save(Home(), sighting)
    inbox.add(Home(), Job(sighting.transcript, automatic=True))
    world.learn(automatic=True)


def test_what_came_after_the_closing_is_read_only_when_asked_for(world, model, session):
    sighting = sighting_of(session.corrected("never touch the seen part"))
    sighting.close(0)
    sighting.closed_at -= 50
    session.at = time.time()
    session.agent("Back.").user("never touch the unseen part")
    learn_unasked(world, sighting)
    assert "the seen part" in model.sent
    assert "unseen part" not in model.sent
    world.learn(session)
    assert "unseen part" in model.sent


def test_what_came_before_a_gap_ended_is_left_out(world, model, session):
    sighting = sighting_of(session.corrected("never touch the unseen part"))
    sighting.close(0)
    sighting.note_gap(0)
    sighting.reopen()
    session.at = time.time()
    session.agent("Back.").user("never touch the seen part")
    learn_unasked(world, sighting)
    assert "the seen part" in model.sent
    assert "unseen part" not in model.sent
