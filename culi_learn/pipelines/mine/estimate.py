"""The likely price of mining, as opposed to the worst case that the ledger reserves."""

from culi_learn.base.config import Settings
from culi_learn.llm import ledger
from culi_learn.llm.backend import Usage
from culi_learn.llm.prices import cost_usd, price_of

_BYTES_PER_TOKEN = 3.5
_OUTPUT_TOKENS_PER_CALL = 600


def estimate_usd(
    size_bytes: int, calls: int, model: str, settings: Settings, free: bool = False
) -> float:
    usage = Usage(int(size_bytes / _BYTES_PER_TOKEN), calls * _OUTPUT_TOKENS_PER_CALL)
    return cost_usd(usage, price_of(model, settings.prices, ledger.today(), free=free))
