"""`culi tidy`, and the tidying that runs by itself."""

import shutil

import pytest

from culi_learn.store.triggers import PlacedBy, Triggers
from tests.support.repos import commit
from tests.support.stocked import stock
from tests.support.terminal import in_terminal
from tests.support.world import git

LONG = "Always use pnpm, not npm."
SHORT = "Use pnpm, not npm."
LUCIDE = "Icons come from lucide-react."
HERO = "Use heroicons."


def tidy(world, *flags, **options):
    return world.json("tidy", "--backend", "offline", *flags, **options)["proposals"]


def active(world):
    return [card["text"] for card in world.cards("active")]


def judged(duplicates=(), contradictions=(), **entry):
    def pairs(ids):
        return [{"one": one, "other": other} for one, other in ids]

    answer = {"duplicates": pairs(duplicates), "contradictions": pairs(contradictions)}
    return {"json": answer, "match": "should not both be kept", **entry}


def unrelated(number):
    return [f"Name widget{n} after gadget{n}." for n in range(number)]


def test_it_previews_and_apply_keeps_what_was_said_last(world):
    world.add("Use tabs, not spaces.", said_at=1.0)
    world.add("Use spaces, not tabs.", SHORT, LONG, "use pnpm, not npm")
    assert {found["kind"] for found in tidy(world)} == {"contradiction", "duplicate"}
    assert len(active(world)) == 5
    assert all(found["settled"] for found in tidy(world, "--apply"))
    assert active(world) == ["Use spaces, not tabs.", LONG]
    assert not tidy(world)


def test_cards_of_other_projects_and_branches_are_left_alone(world):
    world.add(SHORT, cwd=world.repo("blog"))
    world.add(SHORT, scope="branch", qualifier="old")
    world.add("Use npm, not pnpm.", scope="branch", qualifier="new")
    assert not tidy(world)


def test_a_narrower_card_becomes_an_exception(world):
    world.add(SHORT, scope="global", project="")
    world.add("Use npm, not pnpm.")
    tidy(world, "--apply")
    assert len(active(world)) == 2
    assert SHORT not in world.start().context


def test_a_merge_loses_nothing_and_can_be_undone(world):
    triggers = Triggers(words=("dependency",))
    (spare,) = stock(LONG, pinned=True, triggers=triggers, placed_by=PlacedBy.PERSON)
    kept = world.json("remember", "Be brief.")["id"]
    world.culi("edit", kept, SHORT)
    world.culi("guard", kept, "--yes")
    before = world.cards()
    tidy(world, "--apply")
    (card,) = world.cards("active")
    assert card["id"] == kept
    assert card["guards"]
    assert card["pinned"]
    assert card["when"]["words"] == ["dependency"]
    assert card["evidence_count"] == 2
    world.culi("tidy", "--undo", spare)
    assert world.cards() == before
    assert not tidy(world)


def test_a_merged_card_does_not_return_when_its_twin_is_rejected(world):
    kept = world.add(SHORT, LONG)
    tidy(world, "--apply")
    world.culi("reject", kept)
    assert not active(world)


@pytest.mark.parametrize("which", [0, 1])
def test_forget_reaches_through_a_merge(world, which):
    ids = [*stock("Use zebrafish, not npm."), world.add("Always use zebrafish, not npm.")]
    tidy(world, "--apply")
    world.culi("forget", ids[which])
    assert b"my private words" not in world.stored_bytes()
    assert not world.rows("SELECT * FROM proposals")


def test_an_agent_cannot_lift_a_guard(world):
    guarded = world.add(SHORT, said_at=1.0)
    world.culi("guard", guarded, "--yes")
    world.add("Use npm, not pnpm.")
    (found,) = tidy(world, "--apply", env={"CLAUDECODE": "1"})
    assert not found["settled"]
    assert SHORT in active(world)
    (found,) = tidy(world, "--apply")
    assert found["warnings"] == ["Its guard is off with it."]
    assert SHORT not in active(world)


def test_a_declined_proposal_is_not_made_again(world):
    world.add(SHORT, LONG)
    tidy(world)
    in_terminal("review", answers=[("[q]uit", "n")])
    assert not tidy(world, "--apply")


def test_only_what_the_repository_lost_is_stale(world):
    repo = world.repo()
    files = dict.fromkeys(("lib/old.py", "lib/moved.py", "lib/side.py", "dist/app.js"), "x")
    scripts = '{"scripts": {"e2e": "x", "test": "y"}}'
    commit(repo, files | {"Makefile": "lint:\n\tx\ndocs:\n\ty\n", "package.json": scripts})
    git(repo, "checkout", "-qb", "side")
    commit(repo, {"lib/old.py": None, "lib/moved.py": None, "src/moved.py": "x"})
    commit(repo, {"Makefile": "docs:\n\ty\n", "package.json": '{"scripts": {"test": "y"}}'})
    git(repo, "checkout", "-q", "main")
    git(repo, "merge", "-q", "side")
    git(repo, "checkout", "-q", "side")
    commit(repo, {"dist/app.js": None, "more.txt": ""})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"lib/side.py": None, "dist/app.js": None, ".gitignore": "dist/\n"})
    world.add("Put helpers in `lib/old.py`.", said_at=1.0)
    world.add("Run `make lint` first.", "End with `npm run e2e`.")
    world.add(
        "Never restore a.py, lib/old.py or b.py.",
        "See moved.py for an example.",
        "Extend lib/side.py with care.",
        "Serve dist/app.js as it is.",
        "Write logs to out/log.txt and ~/notes/a.md.",
        "Make sure to run `make docs` and `pnpm install`.",
        said_at=1.0,
    )
    assert {found["missing"] for found in tidy(world)} == {"lib/old.py", "make lint", "npm run e2e"}
    shutil.move(repo, world.root / "away")
    assert not tidy(world, cwd=world.root)


def test_a_model_judges_the_rest_once_and_its_ids_are_checked(world, model):
    old = world.add(LUCIDE, said_at=1.0)
    new = world.add(HERO)
    elsewhere = world.add("Be brief.", cwd=world.repo("blog"))
    model.will(judged([(old, "c000"), (new, new), (new, elsewhere)], [(new, old)]))
    (found,) = world.json("tidy")["proposals"]
    assert found["card"]["id"] == old
    world.culi("tidy", "--apply")
    assert LUCIDE not in active(world)
    assert model.models == ["claude-haiku-5-5"]


def test_among_many_cards_a_rival_in_other_words_is_sent_along(world, model):
    world.add(LUCIDE, *unrelated(160), HERO)
    model.will(judged(repeat=-1))
    world.culi("tidy")
    sent = [{card["text"] for card in model.data(n)["cards"]} for n in range(len(model.requests))]
    assert any({LUCIDE, HERO} <= texts for texts in sent)


def test_an_ignored_projects_cards_are_not_sent(world, model):
    world.add(LUCIDE, HERO)
    world.culi("ignore", world.project)
    world.culi("tidy")
    assert not model.requests


def test_by_itself_it_waits_for_enough_and_only_proposes(world, model):
    placed = {"placed_by": PlacedBy.MODEL, "stated": True}
    world.add(*unrelated(40), **placed)
    ids = stock(LUCIDE, HERO, **placed)
    world.learn(automatic=True)
    assert not model.requests
    stock(*(f"Keep thing{n} small." for n in range(25)), **placed)
    model.will(judged(contradictions=[ids], repeat=-1))
    world.learn()
    calls = len(model.requests)
    world.learn()
    assert len(model.requests) == calls
    assert LUCIDE in active(world)
    assert "1 proposal to tidy up" in world.start().notice


def test_a_card_that_knows_of_the_loss_is_not_stale(world):
    repo = world.repo()
    commit(repo, {"scripts/old.sh": "x", "config.json": "x"})
    commit(repo, {"scripts/old.sh": None, "config.json": None})
    world.add("Look in the history for scripts/old.sh.")
    world.add(
        "`scripts/old.sh` was removed; use `make a`.",
        "Settings moved from config.json to settings.toml.",
        said_at=0.0,
    )
    stale = world.add("Run scripts/old.sh first.", said_at=1.0)
    assert [found["card"]["id"] for found in tidy(world)] == [stale]


def test_a_proposal_is_checked_again_when_a_card_is_limited_to_paths(world):
    world.add("Use tabs, not spaces.", said_at=1.0)
    later = world.add("Use spaces, not tabs.")
    tidy(world)
    world.culi("edit", later, "--when-path", "*.yml")
    assert [found["kind"] for found in tidy(world, "--apply")] == ["exception"]
    assert len(active(world)) == 2
