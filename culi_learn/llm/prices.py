"""List prices. `[prices."model"]` in the config overrides or adds to them."""

import re
from collections.abc import Mapping

from culi_learn.base.config import Price
from culi_learn.llm.backend import Usage

LIST_PRICES = {
    "claude-haiku-5-5": Price(0.10, 0.50),  # our prompts stay below its dearer 100,000-token tier
    "claude-sonnet-5-6": Price(2, 10),
    "claude-opus-5-6": Price(4, 20),
    "gpt-6-luna": Price(0.10, 0.50, cached=0.01),
    "gpt-6.1-terra": Price(1, 5, cached=0.05),
    "gpt-6.2-sol": Price(2, 10, cached=0.10),
    "gpt-6.2-astra": Price(8, 40, cached=0.40),
    "gemini-3.5-flash-lite": Price(0.30, 2.50, cached=0.03),
    "gemini-3.8-flash": Price(0.75, 3.75, cached=0.075),
    "gemini-3.1-pro-preview": Price(2, 12, cached=0.20),
}
# From this UTC day on.
ANNOUNCED_PRICES = {"2027-01-01": {"gemini-3.8-flash": Price(1.50, 7.50, cached=0.15)}}
# The clients' short names.
_ALIASES = {
    "haiku": "claude-haiku-5-5",
    "sonnet": "claude-sonnet-5-6",
    "opus": "claude-opus-5-6",
    "flash-lite": "gemini-3.5-flash-lite",
    "flash": "gemini-3.8-flash",
}


def full_name(model: str) -> str:
    return _ALIASES.get(model.lower(), model)


def same_model(one: str, other: str) -> bool:
    """A dated snapshot, a vendor's prefix or a short name is not another model."""
    return _spellings(one)[-1] == _spellings(other)[-1]


def _spellings(model: str) -> tuple[str, ...]:
    name = model.lower()
    undated = re.sub(r"(-\d{4}-?\d\d-?\d\d|:latest)$", "", name)
    return name, undated, full_name(undated.rpartition("/")[2])


def price_of(model: str, overrides: Mapping[str, Price], day: str, *, free: bool = False) -> Price:
    """An unknown model is charged at the top rate, so that it cannot slip under the cap."""
    known = {} if free else dict(LIST_PRICES)
    for start, changes in ANNOUNCED_PRICES.items():
        if day >= start and not free:
            known |= changes
    known |= overrides
    for spelling in _spellings(model):
        if spelling in known:
            return known[spelling]
    if free:
        return Price(0, 0)
    return Price(max(p.input for p in known.values()), max(p.output for p in known.values()))


def cost_usd(usage: Usage, price: Price) -> float:
    cached = price.input if price.cached is None else price.cached
    written = price.input * 1.25 if price.cache_write is None else price.cache_write
    return (
        usage.input_tokens * price.input
        + usage.cache_write_tokens * written
        + usage.cached_tokens * cached
        + usage.output_tokens * price.output
    ) / 1e6
