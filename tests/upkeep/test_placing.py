"""Where a card's triggers come from, and what a rule that is said again does to them."""

import time

import pytest

from tests.support.answers import PNPM, answer, lesson
from tests.support.crowd import crowd, placed, run

NONE = {"commands": [], "paths": [], "words": [], "always": False}
INSTALLS = NONE | {"commands": ["npm install"], "words": ["dependency"]}


def placing(*cards, **entry):
    return {"json": {"cards": list(cards)}, "match": "too many to show", **entry}


def test_the_mining_call_writes_the_triggers_and_drafts_a_check(world, model):
    model.will(answer(lesson(when=INSTALLS, check=[{"pattern": ["npm install"]}])))
    world.learn(world.session().corrected())
    (card,) = world.json("cards")
    assert card["when"] == INSTALLS
    assert card["check"] == {"pattern": ["npm install"]}
    assert len(model.requests) == 1


@pytest.mark.parametrize("odd", [None, "", [], {}, 7, {"commands": None, "always": "no"}])
def test_a_card_that_the_model_gave_no_trigger_is_not_asked_about_again(world, model, odd):
    model.will(answer(lesson(when=odd, check=odd)))
    world.learn(world.session().corrected())
    world.learn()
    assert len(model.requests) == 1
    assert world.cards()[0]["when"]["commands"] == ["pnpm", "npm"]


def test_unsound_entries_are_dropped_and_void_a_check(world, model):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    when = {"commands": ["npm *", "npm ci"], "paths": ["/etc/*", "../x"], "words": [secret, "the"]}
    check = [{"pattern": ["git commit"], "unless_ran": ["lint | tee"]}]
    model.will(answer(lesson("Stay with pnpm.", when=when, check=check)))
    world.learn(world.session().corrected())
    (card,) = world.cards()
    assert card["when"] == NONE | {"commands": ["npm ci"]}
    assert card["check"] is None
    assert secret.encode() not in world.stored_bytes()


def test_other_cards_are_placed_once_by_one_cheap_call(world, model):
    first = world.json("remember", PNPM)["id"]
    world.prompt("remember: Be brief.")
    model.will(placing({"id": first, "when": INSTALLS}, {"id": "unknown", "when": INSTALLS}))
    assert world.learn().placed == 2
    world.learn()
    assert model.models == ["claude-haiku-5-5"]
    assert {card["text"] for card in model.data()["cards"]} == {PNPM, "Be brief."}
    assert world.json("why", first)["when"] == INSTALLS


def test_many_cards_go_in_batches(world, model):
    world.add(*(f"Rule number {n}." for n in range(90)))
    model.will(placing(repeat=-1))
    world.learn()
    assert [len(model.data(n)["cards"]) for n in range(len(model.requests))] == [40, 40, 10]


def test_the_persons_own_triggers_are_never_changed(world, model):
    world.culi("remember", PNPM, "--when-command", "yarn")
    model.will(answer(lesson(when=INSTALLS)))
    world.learn(world.session(at=time.time() + 5).corrected())
    assert [card["when"] for card in world.cards()] == [NONE | {"commands": ["yarn"]}]
    assert len(model.requests) == 1


def test_no_card_of_an_ignored_project_or_a_paused_home_is_sent(world, model):
    world.repo()
    world.add("Deploy to zanzibar.")
    world.culi("ignore", world.project)
    world.learn()
    world.add("Be brief.", scope="global", project="")
    world.culi("pause")
    world.learn()
    assert not model.requests


def test_a_card_that_is_reworded_meanwhile_waits_for_the_next_call(world, model):
    card = world.add(PNPM)
    model.will(placing({"id": card, "when": INSTALLS}))
    with model.meanwhile(lambda: world.culi("edit", card, "Use bun.")):
        world.learn()
    assert [(card["text"], card["placed_by"]) for card in world.cards()] == [("Use bun.", None)]


def test_a_failed_call_is_not_paid_for_again_that_day(world, model, travel):
    world.add(PNPM)
    model.will({"text": "Sure.", "repeat": 2}, placing())
    world.learn(automatic=True)
    world.learn(automatic=True)
    assert len(model.requests) == 2
    travel(days=2)
    assert world.learn(automatic=True).placed == 1


def test_new_words_are_placed_anew(world):
    card = placed(world, PNPM, commands=["npm"])
    edited = world.json("edit", card, "Never rebase.")
    assert edited["placed_by"] is None
    assert edited["when"]["commands"] == ["git rebase"]


def say_again(world, model, session, when=INSTALLS):
    model.will(answer(lesson(when=when)))
    world.learn(world.session(session, at=time.time() + 2).corrected())
    return next(card for card in world.cards() if card["text"] == PNPM)


def test_a_miss_widens_the_triggers(world, model):
    crowd(world)
    placed(world, PNPM, commands=["yarn"])
    world.start("missed")
    card = say_again(world, model, "missed")
    assert card["misses"] == 1
    assert card["repeats"] == 0
    assert card["when"]["commands"] == ["yarn", "npm install"]
    assert PNPM in run(world, "npm install").context


def test_a_miss_with_no_better_trigger_brings_the_card_to_every_start(world, model):
    crowd(world)
    placed(world, PNPM, commands=["yarn"])
    say_again(world, model, "missed", when=NONE)
    assert PNPM in world.start().context


def test_a_breach_leaves_the_triggers_and_has_a_guard_to_offer(world, model):
    placed(world, PNPM, commands=["yarn"])
    world.start("broken")
    card = say_again(world, model, "broken")
    assert card["misses"] == 0
    assert card["repeats"] == 1
    assert card["when"]["commands"] == ["yarn"]
    assert "1 guard for what was broken again to review" in world.start().notice


def test_no_guard_is_advised_that_cannot_be_made(world, model):
    text = "Keep answers short."
    card = placed(world, text, always=True)
    world.start("broken")
    model.will(answer(lesson(text, "keep answers short")))
    session = world.session("broken", at=time.time() + 2).corrected("keep answers short")
    (note,) = world.learn(session).notes
    assert "culi edit" in note
    assert "guard" not in note
    assert "guard" not in world.culi("why", card).stdout
    assert "guard" not in world.start().notice
    world.culi("report")
    assert "culi guard" not in (world.home / "report.html").read_text()


def test_a_card_that_the_correction_itself_brought_was_missed(world, model):
    crowd(world)
    placed(world, PNPM, commands=["yarn"])
    assert PNPM in world.prompt("no, we use pnpm here", "late").context
    model.will(answer(lesson(when=INSTALLS)))
    world.learn(world.session("late", at=time.time() - 1).user("no, we use pnpm here"))
    card = world.cards()[-1]
    assert card["misses"] == 1
    assert card["repeats"] == 0
