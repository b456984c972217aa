"""The files in pi's profile and in a project."""

import json
from pathlib import Path

import pytest

from culi_learn.hosts import registry
from culi_learn.system.home import Home


@pytest.fixture
def host():
    return registry.get("pi")


@pytest.fixture
def profile(host):
    folder = Path(host.config_folder)
    folder.mkdir(parents=True)
    return folder


def install(host):
    installation = host.installation()
    installation.install(Home(), guards=False)
    installation.save()


def test_uninstalling_leaves_the_profile_as_it_was(host, profile):
    (profile / "extensions").mkdir()
    (profile / "extensions" / "theirs.ts").write_text("// theirs")
    before = sorted(profile.rglob("*"))
    install(host)
    assert (profile / "extensions" / "culi.js").is_file()
    installation = host.installation()
    installation.uninstall()
    installation.save()
    assert sorted(profile.rglob("*")) == before


@pytest.mark.parametrize(
    ("entries", "is_off"),
    [
        (["-extensions/culi.js"], True),
        (["-~/.pi/agent/extensions/culi.js"], True),
        (["!*.js"], True),
        (["!*.js", "+./extensions/culi.js"], False),
        (["-extensions/culi.js", "+extensions/culi.js"], True),
        (["-extensions/other.js", "!*.ts", "extensions/culi.js", "", None], False),
        ("-extensions/culi.js", False),
    ],
)
def test_the_settings_can_switch_our_extension_off(host, profile, entries, is_off):
    install(host)
    (profile / "settings.json").write_text(json.dumps({"extensions": entries}))
    assert (host.installation().switched_off() is not None) == is_off


@pytest.mark.parametrize("data", [b"{", b"[]", b"\xff", b'{"sessionDir": "/a\\u0000"}'])
def test_damaged_settings_stop_nothing(host, profile, data):
    install(host)
    (profile / "settings.json").write_bytes(data)
    assert host.installation().switched_off() is None
    assert host.sessions.locations(str(profile)) == []


@pytest.mark.parametrize(
    ("present", "loaded"),
    [
        ([], "AGENTS.md"),
        (["CLAUDE.md"], "CLAUDE.md"),
        (["CLAUDE.md", "AGENTS.md"], "AGENTS.md"),
        (["AGENTS.md", "AGENTS.override.md"], "AGENTS.override.md"),
    ],
)
def test_cards_go_to_the_one_file_that_it_loads(world, host, present, loaded):
    for name in present:
        (world.project / name).write_text("- Use tabs.\n")
    assert host.files.context_change(world.project, {"cards": "- Lint."}).path.name == loaded
    assert host.files.loaded_files(str(world.project)) == [world.project / loaded]


def test_the_profiles_addition_to_the_system_prompt_is_loaded(host, profile):
    (profile / "APPEND_SYSTEM.md").write_text("- Use tabs.\n")
    assert list(host.files.loaded("")) == [profile / "APPEND_SYSTEM.md"]


def test_a_template_of_ours_takes_no_arguments(host):
    inert = host.files.inert("$1 $ARGUMENTS ${2:-x} ${@:2} $@ $HOME ${HOME}", "command")
    assert inert == r"$\1 $\ARGUMENTS $\{2:-x} ${\@:2} $\@ $HOME ${HOME}"
