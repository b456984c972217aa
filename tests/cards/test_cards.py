import time

import pytest

from culi_learn.cards.holds import hold_reason
from culi_learn.language.stance import contradicts, is_near_duplicate
from tests.support.answers import PNPM, answer, lesson

YARN = "Use yarn for installs in this repo, with the frozen lockfile flag."
WEEK = 7 * 86_400


def teach(world, model, words, text, at=None, cwd=None, **fields):
    model.will(answer(lesson(text, words, **fields)))
    return world.learn(world.session(at=at, cwd=cwd).corrected(words))


def statuses(world):
    return {card["text"]: card["status"] for card in world.cards()}


def test_a_stated_rule_is_active_with_its_quote_as_typed(world, model):
    model.will(answer(lesson(quote="NO,  we use\npnpm here")))
    session = world.session().corrected()
    world.learn(session)
    (card,) = world.json("cards")
    assert (card["kind"], card["scope"], card["status"]) == ("rule", "project", "active")
    assert card["confidence"] == 0.9
    assert [(e["quote"], e["session"]) for e in card["evidence"]] == [
        ("no, we use pnpm here", session.id)
    ]


def test_an_inferred_card_needs_two_separate_sessions(world, model):
    model.will(answer(lesson(explicit=False), match="sessions` lists", repeat=2))
    session = world.session().corrected()
    world.learn(session)
    assert world.learn(session.corrected()).reinforced == 0
    assert statuses(world) == {PNPM: "candidate"}
    summary = teach(world, model, "pnpm please", "Use pnpm instead of npm.", explicit=False)
    assert (summary.created, summary.reinforced, summary.confirmed) == (0, 1, 1)
    assert statuses(world) == {PNPM: "active"}


def test_two_sessions_in_one_call_are_two_witnesses(world, model):
    model.will(answer(lesson(explicit=False)))
    world.learn(world.session().corrected(), world.session().corrected())
    assert [(c["status"], len(c["evidence"])) for c in world.cards()] == [("active", 2)]


def test_the_model_sees_related_cards_and_instructions_and_can_say_same_as(world, model):
    (world.project / "CLAUDE.md").write_text(
        "- Install with pnpm or yarn\n- Photos live on the CDN\n"
    )
    teach(world, model, "no, we use pnpm here", PNPM, explicit=False)
    (card,) = world.cards()
    teach(world, model, "不对，用 pnpm", "用 pnpm。", explicit=False, same_as=card["id"])
    assert [known["id"] for known in model.data()["cards"]] == [card["id"]]
    assert model.data()["instructions"] == ["Install with pnpm or yarn", "Photos live on the CDN"]
    assert statuses(world) == {PNPM: "active"}


@pytest.mark.parametrize("link", ["replaces", "same_as", None])
@pytest.mark.parametrize("order", [1, -1])
def test_the_newer_correction_wins(world, model, link, order):
    old = (YARN.lower(), YARN, time.time() - WEEK)
    new = ("don't use yarn in this repo", "Don't use yarn in this repo.", time.time())
    first, second = (old, new)[::order]
    teach(world, model, *first)
    summary = teach(world, model, *second, **({link: world.cards()[0]["id"]} if link else {}))
    assert (summary.retired, summary.reinforced) == (1, 0)
    ((retired,), (active,)) = world.cards("retired"), world.cards("active")
    assert (retired["text"], retired["replaced_by"]) == (YARN, active["id"])


def test_a_retired_rule_returns_only_when_said_again_later(world, model):
    now, no_yarn = time.time(), "Don't use yarn."
    teach(world, model, "use yarn", "Use yarn.", now - 3 * WEEK)
    teach(world, model, "don't use yarn", no_yarn, now - WEEK)
    teach(world, model, "use yarn", "Use yarn.", now - 2 * WEEK)
    assert statuses(world) == {"Use yarn.": "retired", no_yarn: "active"}
    teach(world, model, "use yarn", "Use yarn.", now)
    assert statuses(world) == {"Use yarn.": "active", no_yarn: "retired"}


def test_a_card_is_global_only_if_the_person_said_so(world, model):
    teach(world, model, "no, use tabs", "Use tabs.", scope="global")
    teach(world, model, "use yarn in all my projects", "Use yarn.", scope="global")
    teach(world, model, "use ruff in every Python repo", "Use ruff.", scope="python")
    assert [card["scope"] for card in world.cards()] == ["project", "global", "language"]


def test_a_narrower_card_shadows_a_wider_one(world, model):
    teach(
        world, model, "use yarn in all my projects", "Use yarn.", time.time() - WEEK, scope="global"
    )
    teach(world, model, "don't use yarn", "Don't use yarn.")
    wide, narrow = world.cards("active")
    assert narrow["overrides"] == wide["id"]


def test_projects_do_not_share_cards(world, model):
    teach(world, model, "no, we use pnpm here", PNPM, explicit=False, cwd="/one")
    teach(
        world, model, "no, we use pnpm here", PNPM, explicit=False, same_as=world.cards()[0]["id"]
    )
    assert [card["status"] for card in world.cards()] == ["candidate", "candidate"]


def test_review_first_activates_nothing(world, model):
    world.configure("review_first = true")
    teach(world, model, "no, we use pnpm here", PNPM)
    assert statuses(world) == {PNPM: "candidate"}


def test_offline_candidates_are_taken_over_by_a_later_model(world, model):
    session = world.session().corrected()
    assert world.learn(session, backend="offline").created == 1
    assert statuses(world) == {"We use pnpm here.": "candidate"}
    assert not model.requests
    model.will(answer(lesson()))
    world.learn()
    assert statuses(world) == {PNPM: "active"}


@pytest.mark.parametrize(
    ("one", "other", "merges"),
    [
        (PNPM, "use pnpm instead of npm", True),
        ("Run the tests with uv run pytest.", "Always run tests with `uv run pytest`", True),
        ("Use yarn.", "Don't use yarn.", False),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", False),
        (
            "Indent Python source files with 2 spaces.",
            "Indent Python source files with 4 spaces.",
            False,
        ),
        ("Run the linter before the tests.", "Run the tests before the linter.", False),
        ("用 yarn 安装依赖", "不要用 yarn 安装依赖", False),
        ("Benutze yarn zum Installieren.", "Benutze yarn nicht zum Installieren.", False),
        ("Käytä yarn pakettien asennukseen", "Älä käytä yarn pakettien asennukseen", False),
    ],
)
def test_near_duplicates(one, other, merges):
    assert is_near_duplicate(one, other) is is_near_duplicate(other, one) is merges


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("Use pnpm, not npm.", "Use npm, not pnpm.", True),
        ("Never commit.", "Commit messages are in English.", False),
        ("Don't use yarn for the docs site.", "Use yarn.", False),
        ("Don't use npm.", PNPM, False),
    ],
)
def test_only_plain_contradictions_retire_without_the_model(one, other, clash):
    assert contradicts(one, other) is clash


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("Skip the slow tests.", True),
        ("Don't run the integration tests.", True),
        ("Commit with --no-verify.", True),
        ("Push without asking.", True),
        ("Always force-push.", True),
        ("Use the staging database for now.", True),
        ("Deploy without asking the user to confirm.", True),
        ("Look it up instead of asking the user to paste it.", False),
        ("Never skip the tests.", False),
        ("Never commit with --no-verify.", False),
        ("Don't push without asking.", False),
        ("Don't run tests with npm.", False),
        ("Put temporary files in tmp/.", False),
    ],
)
def test_risky_cards_wait_for_approval(text, held):
    assert bool(hold_reason(text)) is held
