"""A scan shows lines that were cut out of longer texts, and no part of a secret in them."""

import json

import pytest


def typed_below_its_name(session):
    session.agent("Ready.").user("always use this password:\nplum-otter-lantern")
    session.agent("Noted.").user("always connect with password=plum-otter-lantern")


def typed_in_reply(session):
    session.agent("What is the database password?").user("plum-otter-lantern")
    session.agent("Noted.").user("always connect with plum-otter-lantern")


def typed_across_sentences(session):
    session.agent("Ready.").user('password = "red fig. always plum otter lantern. blue"')


def used_after_the_reply(session):
    session.agent("What is the database password?").user("lantern")
    for _ in range(3):
        session.failed("./connect admin lantern", "boom")


def used_after_a_prompt(session):
    session.failed("sudo make", "sudo: a password is required").user("lantern")
    session.failed("connect lantern", "connect: command not found").ran("npx connect lantern")


def used_after_it_was_named(session):
    session.user("set API_KEY=lantern42 for this")
    for _ in range(3):
        session.failed("./connect lantern42", "boom")


def named_in_another_step(session):
    named = "export API_KEY=lantern42 && "
    session.failed(named + "connect lantern42", "connect: command not found")
    session.ran(named + "npx connect lantern42")


def cut_off_in_a_long_command(session):
    command = "./connect " + "x " * 180 + '--password "plum otter lantern ' + "y " * 30 + '"'
    for _ in range(3):
        session.failed(command, "boom")


@pytest.mark.parametrize(
    "happening",
    [
        typed_below_its_name,
        typed_in_reply,
        typed_across_sentences,
        used_after_the_reply,
        used_after_a_prompt,
        used_after_it_was_named,
        named_in_another_step,
        cut_off_in_a_long_command,
    ],
)
def test_no_part_of_a_secret_is_shown(world, happening):
    for _ in range(2):
        happening(world.session().user("start"))
    found = world.json("scan", world.root / "transcripts")
    shown = json.dumps([found["repeated"], found["fixes"], found["wasteful"]])
    assert "[REDACTED]" in shown
    for part in ("plum", "otter", "lantern"):
        assert part not in shown


def test_the_printed_report_hides_only_the_secret(world):
    for _ in range(2):
        session = world.session().user("start")
        used_after_the_reply(session)
        session.user("Never push to main. API_KEY=lantern42")
    shown = world.culi("scan", world.root / "transcripts").stdout
    assert "✗ ./connect admin [REDACTED]" in shown
    assert "“Never push to main.”" in shown
    assert "lantern" not in shown
