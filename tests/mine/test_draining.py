import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from culi_learn import Options, learn
from culi_learn.queue import inbox
from culi_learn.queue.lock import worker_lock
from culi_learn.run import Progress
from culi_learn.system.home import Home
from tests.support.answers import answer, lesson
from tests.support.systems import with_signals
from tests.support.world import BIN, wait_until

JUNK = {"text": "stopped: turn limit hit", "match": "poison", "repeat": -1}


def test_a_second_worker_exits_quietly_and_keeps_its_job(world, model):
    Home().create()
    with worker_lock(Home()):
        done = world.culi("learn", world.session().corrected().path, "--json")
    assert (done.returncode, json.loads(done.stdout)["locked"]) == (0, True)
    assert len(world.jobs()) == 1
    assert not model.requests


def test_a_dead_workers_lock_is_free(world, model):
    model.will({"delay": 60})
    with subprocess.Popen([BIN / "culi", "learn", world.session().corrected().path]) as worker:
        wait_until(lambda: model.requests)
        assert world.json("learn")["locked"]  # slow, but alive
        worker.kill()
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]) as bystander:
        (world.home / "worker.lock").write_text(str(bystander.pid))
        sessions = [world.session().corrected(f"never touch module{n}") for n in range(10)]
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(lambda session: world.hook(session.payload()), sessions))
        try:
            wait_until(lambda: not world.jobs())
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert [model.sent.count(f"touch module{n}") for n in range(10)] == [1] * 10


def test_a_job_that_arrives_as_the_worker_finishes_is_not_stranded(world, model):
    late = [world.session().corrected("never edit dist/")]

    def arrive(stage, done, total):
        if stage == "Mining" and done == total and late:
            inbox.add(Home(), inbox.Job(str(late.pop().path)))

    summary = learn(Options([world.session().corrected().path]), Progress(arrive))
    assert (summary.jobs, summary.mined, world.jobs()) == (2, 2, [])


def test_a_bad_job_is_parked_and_parks_no_other(world, model):
    model.will(JUNK, answer(lesson(), match="pnpm"))
    bad, good = world.session().corrected("no, the poison one"), world.session().corrected()
    first = world.learn(bad, good)
    assert (first.failed, first.mined, first.created) == (1, 1, 1)
    assert world.json("status")["today"]["calls"] == len(model.requests) == 5
    world.learn()
    assert world.learn().parked == 1
    assert not world.jobs()
    assert len(world.jobs("inbox/failed")) == 1
    assert str(bad.path) in world.culi("status").stdout
    assert world.learn().usage.calls == 0

    model.script.clear()
    assert world.json("retry")["retried"] == 1
    retried = world.learn()
    assert (retried.mined, retried.usage.calls) == (1, 1)  # an empty list is a good answer
    assert not world.jobs()
    assert not world.jobs("inbox/failed")


def test_a_fork_is_not_a_second_witness(world, model):
    model.will(
        answer(lesson(explicit=False)),
        answer(lesson("Never edit dist/.", "never edit dist/"), match="never edit dist/"),
    )
    first, fork = world.session().corrected(), world.session()
    for record in first.records:
        fork.write(record | {"sessionId": fork.id})
    fork.user("never edit dist/")
    world.learn(first)
    model.requests.clear()
    world.learn(fork)
    assert "we use pnpm here" not in model.sent
    assert [(c["status"], len(c["evidence"])) for c in world.cards()] == [
        ("candidate", 1),
        ("active", 1),
    ]


def test_a_fork_that_inherits_only_the_copy_of_a_queued_turn_adds_nothing(world, model):
    for order in (1, -1):
        words = f"always sort the imports {order}"
        first, fork = world.session().agent("Working.").queued(words).user(words), world.session()
        fork.write(first.records[-1] | {"sessionId": fork.id})
        for session in (first, fork)[::order]:
            world.learn(session)
        assert model.sent.count(words) == 1


def test_a_half_written_line_waits(world, model):
    session = world.session().agent("Indented with spaces.")
    whole_lines = session.path.stat().st_size
    session.raw('{"type":"user","message":{"content":"no, use ta')
    assert world.learn(session).clean == 1
    assert world.rows("SELECT offset_bytes FROM transcripts") == [(whole_lines,)]
    session.raw('bs"}}\n')
    world.learn(session)
    world.learn(session)
    assert model.sent.count("no, use tabs") == 1


def test_only_new_words_are_sent_even_after_the_file_is_replaced(world, model):
    session = world.session().corrected()
    world.learn(session)
    session.path.write_bytes(b'{"type":"summary"}\n' + session.path.read_bytes())
    world.learn(session.user("never edit dist/"))
    assert [[w["said"] for w in s] for s in model.data()["sessions"]] == [["never edit dist/"]]


def test_a_missing_transcript_is_a_note(world, model):
    inbox.add(Home(), inbox.Job("/nowhere/gone.jsonl"))
    summary = world.learn()
    assert "is gone" in summary.notes[0]
    assert not summary.failed
    assert not world.jobs()


def test_windows_outlive_a_transcript_that_is_deleted_while_capped(world, model, monkeypatch):
    session = world.session().corrected()
    monkeypatch.setenv("CULI_DAILY_CALLS", "0")
    assert world.learn(session).capped
    session.path.unlink()
    assert world.learn(ignore_caps=True).mined == 1
    assert "we use pnpm here" in model.sent


def test_one_job_is_kept_per_transcript(world):
    session = world.session().corrected()
    for _ in range(3):
        assert "No backend" in world.learn(session).problem
    assert len(world.jobs()) == 1


def test_an_opening_request_alone_rides_along(world, model):
    def ended(session):
        inbox.add(Home(), inbox.Job(str(session.path)))
        return world.learn(automatic=True)

    assert ended(world.session().user("add a footer").agent("Done.")).clean == 1
    assert not model.requests
    assert not world.jobs()
    ended(world.session().corrected())
    assert len(model.requests) == 1
    assert "add a footer" in model.sent


def test_a_long_session_is_split_and_never_cut_off(world, model):
    session = world.session()
    for n in range(150):
        session.agent("Done.").user(f"turn number {n}: " + "make the header a little wider " * 10)
    world.learn(session)
    assert len(model.requests) == 3
    assert [model.sent.count(f"turn number {n}:") for n in range(150)] == [1] * 150


def test_cues_go_first_under_the_cap(world, model, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_CALLS", "1")
    old = world.session(cwd="/old", at=1e9).agent("Done.").user("next add the footer")
    world.learn(old, world.session().corrected())
    assert "pnpm" in model.sent
    assert "footer" not in model.sent


def test_from_start_mines_again_without_counting_twice(world, model):
    model.will(answer(lesson(explicit=False)), answer(lesson("Install with pnpm.", explicit=False)))
    session = world.session().corrected()
    world.learn(session)
    again = world.learn(session, from_start=True)
    assert (again.mined, again.created, again.reinforced) == (1, 0, 0)
    assert [(c["status"], len(c["evidence"])) for c in world.cards()] == [("candidate", 1)]


@with_signals
def test_a_backlog_carries_on_after_ctrl_c(world, model):
    folder = world.user_home / ".claude" / "projects" / "p"
    for n in range(3):
        world.session(cwd=f"/repo{n}", folder=folder).corrected(f"never touch module{n}")
    model.will({}, {"delay": 60, "repeat": 2})
    command = [BIN / "culi", "learn", "--from-start", "--ignore-caps"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stdin=subprocess.DEVNULL,
        text=True,
        # A suite that runs in the background has the signal ignored, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_until(lambda: len(model.requests) == 3)  # two projects at once
        run.send_signal(signal.SIGINT)
        shown = run.communicate(timeout=30)[0]
    assert run.returncode == 130
    assert "repo2" in shown
    assert "Who pays: the Anthropic API account" in shown
    assert subprocess.run(command, stdin=subprocess.DEVNULL).returncode == 0
    assert [model.sent.count(f"touch module{n}") for n in range(3)] == [1, 2, 2]
    assert not world.jobs()
