import os

import pexpect
import pytest

from culi_learn.privacy import retention
from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import with_terminal
from tests.support.world import BIN, git, wait_until

WORDS = "no, deploy only to the zanzibar cluster"
CARD = "Deploy only to the zanzibar cluster."


def test_remember_then_edit_the_text_and_scope(world):
    world.repo()
    card = world.json("remember", "Use", "tabs.")
    assert (card["status"], card["scope"], card["text"]) == ("active", "project", "Use tabs.")
    for scope, qualifier in (("global", None), ("language:Go", "go"), ("branch", "main")):
        edited = world.json("edit", card["id"][:5], "--scope", scope)
        assert (edited["scope"], edited["qualifier"]) == (scope.partition(":")[0], qualifier)
    assert world.json("edit", card["id"], "--text", "Use\nspaces.")["text"] == "Use spaces."
    assert world.json("remember", "Be brief.", "--global")["scope"] == "global"
    assert [c["text"] for c in world.json("cards", "space")] == ["Use spaces."]
    assert [c["text"] for c in world.json("cards", "--scope", "Global")] == ["Be brief."]
    assert len(world.json("cards", "--here", cwd=world.repo("other"))) == 1


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["approve", "c000000"], "culi cards"),
        (["remember", " "], "no words"),
        (["remember", "word " * 100], "400"),
        (["remember", "x", "--scope", "team"], "global, project"),
        (["cards", "--status", "new"], "candidate"),
        (["review"], "culi approve"),
        (["ignore", "--undo", "."], "not ignored"),
    ],
)
def test_bad_usage_names_the_fix(world, arguments, fix):
    done = world.culi(*arguments)
    assert done.returncode == 2
    assert fix in done.stderr


def test_an_agent_can_only_propose(world):
    agent = {"CLAUDECODE": "1"}
    card = world.json("remember", "Use tabs.", env=agent)
    assert card["status"] == "candidate"
    assert world.culi("approve", card["id"], env=agent).returncode == 1
    assert world.json("approve", card["id"])["status"] == "active"


def test_approving_retires_what_the_card_replaces(world):
    old = world.add("Use npm.")
    new = world.add(PNPM, status="candidate", overrides=old)
    world.culi("approve", new)
    assert [card["id"] for card in world.cards("active")] == [new]
    world.culi("approve", old)
    assert [card["id"] for card in world.cards("active")] == [old]


@with_terminal
def test_review_takes_one_key_for_each_candidate(world, model):
    model.will(answer(lesson(explicit=False)))
    world.learn(world.session().corrected())
    for confidence, text in ((0.8, "Second."), (0.7, "Third."), (0.6, "Fourth.")):
        world.add(text, status="candidate", confidence=confidence)
    env = os.environ | {"TERM": "xterm"}
    terminal = pexpect.spawn(str(BIN / "culi"), ["review"], env=env, encoding="utf-8")
    steps = [("no, we use pnpm here", "a"), ("Second.", "r"), ("Third.", "e")]
    steps += [("Card: Third.", " Amended.\r"), ("Third. Amended.", "c"), ("lobal", "g")]
    for shown, keys in [*steps, ("global", "a"), ("Fourth.", "s")]:
        terminal.expect_exact(shown)
        wait_until(lambda: not terminal.getecho())  # a key typed earlier would be discarded
        terminal.send(keys)
    terminal.expect("2 approved, 1 rejected, 1 skipped")
    assert [(c["text"], c["status"], c["scope"]) for c in world.cards()] == [
        (PNPM, "active", "project"),
        ("Second.", "rejected", "project"),
        ("Third. Amended.", "active", "global"),
        ("Fourth.", "candidate", "project"),
    ]


def test_forget_erases_the_words_and_a_remine_does_not_bring_them_back(world, model):
    session = (
        world.session().corrected(WORDS).agent("I will stick to zanzibar.").user("now add tests")
    )
    style = [{"text": "Names the zanzibar cluster", "quote": "zanzibar cluster"}]
    model.will(answer(lesson(CARD, WORDS, conflict="Deploy anywhere"), style=style))
    world.learn(session)
    kept = world.add(PNPM)
    world.start()
    assert world.culi("forget", world.cards()[0]["id"]).returncode == 0
    assert b"zanzibar" not in world.stored_bytes()
    assert [card["id"] for card in world.json("cards", "pnpm")] == [kept]
    world.learn(session, from_start=True)
    assert "zanzibar" not in str(model.data())
    assert b"zanzibar" not in world.stored_bytes()


@pytest.mark.parametrize("mined_first", [False, True])
def test_a_forgotten_remember_leaves_no_trace_in_later_mining(world, model, mined_first):
    session = world.session().user("add a date picker").user(f"remember: {CARD}")
    session.agent("Noted: zanzibar it is.").user("now add tests")
    world.prompt(f"remember: {CARD}", session.id)
    if mined_first:
        world.learn(session)
    world.culi("forget", world.cards()[0]["id"])
    world.learn(session, from_start=True)
    assert "zanzibar" not in str(model.data())
    assert b"zanzibar" not in world.stored_bytes()


def test_a_mistyped_folder_does_not_ignore_the_repository_around_it(world, model):
    assert "spelling" in world.culi("ignore", world.repo() / "tpyo").stdout
    assert world.learn(world.session().corrected()).mined == 1


def test_a_reworded_card_still_shadows_the_wider_one(world):
    wide = world.add("Use tabs, not spaces.", scope="global", project="")
    world.culi("edit", world.add("Use spaces.", overrides=wide), "Indent by four.")
    assert "tabs" not in world.start().context


def test_while_paused_nothing_is_read_or_sent_and_nothing_is_lost(world, model):
    model.will(answer(lesson()))
    world.culi("pause")
    assert world.learn(world.session().corrected(), automatic=True).paused
    assert not model.requests
    assert b"pnpm" not in world.stored_bytes()
    assert "culi resume" in world.start().notice
    world.culi("resume")
    assert world.learn().created == 1


def test_a_worker_that_saw_the_pause_takes_the_queue_if_it_ends_meanwhile(
    world, model, monkeypatch
):
    def resume_and_learn(home, db):
        monkeypatch.setattr(retention, "purge", purge)
        world.culi("resume")
        assert "will take what is queued" in world.culi("learn").stdout

    purge = retention.purge
    monkeypatch.setattr(retention, "purge", resume_and_learn)  # all that a paused worker does
    model.will(answer(lesson()))
    world.culi("pause")
    summary = world.learn(world.session().corrected())
    assert (summary.created, summary.paused, summary.notes) == (1, False, [])
    assert not world.jobs()


def test_nothing_of_an_ignored_project_is_read_or_sent(world, model):
    remote = "git@example.com:acme/shop.git"
    world.repo(remote=remote)
    git(world.project, "worktree", "add", "-q", world.root / "shop-fix", "-b", "fix")
    world.learn(world.session().corrected("the zanzibar deal is signed"), backend="offline")
    world.culi("ignore", ".")
    places = (world.project, world.root / "shop-fix", world.repo("clone", remote))
    sessions = [world.session(cwd=place).corrected(WORDS) for place in places]
    world.learn(*sessions, world.session(cwd=world.repo("other")).corrected())
    assert "ignored" in world.prompt(f"remember: {CARD}", cwd=places[1]).notice
    assert "zanzibar" not in model.sent
    assert b"zanzibar" not in world.stored_bytes()
    assert "pnpm" in model.sent
    assert world.json("status")["ignored"] == [str(world.project)]
    world.culi("ignore", "--undo", world.project)
    world.learn(sessions[2])
    assert "zanzibar" in model.sent


@pytest.mark.parametrize(
    "texts",
    [
        ("Never push to main on Fridays.", "Never push to main."),
        ("Never commit secrets.", "Never commit secrets or binaries."),
        ("Write the drivers in C.", "Write the drivers in C++."),
        ("Always merge from main.", "Always merge to main."),
        ("Use `git branch -d`.", "Use `git branch -D`."),
    ],
)
def test_rules_that_only_look_alike_stay_apart(world, texts):
    for text in texts:
        world.culi("remember", text)
    assert tuple(card["text"] for card in world.cards("active")) == texts


@pytest.mark.parametrize("edited", ["Use npm, not pnpm.", "Stick to the lockfile's tool."])
def test_mining_again_does_not_undo_an_edit(world, model, edited):
    model.will(answer(lesson(), repeat=2))
    world.learn(session := world.session().corrected())
    world.culi("edit", world.cards()[0]["id"], edited)
    world.learn(session, from_start=True)
    assert [(card["text"], card["status"]) for card in world.cards()] == [(edited, "active")]


def test_a_stated_rule_yields_only_to_an_active_card_and_returns_if_that_is_rejected(world, model):
    old = world.add("Use pnpm, not yarn.", said_at=1)
    model.will(answer(lesson("Use yarn.", "use yarn", explicit=False, replaces=old)))
    world.learn(world.session().corrected("hm, use yarn for this"))
    assert [card["status"] for card in world.cards()] == ["active", "candidate"]
    model.will(answer(lesson("Use yarn.", "use yarn", explicit=False)))
    world.learn(world.session().corrected("and use yarn please"))
    assert [card["status"] for card in world.cards()] == ["retired", "active"]
    world.culi("reject", world.cards()[1]["id"])
    assert [card["status"] for card in world.cards()] == ["active", "rejected"]


def test_ignoring_a_folder_covers_the_worktrees_of_repositories_not_yet_seen(world, model):
    git(world.repo("clients/acme"), "worktree", "add", "-q", world.root / "fix", "-b", "fix")
    world.culi("ignore", world.root / "clients")
    world.learn(world.session(cwd=world.root / "fix").corrected())
    assert not model.requests


def test_unmined_words_come_back_when_a_project_is_no_longer_ignored(world, model):
    world.learn(session := world.session().corrected(), backend="offline")
    world.culi("ignore", ".")
    world.culi("ignore", ".", "--undo")
    assert world.learn(session).mined == 1


def test_forgetting_an_offline_card_keeps_the_rest_of_its_turn(world, model):
    said = "Never deploy to zanzibar. The changelog is in German."
    world.learn(world.session().corrected(said), backend="offline")
    world.culi("forget", world.cards()[0]["id"])
    world.learn()
    assert "German" in model.sent
    assert b"zanzibar" not in world.stored_bytes()


def test_disabling_a_resumed_session_erases_what_was_read_of_it(world, model):
    world.learn(session := world.session().corrected("zanzibar is secret"), backend="offline")
    world.hook(session.payload("SessionStart"), env={"CULI_DISABLE": "1"})
    world.learn()
    assert not model.requests
    assert b"zanzibar" not in world.stored_bytes()


@with_terminal
def test_review_offers_the_guard_of_a_card_that_was_broken_again(world):
    world.add(PNPM, "Never edit files under `dist/`.", "Never run `git stash`.", offers_guard=True)
    env = os.environ | {"TERM": "xterm"}
    terminal = pexpect.spawn(str(BIN / "culi"), ["review"], env=env, encoding="utf-8")
    for shown, key in [("stops `npm`", "b"), ("stops writing", "o"), ("stops `git stash`", "n")]:
        terminal.expect_exact(shown)
        terminal.expect_exact("[q]uit")
        wait_until(lambda: not terminal.getecho())
        terminal.send(key)
    terminal.expect("2 guarded, 1 left without a guard")
    assert [card["strength"] for card in world.cards()] == ["block", "once", None]
    assert "guard" not in world.start().notice
