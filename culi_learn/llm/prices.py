"""List prices: the config's `[prices."model"]`, then the `genai-prices` table, then our own."""

import re
from collections.abc import Mapping
from dataclasses import replace

from culi_learn.llm import price_table
from culi_learn.llm.backend import Request, Usage
from culi_learn.llm.models import full_name, is_bedrock_name, is_hosted, plain_name, same_model
from culi_learn.system.config import Price

__all__ = [
    "TOP_RATE",
    "configured_price",
    "cost_usd",
    "full_name",
    "known_price",
    "most_usd",
    "price_of",
    "same_model",
]

# Above the makers' dearest general models. Their `pro` and `cyber` editions are in the table.
TOP_RATE = Price(12, 60)
NOT_IN_THE_TABLE = {
    "claude-sonnet-5-6": Price(2, 10, cached=0.20),
    "claude-opus-5-6": Price(4, 20, cached=0.40),
}
_CACHE_WRITE_FACTOR = 1.25  # Anthropic's and OpenAI's
_REGIONAL_FACTOR = 1.1  # Bedrock's, outside its global profile


def price_of(
    model: str, overrides: Mapping[str, Price], day: str, *, free: bool = False, endpoint: str = ""
) -> Price:
    """An unknown model is charged at the top rate, so that it cannot slip under the cap."""
    price = known_price(model, overrides, day, free=free, endpoint=endpoint)
    if price:
        return price
    rates = [TOP_RATE, *overrides.values()]
    return Price(max(rate.input for rate in rates), max(rate.output for rate in rates))


def known_price(
    model: str, overrides: Mapping[str, Price], day: str, *, free: bool = False, endpoint: str = ""
) -> Price | None:
    """`free` is for a local server with no key. Even that may pass a call on to a paid API."""
    price = configured_price(model, overrides)
    if price:
        return price
    if free and not is_hosted(model):
        return Price(0, 0)
    return price_table.look_up(model, day, endpoint) or _own_price(model)


def _own_price(model: str) -> Price | None:
    price = NOT_IN_THE_TABLE.get(plain_name(model))
    if price and is_bedrock_name(model) and "global." not in model:
        return Price(price.input * _REGIONAL_FACTOR, price.output * _REGIONAL_FACTOR)
    return price


def configured_price(model: str, overrides: Mapping[str, Price]) -> Price | None:
    name = model.lower()
    undated = re.sub(r"(-\d{4}-?\d\d-?\d\d|:latest)$", "", name)
    for spelling in (name, undated, undated.rpartition("/")[2], plain_name(name)):
        if spelling in overrides:
            return overrides[spelling]
    return None


def cost_usd(usage: Usage, price: Price) -> float:
    cached = price.cached
    if cached is None:
        cached = price.input
    cache_write = price.cache_write
    if cache_write is None:
        cache_write = price.input * _CACHE_WRITE_FACTOR
    return (
        usage.input_tokens * price.input
        + usage.cached_tokens * cached
        + usage.cache_write_tokens * cache_write
        + usage.output_tokens * price.output
    ) / 1e6


def most_usd(request: Request, price: Price) -> float:
    """The most that one request can cost. A provider may write all of it to a cache unasked."""
    plain = request.most_usage
    written = replace(plain, input_tokens=0, cache_write_tokens=plain.input_tokens)
    return max(cost_usd(plain, price), cost_usd(written, price))
