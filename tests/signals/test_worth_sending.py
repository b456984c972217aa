"""What is left out of the windows, and what a turn needs beside it."""

import pytest

from culi_learn.signals.pasted import trim
from tests.support.reading import said_in, windows_in_pieces, windows_of


@pytest.mark.parametrize("words", ["merged", "ok, fertig.", "готово", "已合并", "マージしました"])
def test_a_bare_report_is_left_out(world, words):
    assert said_in(world.session().agent("The branch is ready.").user(words)) == []


@pytest.mark.parametrize(
    "words", ["use tabs", "不要用npm", "用中文", "pnpm!", "wrong", "keep tabs"]
)
def test_a_short_rule_is_sent(world, words):
    assert said_in(world.session().agent("The branch is ready.").user(words)) == [words]


def test_one_word_that_answers_a_question_is_sent(world):
    assert said_in(world.session().agent("Tabs or spaces?").user("tabs")) == ["tabs"]


def test_a_message_is_not_sent_over_and_over(world):
    session = world.session()
    for _ in range(4):
        session.ran("make").user("ship this one").ran("make").user("write the tests first")
    assert said_in(session) == ["ship this one", "write the tests first", "write the tests first"]


def test_a_choice_comes_with_its_question_and_its_option(world):
    filler = "That has its costs and its merits. " * 8
    offer = f"Where do dates go? **A)** Keep them in UTC. {filler}\n**B)** Use local time."
    session = world.session().agent(offer)
    cut = session.path.stat().st_size
    [window] = windows_of(session.user("option A"))
    assert "Where do dates go?" in window.before
    assert "A) Keep them in UTC." in window.before
    assert windows_in_pieces(session.path, [cut]) == [window]


def test_a_correction_shows_more_of_what_the_agent_said(world):
    reply = "I mocked the database. " + "The suite passes now. " * 10
    [window] = windows_of(world.session().agent(reply).user("no, don't do that"))
    assert "I mocked the database." in window.before


@pytest.mark.parametrize(
    "text",
    [
        "Thanks.\n@src/pay.py should get its rates from the table",
        "The line\nrates = load({'a': 1});\nbelongs in the settings.",
        "I read the guide and this is how we do it, with\nthe linter before the tests.",
    ],
)
def test_a_sentence_is_not_cut_as_pasted(text):
    assert trim(text).said == text


def test_log_lines_that_read_like_prose_are_pasted():
    log = "\n".join(f"waiting for the worker number {number} to start" for number in range(5))
    assert trim(f"It hangs.\n{log}\nshop.pay.rates: table is empty").said == "It hangs.\n[…]"
