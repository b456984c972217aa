"""The record of one call."""

from dataclasses import dataclass, field
from enum import StrEnum

from culi_learn.llm.backend import Fault


class State(StrEnum):
    CLEAN = "clean"
    FINDINGS = "findings"
    BLOCKED = "auth_or_input_blocked"
    PROVIDER_FAILURE = "provider_or_transport_failure"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    INVALID_VERDICT = "invalid_verdict"
    INTERNAL_FAILURE = "internal_failure"


STATE_OF = {
    Fault.ACCOUNT: State.BLOCKED,
    Fault.INPUT: State.BLOCKED,
    Fault.LIMIT: State.PROVIDER_FAILURE,
    Fault.TRANSPORT: State.PROVIDER_FAILURE,
    Fault.TIMEOUT: State.TIMED_OUT,
    Fault.CANCELLED: State.CANCELLED,
    Fault.INVALID: State.INVALID_VERDICT,
    Fault.INTERNAL: State.INTERNAL_FAILURE,
}


@dataclass(frozen=True)
class Receipt:
    """None means unknown. A call with no `state` is in flight, or its process was killed."""

    purpose: str
    backend: str
    account: str
    requested_model: str
    input_hash: str
    attempt: int
    why: str  # why this attempt was made
    started_at: float
    ended_at: float | None = None
    state: State | None = None
    cause: str | None = None
    actual_model: str | None = None
    model_swapped: bool = False
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    executable: str | None = None
    version: str | None = None
    arguments: list[str] = field(default_factory=list)
    effort: str | None = None
    exit_status: int | None = None
    signal: int | None = None
    log: str = ""
