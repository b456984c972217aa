import json
import subprocess
import threading

from tests.support.answers import answer
from tests.support.repos import commit
from tests.support.world import BIN, wait_until

HOOKS, CAP = 200, 12


def test_200_hooks_beside_a_worker_a_manual_run_and_gen(world, model, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_CALLS", str(CAP))
    commit(world.repo(), {"Makefile": "test:\n\ttrue\n"})
    released, take = threading.Event(), model.take
    model.take = lambda record, raw: (take(record, raw), released.wait(240))[0]
    model.will(answer(match="what a developer taught", repeat=-1))
    world.hook(world.session().corrected().payload())
    wait_until(lambda: model.requests)  # the worker holds the lock, and its call hangs

    sessions = [
        world.session(cwd=world.root / f"project-{n % 20}").corrected(f"no, use option-{n}-please")
        for n in range(HOOKS)
    ]
    hooks = [subprocess.Popen(BIN / "culi-hook", stdin=subprocess.PIPE) for _ in sessions]
    others = [subprocess.Popen([BIN / "culi", name]) for name in ("learn", "gen")]
    for hook, session in zip(hooks, sessions, strict=True):
        hook.stdin.write(json.dumps(session.payload()).encode())
        hook.stdin.close()
    assert [hook.wait(120) for hook in hooks] == [0] * HOOKS  # while the worker cannot move
    assert len(world.jobs()) == HOOKS + 1
    released.set()

    assert others[0].wait(120) == 0
    assert others[1].wait(120) in (0, 1)
    world.wait_for_workers()
    assert len(model.requests) == CAP
    assert "Traceback" not in world.log()
    assert world.rows("SELECT count(DISTINCT transcript) FROM windows") == [(HOOKS + 1,)]
    world.learn(ignore_caps=True)
    assert not world.jobs()
    assert [model.sent.count(f"option-{n}-please") for n in range(HOOKS)] == [1] * HOOKS
