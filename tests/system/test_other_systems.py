"""What Windows and macOS bring about, as far as any system can show it."""

import builtins
import codecs
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from culi_learn.system import quick_json
from culi_learn.system.terminal import ask_text
from tests.support.world import BIN


def test_output_is_utf8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    printed = subprocess.check_output([BIN / "culi", "remember", "Write commits in 日本語"])
    assert "日本語" in printed.decode()


@pytest.mark.parametrize("marks", [1, 2])
def test_json_may_start_with_a_byte_order_mark(marks):
    assert quick_json.loads(codecs.BOM_UTF8 * marks + b'{"a": 1}\r\n') == {"a": 1}


@pytest.mark.parametrize(("typed", "result"), [("", "Use pnpm"), ("Use bun", "Use bun")])
def test_with_libedit_the_present_text_is_shown_and_kept(monkeypatch, typed, result):
    libedit = SimpleNamespace(__doc__="using libedit readline", add_history=lambda _: None)
    monkeypatch.setitem(sys.modules, "readline", libedit)
    prompts = []
    monkeypatch.setattr(builtins, "input", lambda prompt: prompts.append(prompt) or typed)
    assert ask_text("Card", "Use pnpm") == result
    assert prompts == ["Card [Use pnpm]: "]


def test_scan_counts_everything_where_processes_are_spawned(world):
    for _ in range(5):
        world.session().corrected().ran("cat big", "x" * 4_100_000)
    program = (
        "import multiprocessing; multiprocessing.set_start_method('spawn')\n"
        "from culi_learn.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "scan", "--json", world.root / "transcripts"]
    assert json.loads(subprocess.check_output(command))["turns"] == 10
