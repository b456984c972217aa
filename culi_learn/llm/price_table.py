"""The table that comes with `genai-prices`. It is slow to import, and is never fetched."""

from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from culi_learn.llm.models import is_bedrock_name, plain_name
from culi_learn.system.config import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice


@cache
def look_up(model: str, day: str, endpoint: str = "") -> Price | None:
    entry = _entry(model.lower(), endpoint)
    if entry is None:
        return None
    midnight = datetime.fromisoformat(day).replace(tzinfo=UTC)
    hourly = []  # some providers are cheaper at night
    for hour in range(24):
        price = _price(entry.get_prices(midnight.replace(hour=hour)))
        if price:
            hourly.append(price)
    if not hourly and model.endswith(":free"):  # OpenRouter's, which the table lists with no rates
        return Price(0, 0)
    return max(hourly, key=lambda price: price.output, default=None)


def _entry(name: str, endpoint: str) -> "ModelInfo | None":
    """The seller's entry if the address or the spelling names one, and else the maker's."""
    from genai_prices.data_snapshot import get_snapshot

    searches: list[tuple[str, str | None, str | None]] = []  # name, provider, address
    if endpoint:
        searches.append((name, None, endpoint))
    if is_bedrock_name(name):
        searches.append((name.rpartition("/")[2], "aws", None))
    searches.append((name, None, None))
    searches.append((plain_name(name), None, None))
    if "/" in name:
        searches.append((name, "openrouter", None))
    for spelling, provider, address in searches:
        try:
            return get_snapshot().find_provider_model(spelling, None, provider, address)[1]
        except LookupError:
            continue
    return None


def _price(rates: "ModelPrice") -> Price | None:
    sent = _rate(rates.input_mtok)
    written = _rate(rates.output_mtok)
    if sent is None or written is None:
        return None
    cached = _rate(rates.cache_read_mtok)
    cache_write = _rate(rates.cache_write_mtok) or sent
    return Price(sent, written, cached, cache_write)


def _rate(rate: object) -> float | None:
    from genai_prices.types import TieredPrices

    if rate is None:
        return None
    if isinstance(rate, TieredPrices):
        return float(rate.base)  # our prompts stay below the dearer tiers
    return float(str(rate))
