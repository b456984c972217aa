"""Checks on the labelled corpus of real transcripts, which lies outside this repository."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from culi_learn.redaction.redact import redact
from culi_learn.transcripts.events import ToolCall, Turn
from tests.support.reading import events_of, windows_in_pieces, windows_of

pytestmark = pytest.mark.corpus
CORPUS = Path(__file__).parents[2] / ".cache" / "corpus" / "transcripts"


def test_every_claude_transcript_is_mined_once(world, model):
    first = world.json("learn", CORPUS / "claude", "--from-start", "--ignore-caps")
    assert (first["jobs"], first["failed"], first["waiting"]) == (261, 0, 0)
    assert first["usage"]["calls"] == len(model.requests) > 0
    assert world.json("learn", CORPUS / "claude", "--ignore-caps")["usage"]["calls"] == 0


def test_recall_and_bytes(world, model):
    assert world.learn(CORPUS, from_start=True, ignore_caps=True).failed == 0
    log, shared = world.root / "requests.jsonl", Path(os.environ["CULI_TEST_SHARED"])
    log.write_text("".join(json.dumps(request) + "\n" for request in model.requests))
    scorer = [
        sys.executable,
        "-B",
        shared / "tools" / "recall.py",
        CORPUS,
        shared / "corpus" / "labels.jsonl",
    ]
    line = subprocess.run([*scorer, log], capture_output=True, text=True, check=True).stdout
    print(line)
    (rule, rules), (pushback, pushbacks) = (
        map(int, pair) for pair in re.findall(r"(\d+)/(\d+)", line)
    )
    assert rule / rules >= 0.98
    assert pushback / pushbacks >= 0.95
    assert int(re.search(r"(\d+) kB", line)[1]) <= 1275


def test_the_fast_path_and_reading_in_pieces_change_nothing(world):
    chance, copy = random.Random(1), world.root / "copy.jsonl"
    for path in sorted(CORPUS.glob("*/*.jsonl")):
        assert events_of(path) == events_of(path, fast=False), path
        shutil.copyfile(path, copy)
        whole = windows_of(copy)
        assert windows_in_pieces(copy, chance.sample(range(copy.stat().st_size), 5)) == whole, path


@pytest.mark.parametrize(
    ("kind", "field", "most"),
    [(Turn, "text", 10), (ToolCall, "target", 40)],
    ids=["turns", "calls"],
)
def test_redaction_rarely_touches_real_text(kind, field, most):
    texts = [
        getattr(event, field)
        for path in CORPUS.glob("*/*.jsonl")
        for event in events_of(path, kind)
    ]
    changed = [text for text in texts if redact(text) != text]
    print(f"redaction changed {len(changed)} of {len(texts)}")
    assert len(changed) <= most
    assert all(redact(redact(text)) == redact(text) for text in changed)
