import os

import pytest

from culi_learn.system import executables
from culi_learn.system.batch_files import behind_npm_shim
from tests.system.npm_shims import npm_shim


def program_in(folder, name):
    file = folder / f"{name}.exe"
    file.touch(0o755)
    return str(file)


@pytest.mark.parametrize("entry", ["", "."])
def test_the_current_folder_is_not_searched_though_the_path_names_it(world, monkeypatch, entry):
    program_in(world.project, "tool")
    installed = program_in(world.bin, "tool")
    monkeypatch.setenv("PATH", os.pathsep.join((entry, str(world.bin))))
    assert executables.find("tool.exe") == installed


def test_a_folder_or_an_empty_name_is_no_program(world):
    (world.bin / "tool").mkdir()
    assert executables.find("tool") == ""
    assert executables.find("") == ""


def shim_in(folder, content):
    (folder / "client.cmd").write_bytes(content)
    return str(folder / "client.cmd")


def test_npms_file_for_a_compiled_client_leads_to_that(world):
    shim = shim_in(world.bin, npm_shim("node_modules\\@maker\\client\\client.exe"))
    assert behind_npm_shim(shim) == [str(world.bin / "node_modules/@maker/client/client.exe")]


def test_npms_file_for_a_script_prefers_the_interpreter_beside_it(world):
    program_in(world.bin, "engine")
    beside = program_in(world.user_home, "engine")
    shim = shim_in(world.user_home, npm_shim("cli.js", "engine.exe", flags="--no-warnings"))
    assert behind_npm_shim(shim) == [beside, "--no-warnings", str(world.user_home / "cli.js")]


@pytest.mark.parametrize(
    "content",
    [
        npm_shim("client.exe", setting="CLAUDE_CONFIG_DIR=D:\\work"),
        npm_shim("cli.js", interpreter="not-installed"),
        b'@"%~dp0\\client.exe" --profile work %*\r\n',
        b"",
    ],
)
def test_any_other_file_is_not_passed_by(world, content):
    assert behind_npm_shim(shim_in(world.bin, content)) == []
