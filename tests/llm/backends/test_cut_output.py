"""What other programs print is redacted before it is cut."""

import os
import sys

import pytest

from culi_learn.llm import runner
from culi_learn.llm.backends.wire import label
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import workspace
from culi_learn.system.home import Home

KEY = "-----BEGIN PRIVATE KEY-----\n" + "walrus lantern\n" * 40 + "-----END PRIVATE KEY-----\n"


@pytest.mark.parametrize("chars_after_the_key", [1700, 2700])  # either cut falls inside it
def test_overlong_output_keeps_no_part_of_a_secret_that_was_cut(monkeypatch, chars_after_the_key):
    monkeypatch.setattr(runner, "KEPT_BYTES", 2000)
    monkeypatch.setattr(runner, "_MARGIN", 1000)
    output = "line\n" * 1000 + KEY + "line\n" * (chars_after_the_key // 5) + "end"
    echo = (
        "import sys; given = sys.stdin.buffer.read()\n"
        "sys.stdout.buffer.write(given); sys.stderr.buffer.write(given)"
    )
    with workspace(Home()) as space:
        command = runner.Command([sys.executable, "-c", echo], os.environ, output)
        outcome = runner.run(command, space, Watch(60, 60))
    for text in (outcome.stdout, outcome.stderr):
        assert "walrus" not in text
        assert text.endswith("line\nend")


def test_a_long_label_is_redacted_before_it_is_cut():
    written = "no " * 55 + "https://ann:" + "walrus" * 10 + "@example.com"
    assert "walrus" not in label({"model": written}, "model")


def test_a_models_id_stays_whole_though_it_looks_like_a_key():
    model = "ft:gpt-6-luna:acme::aB3dE9xQ7zK2"
    assert label({"model": model}, "model") == model
