import re
import subprocess
import sys

import pytest
from genai_prices.data_snapshot import get_snapshot

from culi_learn.llm.estimate import USUAL_PRICES
from culi_learn.llm.price_table import look_up
from culi_learn.llm.prices import NOT_IN_THE_TABLE, TOP_RATE, price_of
from culi_learn.system.config import Price

DAY = "2026-12-25"


@pytest.mark.parametrize(
    ("model", "rates"),
    [
        ("haiku", (0.10, 0.50)),
        ("gpt-6-astra", (10, 50)),
        ("claude-fable-5-1", (10, 50)),
        ("gpt-4o-mini", (0.15, 0.60)),
        ("us.anthropic.claude-haiku-5-5", (0.11, 0.55)),
        ("global.anthropic.claude-haiku-5-5", (0.10, 0.50)),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", (1.1, 5.5)),
        ("claude-haiku-4-5@20251001", (1, 5)),
        ("anthropic/claude-haiku-4.5", (1, 5)),
        ("openai/gpt-6-luna", (0.10, 0.50)),
        ("global.anthropic.claude-sonnet-5-6", (2, 10)),
        ("us.anthropic.claude-sonnet-5-6", (2.2, 11)),
        ("models/gemini-3.5-flash-lite", (0.30, 2.50)),
    ],
)
def test_a_model_has_its_list_price_in_any_spelling(model, rates):
    price = price_of(model, {}, DAY)
    assert (price.input, price.output) == rates


def test_an_open_model_has_the_price_of_its_seller():
    groq = "https://api.groq.com/openai/v1"
    assert price_of("llama-3.3-70b-versatile", {}, DAY, endpoint=groq).input == 0.59


def test_the_configs_price_wins_in_any_spelling():
    ours = {"claude-haiku-5-5": Price(1, 2)}
    assert price_of("us.anthropic.claude-haiku-5-5", ours, DAY) == Price(1, 2)


def test_the_top_rate_is_above_every_current_general_model():
    makers = [p for p in get_snapshot().providers if p.id in ("anthropic", "openai", "google")]
    names = [model.id for maker in makers for model in maker.models]
    current = r"(gpt-[6-9]|claude-[a-z]+-[5-9]|gemini-[3-9])(?!.*(cyber|image|tts|live))"
    prices = [look_up(name, DAY) for name in names if re.match(current, name)]
    assert len(prices) > 10
    assert max(price.input for price in prices if price) < TOP_RATE.input
    assert max(price.output for price in prices if price) < TOP_RATE.output


@pytest.mark.parametrize("model", NOT_IN_THE_TABLE)
def test_our_own_entries_are_only_what_the_table_lacks(model):
    assert look_up(model, DAY) is None


@pytest.mark.parametrize("model", USUAL_PRICES)
def test_the_estimates_price_is_the_tables(model):
    listed = look_up(model, DAY)
    assert USUAL_PRICES[model] == Price(listed.input, listed.output)


def test_scan_does_not_load_the_table(world):
    session = world.session().corrected()
    command = [sys.executable, "-X", "importtime", "-c"]
    command += ["from culi_learn.cli.main import main; main()", "scan", session.path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "culi_learn.llm.prices" in done.stderr
    assert "genai_prices" not in done.stderr


def test_an_unpriced_model_that_cannot_fit_the_cap_gets_its_fix(world, model):
    world.configure("daily_usd = 0.2")
    summary = world.learn(world.session().corrected(), model="mystery")
    assert '[prices."mystery"]' in summary.notes[0]
