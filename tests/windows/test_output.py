import codecs
import json
import subprocess
import sys

import pytest

from tests.windows.scratch import CULI, PATIENCE_SECS, Scratch, only_windows

pytestmark = only_windows

TEXT = "Écris les commits en 日本語 → toujours"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    return Scratch(tmp_path, monkeypatch)


def test_piped_output_is_utf8_with_plain_line_ends(scratch):
    assert TEXT in scratch.culi("remember", TEXT)
    listed = scratch.culi("cards")
    assert TEXT in listed
    assert "\r" not in listed


@pytest.mark.parametrize("command", ["doctor", "scan", "status", "--help"])
def test_a_piped_command_ends_without_a_traceback(scratch, command):
    done = scratch.python(CULI, command)
    assert done.stdout.decode() or done.stderr.decode()
    assert b"Traceback" not in done.stderr


def test_an_error_is_utf8(scratch):
    assert "日本" in scratch.python(CULI, "scan", "日本").stderr.decode()


def test_an_argument_is_not_expanded(scratch):
    text = "Never write to %USERPROFILE% or $HOME in scripts"
    scratch.culi("remember", text)
    (card,) = json.loads(scratch.culi("cards", "--json"))
    assert card["text"] == text


def test_a_payload_from_powershell_is_read(scratch):
    payload = scratch.payload("UserPromptSubmit", prompt=f"remember: {TEXT}")
    scratch.hook(codecs.BOM_UTF8 + payload + b"\r\n")
    assert TEXT in scratch.hook(scratch.payload("SessionStart", session_id="s2"))


def test_the_hooks_descriptors_change_no_byte(scratch):
    echo = "import os; from culi_learn.system import pipes; os.write(1, pipes.read_some(0, 60))"
    data = b"a\r\nb\n\x1a\xff"
    assert scratch.python(echo, given=data).stdout == data


def test_the_null_device_is_no_terminal():
    program = "from culi_learn.cli.output import interactive; print(interactive())"
    null = subprocess.DEVNULL
    printed = subprocess.check_output([sys.executable, "-c", program], stdin=null, stderr=null)
    assert printed.strip() == b"False"


def test_the_mcp_server_speaks_utf8(scratch):
    pytest.importorskip("mcp.server", reason="the MCP SDK is an extra")
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "propose_card", "arguments": {"text": TEXT}}
    command = [sys.executable, "-c", CULI, "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
            server.stdin.write(line.encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                assert "result" in json.loads(server.stdout.readline())
        server.communicate(timeout=PATIENCE_SECS)
    assert TEXT in scratch.culi("cards", "--status", "candidate")
