import pytest

from culi_learn.hosts import registry
from tests.hosts.copilot.agent import Copilot


@pytest.fixture
def host():
    return registry.get("copilot")


@pytest.fixture
def agent(world, host):
    return Copilot(host, world.project)
