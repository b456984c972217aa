"""The receipts of the latest model calls."""

from typing import NotRequired, TypedDict, cast

from culi_learn.cards.view import iso
from culi_learn.llm import ledger
from culi_learn.store.database import Database

_LISTED = 100  # a day's calls, at the default cap


class CallView(TypedDict):
    """A stored `Receipt`, whole, with its times as text. These are the keys that code reads."""

    id: int
    purpose: str
    backend: str
    requested_model: str
    attempt: int
    started_at: str
    ended_at: str | None
    state: str | None
    cause: str | None
    actual_model: str | None
    model_swapped: bool
    input_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: NotRequired[int | None]  # older receipts lack it
    output_tokens: int | None
    cost_usd: float | None
    charged_usd: float


def latest_calls(db: Database) -> list[CallView]:
    """Newest first."""
    calls = []
    for receipt in ledger.receipts(db, _LISTED):
        for key in ("started_at", "ended_at"):
            if receipt[key]:
                receipt[key] = iso(receipt[key])
        calls.append(cast(CallView, receipt))
    return calls
