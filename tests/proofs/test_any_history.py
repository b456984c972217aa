"""Whatever happens in whatever order, each lesson is learned once, no day passes its cap, and no
excluded word is in a request or in the home."""

import itertools
import json
import shutil
import time

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from culi_learn.cards import steering
from culi_learn.cli.state import editable
from culi_learn.hook import consent, queueing
from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Payload
from culi_learn.privacy.forget import forget
from culi_learn.privacy.ignore import ignore
from culi_learn.system.home import Home
from tests.support.answers import answer, lesson
from tests.support.crashes import run_until

ANIMALS = "heron otter lynx ibis newt wren vole stoat egret marten".split()
any_session = st.integers(0, 2)


def moment_of(fields):
    return registry.hook("claude").moment(Payload(fields, HookLine([])))


def test_any_history(world, model, monkeypatch):
    runs, clock, days_ahead = itertools.count(), time.time, [0]
    monkeypatch.setattr(time, "time", lambda: clock() + days_ahead[0] * 86_400)
    monkeypatch.setattr(queueing, "start_worker", lambda home: None)  # each rule runs its own
    hosts_folder = world.user_home / ".claude" / "projects"
    lessons = [lesson(f"Feed the {name}.", f"always feed the {name}") for name in ANIMALS]

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            shutil.rmtree(world.home, ignore_errors=True)
            shutil.rmtree(hosts_folder, ignore_errors=True)
            folder = world.root / f"run-{next(runs)}"
            self.sessions = [
                world.session(folder=hosts_folder, cwd=folder / str(n % 2)).user("hello")
                for n in range(3)
            ]
            self.taught = {}  # each animal's session
            self.unfinished = {}
            self.closed_off = set()  # the sessions that are ignored or disabled
            self.excluded = {}  # each word, and how many requests had been made by then
            self.is_erasing_owed = False
            self.booked_before_loss = {}
            model.requests.clear()
            self.outage(False)
            self.cap(100)

        @rule(at=any_session, torn=st.booleans())
        def append(self, at, torn):
            session = self.sessions[at].raw(self.unfinished.pop(at, b""))
            if len(self.taught) < len(ANIMALS):
                name = ANIMALS[len(self.taught)]
                self.taught[name] = at
                self.exclude_the_unlearned()
                session.agent("Done.").user(f"no, always feed the {name}")
                if torn:
                    data = session.path.read_bytes()
                    session.path.write_bytes(data[:-20])
                    self.unfinished[at] = data[-20:]

        @rule(at=any_session, live=st.booleans(), dies_at=st.none() | st.integers(0, 25))
        def hook(self, at, live, dies_at):
            payload = self.sessions[at].payload("Stop" if live else "SessionEnd")
            queueing.queue_session(Home(), moment_of(payload))
            self.work(dies_at, automatic=True)

        @rule(at=any_session)
        def ignore(self, at):
            folder = self.sessions[at].cwd
            with editable(Home()) as db:
                ignore(Home(), db, folder)
                assert db.free_space.wipe_if_owed()
            self.closed_off |= {n for n in range(3) if self.sessions[n].cwd == folder}
            self.exclude_the_unlearned()

        @rule(at=any_session)
        def disable(self, at):
            consent.disable_session(Home(), moment_of(self.sessions[at].payload("SessionStart")))
            self.closed_off.add(at)
            self.is_erasing_owed = True  # a hook cannot write the database
            self.exclude_the_unlearned()

        @rule()
        def forget(self):
            for name, card in [*self.learned().items()][:1]:
                with editable(Home()) as db:
                    forget(Home(), db, steering.find(db, card))
                    assert db.free_space.wipe_if_owed()
                self.excluded[name] = len(model.requests)

        @rule()
        def lose_the_database(self):
            self.booked_before_loss = {self.today(): self.booked_today()}
            for file in world.home.glob("learn.db*"):
                file.unlink()
            self.is_erasing_owed = True  # the snapshot has its cards until the next run
            self.exclude_the_unlearned()

        @rule()
        def work_under_a_second_home(self):
            session = world.session(folder=hosts_folder, cwd=self.sessions[0].cwd)
            payload = session.corrected("no, always feed the zebra").payload()
            queueing.queue_session(Home(world.root / "second-home"), moment_of(payload))
            self.excluded.setdefault("zebra", 0)

        def learned(self):
            return {card["text"].split()[-1].strip("."): card["id"] for card in world.cards()}

        def exclude_the_unlearned(self):
            """A card that was already made stays, with its quote."""
            for name in self.taught.keys() - self.learned().keys():
                if self.taught[name] in self.closed_off:
                    self.excluded.setdefault(name, len(model.requests))

        @rule(dies_at=st.none() | st.integers(0, 40))
        def from_start(self, dies_at):
            self.work(dies_at, paths=[s.path for s in self.sessions], from_start=True)

        @rule(down=st.booleans())
        def outage(self, down):
            model.script[:] = [({"status": 401} if down else answer(*lessons)) | {"repeat": -1}]

        @rule(calls=st.sampled_from([0, 1, 2, 100]))
        def cap(self, calls):
            self.calls = calls
            monkeypatch.setenv("CULI_DAILY_CALLS", str(calls))

        @rule(days=st.sampled_from([1, 40]))
        def new_day(self, days):
            days_ahead[0] += days

        def work(self, dies_at, **options):
            before, sent = self.booked_today(), len(model.requests)
            if dies_at is None:
                world.learn(*options.pop("paths", ()), **options)
                self.is_erasing_owed = False
            else:
                _, end = run_until(dies_at, **options)
                assert not isinstance(end, Exception)
            assert len(model.requests) - sent <= self.booked_today() - before
            assert self.booked_today() <= max(before, self.calls)

        def today(self):
            return time.strftime("%Y-%m-%d", time.gmtime(time.time()))

        def booked_today(self):
            booked = len(world.rows("SELECT 1 FROM calls WHERE day = ?", self.today()))
            return max(booked, self.booked_before_loss.get(self.today(), 0))

        @invariant()
        def no_excluded_word_is_sent_or_stored(self):
            stored = world.stored_bytes()
            for word, requests_before in self.excluded.items():
                assert f"the {word}" not in json.dumps(model.requests[requests_before:])
                assert self.is_erasing_owed or f"the {word}".encode() not in stored

        @invariant()
        def nothing_is_parked_or_counted_twice(self):
            assert not world.jobs("inbox/failed")
            assert world.rows("SELECT card FROM evidence GROUP BY card HAVING count(*) > 1") == []

        def teardown(self):
            self.outage(False)
            for at, rest in self.unfinished.items():
                self.sessions[at].raw(rest)
            world.learn(*self.sessions, ignore_caps=True)
            self.is_erasing_owed = False
            self.no_excluded_word_is_sent_or_stored()
            allowed = self.taught.keys() - self.excluded.keys()
            expected = sorted((f"Feed the {name}.", "active") for name in allowed)
            assert sorted((card["text"], card["status"]) for card in world.cards()) == expected
            assert not world.jobs()

    quick = settings(
        max_examples=25,
        stateful_step_count=30,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(7)(History), settings=quick)
