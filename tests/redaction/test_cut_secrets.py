"""A text is redacted before it is cut, so no cut leaves half a secret behind."""

import pytest

# The lines are plain words, so nothing but the key's first line shows what they are.
KEY = "-----BEGIN PRIVATE KEY-----\n" + "walrus lantern\n" * 400 + "-----END PRIVATE KEY-----"
FILLER = "one more line\n"


def failed_output(session):
    for _ in range(3):
        session.failed("./deploy", FILLER * 200 + KEY)


def result_before_its_call(session):
    session.user([{"type": "tool_result", "tool_use_id": "early", "content": FILLER * 200 + KEY}])


def open_call(session):
    command = "x" * 3970 + " postgres://app:walruslantern-and-more@db"
    session.block({"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": command}})


def agents_words(session):
    session.agent(KEY)


def long_turn(session):
    session.user(FILLER * 15_000 + KEY.replace("walrus", "walrus " * 40))


@pytest.mark.parametrize(
    "write", [failed_output, result_before_its_call, open_call, agents_words, long_turn]
)
def test_no_part_of_a_secret_survives_a_cut(world, model, write):
    session = world.session().user("deploy the shop")
    write(session)
    world.learn(session)
    assert b"walrus" not in world.stored_bytes()
    world.learn(session.user("no, we use pnpm here"))
    assert "pnpm" in model.sent
    assert "walrus" not in model.sent
