"""What the real clients make of the settings that we write."""

import sys
import sysconfig

import pytest

from culi_learn.hosts import registry
from culi_learn.hosts.installation import Installation
from culi_learn.system.home import Home
from tests.real_clients.agents import every_host
from tests.setup.test_install import settings
from tests.setup.test_kept_settings import install_here
from tests.support.answers import PNPM
from tests.system.powershell import put_pwsh_on_the_path

pytestmark = pytest.mark.hosts


@pytest.fixture
def tools(world, agents, monkeypatch):
    """The package's commands, in an awkward place below the user's folder."""
    link = world.user_home / "Zoë O'Neil"
    link.symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(link / "bin" / "python"))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(link / "bin"))
    world.add(PNPM)
    return link


@every_host
def test_it_runs_a_line_that_starts_at_the_users_folder(world, agents, tools, host):
    world.culi("uninstall")
    install_here(host)
    assert '"command": "~/' in settings(world, host).read_text()
    assert PNPM in agents.run(host, "hello")


@every_host
def test_comments_are_allowed_where_the_client_allows_them(world, agents, host):
    world.add(PNPM)
    file = settings(world, host)
    file.write_text(file.read_text().replace("{", "{ // mine\n", 1))
    allows_comments = registry.get(host).installation_class.allows_comments
    assert (PNPM in agents.run(host, "hello")) == allows_comments


@pytest.mark.parametrize("form", ["args", "shell"])
def test_claude_code_runs_the_entries_for_windows(world, agents, tools, monkeypatch, form):
    world.culi("uninstall")
    monkeypatch.setattr(Installation, "platform", "win32")
    if form == "shell":
        put_pwsh_on_the_path()
        theirs = {"type": "command", "command": "/sam/culi-hook", "args": ["--home", Home().root]}
        settings(world, "claude", {"hooks": {"Stop": [{"hooks": [theirs]}]}})
    install_here("claude")
    assert f'"{form}"' in settings(world).read_text()
    assert PNPM in agents.run("claude", "hello")
    tools.unlink()
    assert "hello again" in agents.run("claude", "hello again")
