import pytest

from culi_learn.llm.backends import gemini_route
from culi_learn.llm.choose import NoBackend

COMMENTED = """\ufeff// Sam's settings\r
{"ui": {"theme": "https://x/*y*/"}, /* at
work */ "security": {"auth": {"selectedType": "vertex-ai"}}} // keep"""


def route_with(world, settings):
    file = world.user_home / ".gemini" / "settings.json"
    file.parent.mkdir()
    file.write_bytes(settings.encode())
    return gemini_route.find(world.home / "calls", {}, "")


def test_comments_are_understood(world):
    assert "Vertex AI" in route_with(world, COMMENTED).account


def test_comments_alone_choose_nothing(world):
    assert "login" in route_with(world, "// nothing yet").account


def test_a_fault_is_named_by_its_own_line(world):
    with pytest.raises(NoBackend, match="line 3"):
        route_with(world, "/* one\ntwo */ {\n oops}")
