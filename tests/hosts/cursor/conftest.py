import pytest

from culi_learn.hosts import registry
from tests.hosts.cursor.agent import Cursor


@pytest.fixture
def cursor(world):
    return Cursor(registry.get("cursor"), world.project)
