"""Setting when a card comes, and seeing why it did."""

import pytest

from culi_learn.store.check import Strength
from tests.support.answers import PNPM
from tests.support.crowd import checked, crowd, edit, placed, run

MONEY = "Keep amounts in integer cents."


def test_flags_set_the_triggers_and_each_replaces_its_own_kind(world):
    flags = ["--when-command", "git  commit", "--when-word", "price", "--when-word", "tax"]
    card = world.json("remember", MONEY, *flags, "--when-path", f"{world.project}/api/*.py")
    when = {"commands": ["git commit"], "paths": ["api/*.py"], "words": ["price", "tax"]}
    assert card["when"] == when | {"always": False}
    edited = world.json("edit", card["id"], "--when-word", "money", "--when-path", "")
    assert edited["when"] == when | {"paths": [], "words": ["money"], "always": False}


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--when-command", "npm *", "not a pattern"),
        ("--when-path", "/etc/*.conf", "outside the card's project"),
        ("--when-word", "the", "too many requests"),
        ("--when-word", "C++", "as the letter c"),
        ("--scope", "dir:../other", "no folder in the project"),
    ],
)
def test_a_bad_trigger_is_refused_with_its_cause(world, flag, value, cause):
    done = world.culi("remember", MONEY, flag, value)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not world.cards()


def test_a_pinned_card_comes_at_every_start_until_it_is_unpinned(world):
    crowd(world)
    card = world.json("remember", MONEY, "--pin", "--when-word", "price")["id"]
    assert MONEY in world.start().context
    world.culi("edit", card, "--unpin")
    assert MONEY not in world.start().context


def test_an_agent_cannot_narrow_a_card_by_remembering_it(world):
    world.add(MONEY)
    done = world.culi("remember", MONEY, "--when-path", "none", env={"CLAUDECODE": "1"})
    assert done.returncode == 1
    assert MONEY in world.start().context


@pytest.mark.parametrize(
    ("typed", "cwd"),
    [("apps/web/", ""), ("./web", "apps"), (".", "apps/web"), ("apps/web", "apps")],
)
def test_a_folder_is_named_from_here_or_from_the_top(world, typed, cwd):
    (world.repo() / "apps" / "web").mkdir(parents=True)
    card = world.json("remember", MONEY, "--scope", f"dir:{typed}", cwd=world.project / cwd)
    assert (card["scope"], card["qualifier"]) == ("dir", "apps/web")


def test_a_preview_shows_what_a_session_then_gets_and_changes_nothing(world):
    crowd(world)
    placed(world, "Ask first.", always=True)
    placed(world, MONEY, words=["price"])
    placed(world, "Type everything.", paths=["*.py"])
    placed(world, "Be terse.", commands=["git commit"])
    checked(world, "Keep to one tool.", Strength.ONCE, pattern=["npm"])
    before = world.stored_bytes()
    arguments = ["fix the price", "--path", "cart.py", "--command", "npm test; git add ."]
    shown = world.json("preview", *arguments)
    assert [(card["moment"], card["text"], card["why"]) for card in shown["cards"]] == [
        ("start", "Ask first.", "always needed"),
        ("prompt", MONEY, "the word “price”"),
        ("path", "Type everything.", "the path `*.py`"),
        ("command", "Be terse.", "the step before `git commit`"),
    ]
    assert [(check["why"], check["strength"]) for check in shown["checks"]] == [("`npm`", "once")]
    assert "is denied once" in world.culi("preview", *arguments).stdout
    assert world.stored_bytes() == before


def test_why_tells_what_a_session_got_and_when(world):
    crowd(world)
    placed(world, "Ask first.", always=True, fields={"said_at": 0})
    money = placed(world, MONEY, paths=["*.py"])
    checked(world, PNPM, pattern=["npm"])
    world.start("first-one")
    edit(world, "secret_plan.py", session="first-one")
    run(world, "npm install", session="first-one")
    world.learn(backend="offline")
    world.start("second")
    got = world.json("why", "--session", "first")
    assert [(card["moment"], card["why"]) for card in got["cards"]] == [
        ("start", "always needed"),
        ("tool use", "the path `*.py`"),
        ("tool use", "its guard stopped `npm`"),
    ]
    assert world.json("why", "--session")["session"] == "second"
    assert MONEY in world.culi("why", "--session", "first-one").stdout
    assert b"secret_plan" not in world.stored_bytes()
    world.culi("forget", money)
    assert b"*.py" not in world.stored_bytes()


def test_why_names_what_is_missing(world):
    assert "--session" in world.culi("why").stderr
    assert "No session" in world.culi("why", "--session").stderr


def test_why_shows_the_triggers_and_a_fixs_failed_command(world):
    card = placed(world, MONEY, paths=["*.py"], words=["price"])
    assert "`*.py`; at the words price (from a model)" in world.culi("why", card).stdout
    fix = world.add("Go through uv.", kind="fix", failed="pytest -x", worked="uv run pytest -x")
    assert " pytest -x" in world.culi("why", fix).stdout.partition("Failed")[2].splitlines()[0]


def test_status_stays_short_and_shows_what_cards_add(world):
    world.add(*(f"Habit number {n} of this very project." for n in range(300)))
    added = len(world.start().context) // 3
    for n in range(30):
        (world.home / "inbox" / "failed" / f"{n}.json").write_text("{")
    shown = world.culi("status").stdout
    assert len(shown.splitlines()) < 20
    assert f"about {added:,} tokens to a session" in shown
    assert "culi preview" in shown


def test_a_preview_knows_what_its_earlier_commands_excuse(world):
    checked(world, "Lint first.", pattern=["gh pr create"], unless_ran=["make lint"])
    assert world.json("preview", "--command", "gh pr create")["checks"]
    assert not world.json("preview", "--command", "make lint", "--command", "gh pr create")[
        "checks"
    ]


def test_clearing_one_kind_leaves_a_models_other_triggers(world):
    card = placed(world, MONEY, paths=["*.py"], words=["price"])
    edited = world.json("edit", card, "--when-word", "")
    assert (edited["when"]["paths"], edited["when"]["words"]) == (["*.py"], [])
    assert edited["placed_by"] == "model"
