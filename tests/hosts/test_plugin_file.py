"""The JavaScript file of our own, as people and their tools may have left it."""

import stat
from pathlib import Path

import pytest

from culi_learn.hosts import registry
from culi_learn.hosts.installation import ReadOnly
from culi_learn.hosts.plugin_file import PluginFile
from culi_learn.setup.hook_checks import hook_checks
from culi_learn.store.database import open_database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from tests.hosts.test_contract import install

WITH_A_PLUGIN = [h.name for h in registry.hosts() if issubclass(h.installation_class, PluginFile)]


@pytest.fixture(params=WITH_A_PLUGIN)
def host(request):
    return registry.get(request.param)


@pytest.fixture
def file(host):
    install(host)
    return Path(host.installation_path)


def doctors_checks():
    with open_database(Home()) as db:
        return hook_checks(Home(), db)


def test_anothers_file_of_that_name_is_left(host, file):
    file.write_text("export default {};\n")
    with pytest.raises(UsageError, match="not our file"):
        install(host)
    assert file.read_text() == "export default {};\n"


def test_a_byte_order_mark_and_windows_line_ends_are_no_edit(host, file):
    commands = host.installation().commands
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert host.installation().commands == commands
    assert host.installation().switched_off() is None


def test_a_file_that_was_cut_short_is_reported_and_mended(host, file):
    whole = file.read_bytes()
    file.write_bytes(whole[:-100])
    assert "cut short" in host.installation().switched_off().cause
    install(host)
    assert file.read_bytes() == whole


def test_doctor_names_a_file_from_another_version_and_install_renews_it(
    world, host, file, monkeypatch
):
    earlier = world.root / "earlier.js"
    earlier.write_text("export default {};\n")
    with monkeypatch.context() as patch:
        patch.setattr(host.installation_class, "source", earlier)
        install(host)
    (note,) = [check for check in doctors_checks() if "another version" in check.detail]
    assert f"culi install --host {host.name}" in note.detail
    assert not note.fix
    install(host)
    assert not [check for check in doctors_checks() if "another version" in check.detail]


def test_a_read_only_file_is_left_and_its_text_given(host, file):
    before = file.read_bytes()
    file.chmod(stat.S_IREAD)
    with pytest.raises(ReadOnly) as refusal:
        install(host, guards=True)
    assert '"guards": true' in refusal.value.to_paste
    assert file.read_bytes() == before


@pytest.mark.parametrize("others", [[], ["theirs.js"]])
def test_uninstalling_leaves_only_the_persons_own(host, file, others):
    for name in others:
        file.with_name(name).touch()
    installation = host.installation()
    installation.uninstall()
    installation.save()
    assert [path.name for path in file.parents[1].rglob("*.js")] == others
    assert file.parent.exists() == bool(others)
