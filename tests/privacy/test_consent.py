"""An automatic run reads only what this home's hook has seen, enabled and not ignored."""

import json
import os
import shutil
import subprocess
import time

import pytest

from tests.support.answers import PNPM, answer, lesson
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.repos import commit
from tests.support.systems import limited
from tests.support.world import BIN, git

PRIVATE = "no, deploy only to the zanzibar cluster"
DISABLED = {"CULI_DISABLE": "1"}
ACME, GLOBEX = "git@example.com:acme/app.git", "git@example.com:globex/app.git"


@pytest.fixture
def kept(world):
    """A session in the folder where Claude Code keeps them."""
    folder = world.user_home / ".claude/projects/p"
    return lambda **options: world.session(folder=folder, **options)


def assert_kept_out(world, model):
    assert "zanzibar" not in model.sent
    assert b"zanzibar" not in world.stored_bytes()


def fork_of(parent, fork):
    for record in parent.records:
        fork.write(record | {"sessionId": fork.id})
    return fork


def test_a_session_that_no_hook_saw_is_not_swept(world, model, kept):
    world.see(kept().corrected(), "Stop")
    kept().corrected(PRIVATE)
    codex = world.user_home / ".codex/sessions/2026/01/01/rollout-1.jsonl"
    CodexSession(codex, world.project).corrected(PRIVATE)
    world.learn(automatic=True)
    assert "pnpm" in model.sent
    assert_kept_out(world, model)


def test_a_killed_session_is_swept(world, model, kept):
    session = kept()
    world.see(session, "SessionStart", source="startup")
    session.corrected()
    assert world.learn(automatic=True).jobs == 1
    assert "pnpm" in model.sent
    assert world.learn(automatic=True).jobs == 0


def test_the_subagents_of_a_seen_session_are_read_in_every_host(world, model, kept):
    claude = kept().user("add a footer")
    day = world.user_home / ".codex/sessions/2026/01"
    codex = CodexSession(day / "01/rollout-parent.jsonl", world.project)
    chats = world.user_home / ".gemini/tmp/p/chats"
    gemini = GeminiSession(chats / "session-1.jsonl", world.project)

    def spawned_by(parent, name):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}
        return CodexSession(day / f"02/rollout-{name}.jsonl", world.project, source=source)

    subagents = {
        "heron": world.session(folder=claude.path.with_suffix("") / "subagents", isSidechain=True),
        "otter": spawned_by(codex.id, "ours"),
        "stoat": GeminiSession(chats / gemini.id / "a.jsonl", world.project, kind="subagent"),
        "zanzibar": spawned_by("a-session-that-no-hook-saw", "theirs"),
    }
    for name, subagent in subagents.items():
        subagent.failed(name, f"{name}: command not found").ran(f"npx {name}")
    for session in (claude, codex, gemini):
        world.see(session, "SessionEnd")
    world.learn(automatic=True)
    for name in ("heron", "otter", "stoat"):
        assert f"npx {name}" in model.sent
    assert_kept_out(world, model)


def test_one_home_does_not_read_the_sessions_of_another(world, model, kept):
    other = {"CULI_HOME": str(world.root / "other-home")}
    world.learn(automatic=True)
    world.see(kept().corrected(PRIVATE), "SessionStart", env=other)
    world.learn(automatic=True)
    assert_kept_out(world, model)


def test_what_a_session_wrote_between_two_visits_is_left_out_until_asked_for(world, model, kept):
    session = kept().corrected()
    world.see(session, "SessionEnd")
    session.agent("Back, with no hooks.").user(PRIVATE).agent("To zanzibar it is.")
    world.see(session, "SessionStart", source="resume")
    world.see(session.user("never edit dist/"), "SessionEnd")
    session.user("and zanzibar again, with no hooks")
    world.learn(automatic=True)
    assert "pnpm" in model.sent
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)
    world.learn(session)
    assert model.sent.count(PRIVATE) == 1
    assert model.sent.count("never edit dist/") == 1


def test_a_rewritten_transcript_still_leaves_out_what_was_not_seen(world, model, kept):
    session = kept(at=time.time() - 600).corrected(PRIVATE)
    world.see(session, "SessionStart", source="resume")
    session.at = time.time()
    world.see(session.user("never edit dist/"), "Stop")
    world.learn(automatic=True)
    session.path.write_bytes(b'{"type":"summary"}\n' * 200 + session.path.read_bytes())
    world.see(session.user("never edit build/"), "SessionEnd")
    world.learn(automatic=True)
    assert "never edit build/" in model.sent
    assert_kept_out(world, model)


def test_a_killed_session_that_went_idle_is_not_followed_out_of_sight(world, model, kept, travel):
    world.see(session := kept().corrected(), "Stop")
    travel(minutes=90)
    world.learn(automatic=True)
    session.user(PRIVATE)
    world.learn(automatic=True)
    assert_kept_out(world, model)


def test_disabling_needs_no_room_on_the_disk(world, model, kept):
    session = kept()
    world.see(session, "SessionStart", source="startup")
    subprocess.run(
        [BIN / "culi-hook"],
        input=json.dumps(session.payload("SessionStart", source="resume")).encode(),
        env=os.environ | DISABLED,
        preexec_fn=limited("RLIMIT_FSIZE", 0),
        check=True,
    )
    session.corrected(PRIVATE)
    world.learn(automatic=True)
    assert not world.jobs("spool")
    assert_kept_out(world, model)


def test_a_job_whose_note_is_lost_reads_nothing(world, model, kept):
    world.see(kept().corrected(PRIVATE), "SessionEnd")
    shutil.rmtree(world.home / "seen")
    world.learn(automatic=True)
    assert_kept_out(world, model)


def test_a_job_from_the_sweep_of_an_earlier_release_reads_nothing(world, model, kept):
    world.learn()
    job = {"transcript_path": str(kept().corrected(PRIVATE).path), "live": True, "swept": True}
    (world.home / "inbox" / "1.json").write_text(json.dumps(job))
    world.learn(automatic=True)
    assert_kept_out(world, model)


@pytest.mark.parametrize("automatic", [True, False])
def test_exclusions_outlive_the_database(world, model, kept, automatic):
    model.will(answer(lesson("Deploy only to the zanzibar cluster.", PRIVATE), repeat=-1))
    forgotten = kept().corrected(PRIVATE).agent("To zanzibar it is.").user("now add tests")
    world.learn(forgotten)
    world.culi("forget", world.cards()[0]["id"])
    dictated = kept().user(f"remember: {PRIVATE}, always")
    world.prompt(f"remember: {PRIVATE}, always", dictated.id)
    world.culi("forget", world.cards()[0]["id"])
    disabled = kept().corrected(PRIVATE)
    world.see(disabled, "SessionStart", env=DISABLED)
    world.culi("ignore", world.repo("client", ACME))
    in_a_clone = kept(cwd=world.repo("clone", ACME)).corrected(PRIVATE)
    (world.home / "learn.db").rename(world.root / "damaged.db")
    model.requests.clear()
    for session in (forgotten, dictated, disabled, in_a_clone):
        world.see(session.user("never edit dist/"), "SessionEnd")
    world.learn(automatic=automatic, from_start=not automatic)
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)
    assert world.cards() == []


def test_the_database_makes_good_the_loss_of_the_lists(world, model, kept):
    world.see(disabled := kept().corrected(PRIVATE), "SessionStart", env=DISABLED)
    world.culi("ignore", client := world.repo("client", ACME))
    for name in ("ignored.txt", "ignored-repositories.json", "excluded.jsonl"):
        (world.home / name).unlink()
    world.learn()
    (world.home / "learn.db").unlink()
    world.learn(disabled, kept(cwd=world.repo("clone", ACME)).corrected(PRIVATE))
    assert_kept_out(world, model)
    assert world.json("status")["ignored"] == [str(client)]


@pytest.mark.parametrize("made", ["before", "after"])
def test_a_removed_worktree_of_an_ignored_repository_stays_ignored(world, model, kept, made):
    worktree = world.root / "elsewhere"
    if made == "after":
        world.culi("ignore", world.root / "clients")
    git(world.repo("clients/acme"), "worktree", "add", "-q", worktree)
    world.culi("ignore", world.root / "clients")
    world.see(session := kept(cwd=worktree).corrected(PRIVATE), "Stop")
    git(world.root / "clients/acme", "worktree", "remove", worktree)
    world.see(session.user("one more zanzibar line"), "SessionEnd")
    world.learn(automatic=True)
    world.learn(from_start=True)
    assert_kept_out(world, model)
    assert world.json("scan")["sessions"] == 0


def test_what_was_typed_while_a_project_was_ignored_is_not_read_later(world, model, kept):
    world.culi("ignore", ".")
    world.see(session := kept().corrected(PRIVATE), "Stop")
    world.culi("ignore", ".", "--undo")
    world.see(session, "UserPromptSubmit", prompt="never edit dist/")
    world.see(session.user("never edit dist/"), "SessionEnd")
    world.learn(automatic=True)
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


@pytest.mark.parametrize(
    "written",
    ["{}\n", "\ufeff# clients\r\n\r\n  {}/  \r\n", '"{}"', "~/../client"],
    ids=["plain", "from notepad", "quoted", "tilde"],
)
def test_a_folder_can_be_added_to_the_list_by_hand(world, model, written):
    client = world.repo("client")
    world.learn(world.session(cwd=client).corrected(PRIVATE), backend="offline")
    (world.home / "ignored.txt").write_text(written.format(client), newline="")
    world.learn()
    assert_kept_out(world, model)


@pytest.mark.parametrize("line", [b"clients/acme", b"/work/*", "/work".encode("utf-16")])
def test_nothing_is_read_while_the_list_cannot_be(world, model, line):
    world.see(world.session().corrected(), "SessionEnd")
    (world.home / "ignored.txt").write_bytes(line)
    done = world.culi("learn")
    assert "ignored.txt has the line" in done.stderr
    assert not model.requests
    assert world.jobs()


def test_ignoring_keeps_the_comments_in_the_list(world):
    world.learn(backend="offline")
    (world.home / "ignored.txt").write_text("# mine\n\n~/a\n\n~/b\n")
    world.culi("ignore", ".")
    world.culi("ignore", "--undo", "~/a")
    assert (world.home / "ignored.txt").read_text() == f"# mine\n\n\n~/b\n{world.project}\n"


class TestTwoContainersWithOneHome:
    """Each has its own repository at the same path, and the worker runs in the second."""

    def switch(self, world):
        (world.root / "app").rename(world.root / "out-of-reach")
        commit(world.repo("app", GLOBEX), {"CLAUDE.md": "- We use pnpm for zanzibar here"})

    def test_a_card_is_filed_where_the_hook_saw_it(self, world, model, kept):
        model.will(answer(lesson()))
        world.see(kept(cwd=world.repo("app", ACME)).corrected(), "SessionEnd")
        self.switch(world)
        world.learn(automatic=True)
        assert [card["project"] for card in world.cards()] == ["acme/app"]
        assert PNPM not in world.start(cwd=world.root / "app").context
        assert "zanzibar" not in model.sent

    def test_only_the_ignored_repository_is_kept_out(self, world, model, kept):
        world.see(kept(cwd=world.repo("app", ACME)).corrected(PRIVATE), "SessionEnd")
        world.culi("ignore", world.repo("on-the-host", ACME))
        self.switch(world)
        world.learn(automatic=True)
        world.see(kept(cwd=world.root / "app").corrected("never edit dist/"), "SessionEnd")
        world.learn(automatic=True)
        assert "never edit dist/" in model.sent
        assert PRIVATE not in model.sent

    @pytest.mark.parametrize(("days", "is_learned"), [(3, True), (8, False)])
    def test_a_job_waits_for_its_transcript(self, world, model, kept, travel, days, is_learned):
        world.see(session := kept().corrected(), "SessionEnd")
        session.path.rename(hidden := world.root / "hidden")
        travel(days=days)
        assert world.learn(automatic=True).failed == 0
        hidden.rename(session.path)
        world.learn(automatic=True)
        assert ("pnpm" in model.sent) == is_learned
        assert not world.jobs()


@pytest.mark.parametrize("how", ["fork hook", "end hook", "asked"])
def test_a_fork_of_a_disabled_session_gives_only_its_own_words(world, model, kept, how):
    parent = kept(at=time.time() - 600).corrected(PRIVATE)
    parent.failed("zanzibar up", "zanzibar: command not found").ran("npx zanzibar up")
    parent.user("ok").agent("All is on zanzibar.")
    world.see(parent, "SessionStart", env=DISABLED)
    fork = kept()
    if how == "fork hook":
        world.see(fork, "SessionStart", source="fork")
        parent.path.unlink()
    fork_of(parent, fork).user("never edit dist/")
    if how == "asked":
        world.learn(fork)
    else:
        world.see(fork, "SessionEnd")
        world.learn(automatic=True)
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


def test_a_codex_fork_of_a_disabled_session_gives_only_its_own_words(world, model):
    parent = CodexSession(world.root / "a.jsonl", world.project).corrected(PRIVATE)
    world.see(parent, "SessionStart", env=DISABLED)
    fork = CodexSession(world.root / "b.jsonl", world.project, forked_from_id=parent.id)
    world.learn(fork.corrected(PRIVATE).user("never edit dist/"))
    parent.path.unlink()
    world.learn(fork, from_start=True)
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


@pytest.mark.parametrize("ignored", ["before", "after"])
def test_words_typed_inside_an_ignored_project_are_left_out(world, model, ignored):
    client = world.repo("client")
    session = world.session().corrected()
    session.common["cwd"] = str(client)
    session.user(PRIVATE).failed("zanzibar up", "boom").agent("It is on zanzibar.")
    session.common["cwd"] = str(world.project)
    session.user("never edit dist/")
    if ignored == "after":
        world.learn(session, backend="offline")
    world.culi("ignore", client)
    world.learn(session)
    assert "pnpm" in model.sent
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


def test_a_command_that_reaches_into_an_ignored_project_is_left_out(world, model):
    world.culi("ignore", client := world.repo("client"))
    session = world.session().corrected()
    for folder, name in ((f"{client}-docs", "heron"), (client, "zanzibar")):
        session.failed(f"{name} {folder}/a", f"{name}: command not found")
        session.ran(f"npx {name} {folder}/a")
    world.learn(session)
    assert "npx heron" in model.sent
    assert_kept_out(world, model)


def test_nothing_is_remembered_after_moving_into_an_ignored_project(world):
    world.culi("ignore", client := world.repo("client"))
    started = {"CLAUDE_PROJECT_DIR": str(world.project)}
    assert "ignored" in world.prompt(f"remember: {PRIVATE}", cwd=client, env=started).notice
    assert b"zanzibar" not in world.stored_bytes()


@pytest.mark.parametrize("first_try", [{"status": 500}, {"text": "Sure."}], ids=str)
@pytest.mark.parametrize("command", ["pause", "ignore", "disable"])
def test_no_second_try_goes_out_once_the_person_has_said_stop(world, model, first_try, command):
    session = world.session().corrected(PRIVATE)
    stop = {
        "pause": lambda: world.culi("pause"),
        "ignore": lambda: world.culi("ignore", "."),
        "disable": lambda: world.hook(session.payload("SessionStart"), env=DISABLED),
    }
    model.will(first_try)
    with model.meanwhile(stop[command]):
        summary = world.learn(session)
    assert len(model.requests) == 1
    assert summary.failed == 0


def test_the_rest_of_a_call_is_sent_without_what_was_excluded_meanwhile(world, model):
    private, other = world.session().corrected(PRIVATE), world.session().corrected()
    model.will({"text": "Sure."})
    with model.meanwhile(lambda: world.hook(private.payload("SessionStart"), env=DISABLED)):
        world.learn(private, other)
    assert "pnpm" in str(model.data())
    assert "zanzibar" not in str(model.data())


class TestAChosenBackend:
    @pytest.mark.parametrize("automatic", [True, False])
    def test_no_other_worker_pays_for_its_jobs(self, world, model, automatic):
        with world.locked():
            done = world.culi("learn", world.session().corrected().path, "--backend", "offline")
        assert "culi learn --backend offline" in done.stdout
        assert "--backend offline" in world.learn(automatic=automatic).notes[0]
        assert not model.requests
        assert world.learn(backend="offline").created == 1
        assert not world.jobs()

    def test_the_person_can_choose_again(self, world, model):
        with world.locked():
            world.learn(world.session().corrected(), backend="offline")
        assert world.learn(backend="anthropic").mined == 1

    def test_what_offline_was_asked_to_read_is_not_sent_unasked(self, world, model):
        world.learn(world.session().corrected(PRIVATE), backend="offline")
        world.see(world.session().corrected(), "SessionEnd")
        world.learn(automatic=True)
        assert "pnpm" in model.sent
        assert "zanzibar" not in model.sent


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_killed_session_that_is_resumed_elsewhere_is_not_followed(world, model, kept, comes_back):
    world.see(session := kept().corrected(), "Stop")
    session.agent("Back, a day later.").user(PRIVATE)
    os.utime(session.path, (time.time() + 86_400,) * 2)
    if comes_back:
        world.see(session, "SessionStart", source="resume")
    world.learn(automatic=True)
    assert "pnpm" in model.sent
    assert_kept_out(world, model)


def test_compaction_after_an_idle_hour_loses_nothing(world, model, kept, travel):
    world.see(session := kept().user("add a footer"), "UserPromptSubmit", prompt="add a footer")
    travel(minutes=90)
    world.learn(automatic=True)
    world.see(session.queued("no, we use pnpm here"), "SessionStart", source="compact")
    world.see(session, "SessionEnd")
    world.learn(automatic=True)
    assert "pnpm" in model.sent


def test_waiting_windows_lose_what_they_took_from_a_folder_that_is_ignored_later(world, model):
    client = world.repo("client")
    session = world.session().corrected()
    session.failed(f"zanzibar {client}/a", "zanzibar: command not found")
    session.ran(f"npx zanzibar {client}/a").user("carry on with the header")
    session.tool("Read", {"file_path": f"{client}/plan.md"}).agent("They will buy zanzibar.")
    world.learn(session.user("keep answers short"), backend="offline")
    world.culi("ignore", client)
    world.learn()
    assert "keep answers short" in model.sent
    assert "npm install dayjs" in model.sent
    assert_kept_out(world, model)


def test_resuming_sends_no_history_that_only_offline_was_asked_to_read(world, model, kept):
    session = kept(at=time.time() - 9000).corrected(PRIVATE)
    world.learn(from_start=True, backend="offline")
    world.see(session, "SessionStart", source="resume")
    session.at = time.time()
    world.see(session.user("never edit dist/"), "SessionEnd")
    world.learn(automatic=True)
    assert "never edit dist/" in model.sent
    assert "zanzibar" not in model.sent


def test_unseen_history_stays_out_when_the_host_writes_it_again(world, model, kept):
    session = kept().corrected(PRIVATE)
    history = list(session.records)
    world.see(session, "SessionStart", source="resume")
    world.learn(automatic=True)
    for record in history:
        session.write(record | {"uuid": session.new_id()})
    world.see(session.user("never edit dist/"), "SessionEnd")
    world.learn(automatic=True)
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


def test_a_visit_to_an_ignored_project_stays_out_once_it_is_no_longer_ignored(world, model, kept):
    world.culi("ignore", client := world.repo("client"))
    session = kept().corrected().user(PRIVATE, cwd=str(client)).user("never edit dist/")
    world.see(session, "Stop")
    world.learn(automatic=True)
    world.culi("ignore", "--undo", client)
    world.culi("ignore", world.repo("unrelated"))  # which has every cursor read again
    world.see(session, "SessionEnd")
    world.learn(automatic=True)
    assert_kept_out(world, model)


def test_a_forgotten_dictation_does_not_return_through_a_fork(world, model, kept):
    parent = kept().user(f"remember: {PRIVATE}")
    world.prompt(f"remember: {PRIVATE}", parent.id)
    world.culi("forget", world.cards()[0]["id"])
    world.learn(fork_of(parent, kept()).user("never edit dist/"))
    assert "never edit dist/" in model.sent
    assert_kept_out(world, model)


def test_a_disabled_fork_takes_nothing_from_its_enabled_parent(world, model, kept):
    world.see(parent := kept().user("add a footer"), "SessionStart", source="resume")
    world.see(parent.corrected(), "SessionEnd")
    fork = fork_of(parent, kept()).user(PRIVATE)
    world.see(fork, "SessionStart", source="fork", env=DISABLED)
    world.learn(automatic=True)
    assert "pnpm" in model.sent
    assert_kept_out(world, model)


def test_a_manual_run_that_takes_a_hooks_job_reads_its_subagents_too(world, model, kept):
    session = kept().user("add a footer")
    subagent = world.session(folder=session.path.with_suffix("") / "subagents", isSidechain=True)
    subagent.failed("heron", "heron: command not found").ran("npx heron")
    world.see(session, "SessionEnd")
    world.learn()
    assert "npx heron" in model.sent
