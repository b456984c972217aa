"""Damaged output ends in a named state: never in an exception, and never as "no lessons"."""

import copy
import json
import math
import random
from contextlib import suppress

import pytest

from culi_learn.cli.calls import show_calls
from culi_learn.llm import ledger, runner
from culi_learn.llm.choose import choose
from culi_learn.llm.metered import CallFailed, MeteredModel, Question
from culi_learn.llm.outage import BackendDown
from culi_learn.llm.receipt import State
from culi_learn.mine import prompt
from culi_learn.mine.prompt import Answer
from culi_learn.reports.calls import latest_calls
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from tests.llm.backends.conftest import CLIENTS
from tests.support.answers import answer, lesson

FOUND, EMPTY = json.dumps(answer(lesson())["json"]), json.dumps(answer()["json"])
QUESTION = Question("mine", prompt.request([], [], []), Answer.parse, tier="strong")
NESTED = "<nested>"  # deeper than Python's own JSON functions go, and written by `dumps`
ODD = [
    *(None, True, False, 0, -1, 1.5, 1e308, 10**400, math.nan, math.inf),
    *("", "result", "\ud800", "\x1b[2J", [], [[]], [None], {}, {"type": []}, NESTED),
]
TOKENS = {"input_tokens": 900, "cached_input_tokens": 100, "output_tokens": 90}
RESULT = {"type": "result", "subtype": "success", "is_error": False, "total_cost_usd": 0.001}
RESULT |= {"usage": TOKENS, "modelUsage": {"m": {"inputTokens": 900, "outputTokens": 90}}}
CLAUDE_START = [
    {"type": "system", "subtype": "init", "claude_code_version": "2.1.358"},
    {"type": "stream_event", "event": {"type": "message_start"}},
    {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 2**31}},
    {"type": "assistant", "message": {"model": "claude-sonnet-5-6"}, "error": None},
]
STATS = {"models": {"m": {"tokens": {"prompt": 900, "cached": 100, "candidates": 90}}}}
ERROR = {"type": "Error", "message": "unexpected status 503", "code": 503}
USAGE = {"prompt_tokens": 900, "completion_tokens": 90, "prompt_tokens_details": {}}


def item(text, kind="item.completed"):
    return {"type": kind, "item": {"type": "agent_message", "text": text}}


def completion(text, ending):
    choice = {"message": {"content": text}, "finish_reason": ending}
    return {"model": "m", "choices": [choice], "usage": USAGE}


def copilot_says(text):
    return {"type": "assistant.message", "data": {"model": "m", "content": text}}


def opencode_says(text, ending):
    finish = {"reason": ending, "cost": 0.001, "tokens": {"input": 900, "cache": {"read": 100}}}
    return [{"type": "text", "part": {"text": text}}, {"type": "step_finish", "part": finish}]


def pi_says(text, ending):
    message = {"role": "assistant", "model": "m", "content": [{"type": "text", "text": text}]}
    message |= {"stopReason": ending, "errorMessage": "503 Overloaded"}
    message["usage"] = {"input": 900, "output": 90, "cost": {"total": 0.001}}
    return [{"type": "message_end", "message": message}, {"type": "agent_settled"}]


COPILOT_ASKS = {"type": "model.call_start", "data": {}}
COPILOT_FAILS = {"type": "model.call_failure", "data": {"statusCode": 503, "errorMessage": "x"}}
# A call that found a lesson, and one that failed. Where "no lessons" occurs, it is no answer.
SAMPLES = {
    "claude": (
        [*CLAUDE_START, RESULT | {"structured_output": json.loads(FOUND)}],
        [*CLAUDE_START, RESULT | {"is_error": True, "api_error_status": 429, "result": EMPTY}],
    ),
    "codex": (
        [item(EMPTY, "item.started"), item(FOUND), {"type": "turn.completed", "usage": TOKENS}],
        [item(EMPTY), {"type": "error", "message": "x"}, {"type": "turn.failed", "error": ERROR}],
    ),
    "gemini": ([{"response": FOUND, "stats": STATS}], [{"error": ERROR, "stats": STATS}]),
    "copilot": (
        [COPILOT_ASKS, copilot_says(FOUND), {"type": "result"}],
        [COPILOT_ASKS, COPILOT_FAILS, {"type": "result"}],
    ),
    "opencode": (
        opencode_says(FOUND, "stop"),
        opencode_says(EMPTY, "length"),
        [{"type": "error", "error": {"message": "x", "status": 503}}],
    ),
    "pi": (pi_says(FOUND, "stop"), pi_says(EMPTY, "length"), pi_says(EMPTY, "error")),
    "openai": ([completion(FOUND, "stop")], [completion(EMPTY, "length")], [{"error": ERROR}]),
    "ollama": (
        [{"model": "m", "message": {"content": FOUND}, "done": True, "eval_count": 90}],
        [{"error": "out of memory"}],
    ),
}


def places(value):
    """Every (container, key), bar those of the answer itself, which is not the client's."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        if key != "structured_output":
            yield from places(value[key])


def dumps(events):
    text = "".join(json.dumps(event) + "\n" for event in events)
    return text.replace(json.dumps(NESTED), "[" * 1000 + "]" * 1000)


def damaged(rng, events):
    events = copy.deepcopy(events)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        container, key = rng.choice([*places(events)] or [([None], 0)])
        if rng.random() < 0.15:
            del container[key]
        else:
            container[key] = copy.deepcopy(rng.choice(ODD))
    text = dumps(events)
    cut = rng.randrange(len(text) + 1)
    return rng.choice([text] * 12 + [text[:cut], text[cut:], f"{text[:cut]}\n\0{text[cut:]}"])


@pytest.fixture
def outcome(use, monkeypatch, name):
    """The receipt of a call whose output is replayed: a process for each would take minutes."""
    wire, settings = use(name), config.load(Home())
    with open_database(Home()) as db:
        model = MeteredModel(choose(settings, automatic=False), db, settings, ignore_caps=True)
        assert model.backend.check() is None  # while the program can still say what it is

        def call(stdout, stderr="", status=0):
            def replay(command, space, watch, is_last_word):
                for line in stdout.encode().splitlines():
                    is_last_word(line)
                return runner.Outcome(stdout, stderr, status, None, [])

            monkeypatch.setattr(runner, "run", replay)
            wire.script = [{"body": stdout, "repeat": -1}]
            with suppress(BackendDown, CallFailed):
                model.ask(QUESTION)
            return ledger.receipts(db, 1)[0]

        yield call
        show_calls(latest_calls(db))


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_output_ends_in_a_named_state(outcome, name):
    rng, seen = random.Random(name), set()
    assert outcome(dumps(SAMPLES[name][0]))["state"] == "findings"
    for _ in range(250 if name in CLIENTS else 60):
        output = damaged(rng, rng.choice(SAMPLES[name]))
        streams = ("", output) if name in CLIENTS and rng.random() < 0.2 else (output, "")
        call = outcome(*streams, rng.choice([0, 0, 0, 1, 41, 53, 173, -9, None]))
        assert call["state"] in {*State} - {"clean", "internal_failure"}, (output, call)
        assert 0 <= call["charged_usd"] < math.inf, output
        for key in ("actual_model", "version"):
            assert call[key] is None or call[key].isprintable(), output
        seen.add(call["state"])
    assert {"findings", "invalid_verdict", "provider_or_transport_failure"} <= seen


@pytest.mark.parametrize(
    ("name", "stdout", "stderr"),
    [
        ("gemini", [{"response": EMPTY, "error": "blocked"}], []),
        ("gemini", [], [{"response": EMPTY}]),
        (
            "claude",
            [RESULT | {"subtype": "error_max_turns", "structured_output": answer()["json"]}],
            [],
        ),
        ("codex", [item(EMPTY, "item.started"), {"type": "turn.completed"}], []),
        ("copilot", [COPILOT_ASKS, COPILOT_ASKS, copilot_says(EMPTY)], []),
        ("opencode", opencode_says(EMPTY, "tool-calls"), []),
        ("pi", pi_says(EMPTY, "toolUse"), []),
    ],
)
def test_an_empty_list_outside_a_finished_answer_is_not_clean(outcome, name, stdout, stderr):
    assert outcome(dumps(stdout), dumps(stderr))["state"] == "invalid_verdict"
