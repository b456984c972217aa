import json
import sys
from unittest.mock import Mock

import pytest

from culi_learn.hook import main, queueing
from culi_learn.hosts import registry
from tests.hosts.opencode.agent import OpenCode
from tests.hosts.opencode.session import Session1, Session2


@pytest.fixture(params=[Session1, Session2], ids=["1", "2"])
def version(request):
    return request.param


@pytest.fixture
def session(world, version):
    return version(world.project)


@pytest.fixture
def fire(world, monkeypatch, capfd):
    """Run the hook in this process. Its worker does not start, so that the test can run its own."""
    monkeypatch.setattr(queueing, "detach", lambda *_: None)
    monkeypatch.setattr(main, "gc", Mock())

    def fire(session, kind, **fields):
        agent = OpenCode(registry.get("opencode"), session.folder, session)
        capfd.readouterr()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["", "--host", "opencode"])
            patch.setattr(main, "read_payload", lambda: agent.payload(kind, **fields))
            main.main()
        assert "Traceback" not in world.log()
        return json.loads(capfd.readouterr().out or "{}")

    return fire
