import pytest

from tests.share.backup.machines import Machine


@pytest.fixture
def desk(world):
    return Machine(world, "desk")


@pytest.fixture
def laptop(world):
    return Machine(world, "laptop")
