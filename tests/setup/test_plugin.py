import json
import re
import subprocess

import pytest

from culi_learn import __version__
from culi_learn.hosts.nested_entries import our_entries
from scripts import write_hooks, write_manifests
from tests.support.answers import PNPM
from tests.support.systems import needs
from tests.support.world import BIN

HOOKS = json.loads(write_hooks.PLUGIN_HOOKS.read_text())["hooks"]
RELEASED_LINE = "culi-hook --host claude --plugin 2>/dev/null || true"


def fire(world, event, shell="sh", **fields):
    """Run the plugin's line, and return what it printed."""
    needs(shell)
    payload = json.dumps(world.session().payload(event, **fields))
    line = HOOKS[event][0]["hooks"][0]["command"]
    done = subprocess.run([shell, "-c", line], input=payload, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("source", ["startup", "resume"])
def test_a_missing_program_is_told_to_the_person_alone(world, shell, source):
    reply = json.loads(fire(world, "SessionStart", shell, source=source))
    assert list(reply) == ["systemMessage"]
    assert "`uv tool install --force .` in a clone" in reply["systemMessage"]


def test_a_program_whose_python_is_gone_is_told_too(world):
    (world.bin / "culi-hook").write_text("#!/no/such/python\n")
    (world.bin / "culi-hook").chmod(0o755)
    assert "cannot run culi-hook" in fire(world, "SessionStart", source="startup")


@pytest.mark.parametrize("event", sorted(HOOKS.keys() - {"SessionStart"}))
def test_a_missing_program_is_not_told_at_other_events(world, event):
    assert fire(world, event) == ""


def test_a_missing_program_is_not_told_again_after_a_compaction(world):
    assert fire(world, "SessionStart", source="compact") == ""


def test_with_its_program_a_start_gives_only_the_hooks_reply(world):
    (world.bin / "culi-hook").symlink_to(BIN / "culi-hook")
    world.add(PNPM)
    reply = json.loads(fire(world, "SessionStart", source="startup"))
    assert PNPM in reply["hookSpecificOutput"]["additionalContext"]
    assert "cannot run" not in reply.get("systemMessage", "")


def test_the_plugins_lines_and_the_released_one_are_known_as_ours():
    released = [{"hooks": [{"type": "command", "command": RELEASED_LINE}]}]
    for groups in (released, *HOOKS.values()):
        assert len(our_entries(groups)) == len(groups)


def test_the_manifests_are_current():
    for file, text in write_manifests.manifests().items():
        assert file.read_text() == text, "run scripts/write_manifests.py"


@pytest.mark.parametrize("folder", [".", "hooks"])
def test_a_plugin_has_the_packages_version(folder):
    manifest = write_manifests.CHECKOUT / folder / ".claude-plugin" / "plugin.json"
    assert json.loads(manifest.read_text())["version"] == __version__


def test_the_changelog_opens_with_the_packages_version():
    changelog = (write_manifests.CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^## (\S+)", changelog)[0] == __version__
