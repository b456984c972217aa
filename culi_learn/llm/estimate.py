"""The likely price of mining, as opposed to the worst case that the ledger reserves."""

from culi_learn.llm.backend import Usage
from culi_learn.llm.prices import configured_price, cost_usd, price_of
from culi_learn.system.config import Price, Settings

_BYTES_PER_TOKEN = 3.5
_OUTPUT_TOKENS_PER_CALL = 600
# `culi scan` prices this model, and should not wait for the table to load. A test compares them.
USUAL_PRICES = {"claude-haiku-5-5": Price(0.10, 0.50)}


def estimate_usd(
    size_bytes: int, calls: int, model: str, settings: Settings, free: bool = False
) -> float:
    usage = Usage(int(size_bytes / _BYTES_PER_TOKEN), calls * _OUTPUT_TOKENS_PER_CALL)
    price = configured_price(model, settings.prices) or USUAL_PRICES.get(model)
    if price is None:
        from culi_learn.llm import ledger  # slow to import, and a scan seldom needs it

        price = price_of(model, settings.prices, ledger.today(), free=free)
    return cost_usd(usage, price)
