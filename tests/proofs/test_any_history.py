"""Whatever happens in whatever order, each lesson is learned once, and no day passes its cap."""

import itertools
import shutil
import time

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from culi_learn.base.home import Home
from culi_learn.queue import inbox
from tests.support.answers import answer, lesson
from tests.support.crashes import run_until

ANIMALS = "heron otter lynx ibis newt wren vole stoat egret marten".split()
any_session = st.integers(0, 2)


def test_any_history(world, model, monkeypatch):
    runs, clock, days_ahead = itertools.count(), time.time, [0]
    monkeypatch.setattr(time, "time", lambda: clock() + days_ahead[0] * 86_400)
    lessons = [lesson(f"Feed the {name}.", f"always feed the {name}") for name in ANIMALS]

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            shutil.rmtree(world.home, ignore_errors=True)
            folder = world.root / f"run-{next(runs)}"
            self.sessions = [
                world.session(folder=folder, cwd=folder / str(n % 2)).user("hello")
                for n in range(3)
            ]
            self.taught, self.unfinished = [], {}
            model.requests.clear()
            self.outage(False)
            self.cap(100)

        @rule(at=any_session, torn=st.booleans())
        def append(self, at, torn):
            session = self.sessions[at].raw(self.unfinished.pop(at, b""))
            if len(self.taught) < len(ANIMALS):
                self.taught.append(ANIMALS[len(self.taught)])
                session.agent("Done.").user(f"no, always feed the {self.taught[-1]}")
                if torn:
                    data = session.path.read_bytes()
                    session.path.write_bytes(data[:-20])
                    self.unfinished[at] = data[-20:]

        @rule(at=any_session, live=st.booleans(), dies_at=st.none() | st.integers(0, 25))
        def hook(self, at, live, dies_at):
            inbox.add(Home(), inbox.Job(str(self.sessions[at].path), live=live))
            self.work(dies_at, automatic=True)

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
            else:
                _, end = run_until(dies_at, **options)
                assert not isinstance(end, Exception)
            assert len(model.requests) - sent <= self.booked_today() - before
            assert self.booked_today() <= max(before, self.calls)

        def booked_today(self):
            day = time.strftime("%Y-%m-%d", time.gmtime(time.time()))
            return len(world.rows("SELECT 1 FROM calls WHERE day = ?", day))

        @invariant()
        def nothing_is_parked_or_counted_twice(self):
            assert not world.jobs("inbox/failed")
            assert world.rows("SELECT card FROM evidence GROUP BY card HAVING count(*) > 1") == []

        def teardown(self):
            self.outage(False)
            for at, rest in self.unfinished.items():
                self.sessions[at].raw(rest)
            world.learn(*self.sessions, ignore_caps=True)
            expected = sorted((f"Feed the {name}.", "active") for name in self.taught)
            assert sorted((card["text"], card["status"]) for card in world.cards()) == expected
            assert not world.jobs()

    quick = settings(
        max_examples=12,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(7)(History), settings=quick)
