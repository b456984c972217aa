"""The seam between the metered model and the ways of reaching one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

import orjson

from culi_learn.llm.watch import Cancelled, Expired, Watch
from culi_learn.system.config import Pin
from culi_learn.system.markers import REQUEST_OPENER

_FRAMING_TOKENS = 1000  # what a provider adds around our text


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # without those read from a cache or written to one
    output_tokens: int = 0  # thinking included
    cached_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cached_tokens + self.cache_write_tokens


@dataclass(frozen=True)
class Request:
    system: str
    schema: dict[str, Any]
    data: dict[str, Any]  # all untrusted text goes here, already redacted
    max_output_tokens: int = 4000

    @property
    def text(self) -> str:
        """The user message: fixed text, then JSON, so that nothing in it can act as markup."""
        return f"{REQUEST_OPENER}\n{orjson.dumps(self.data).decode()}"

    @property
    def inert_text(self) -> str:
        """The same JSON for a client, which would inline the file of `@path` or a `$skill`."""
        return self.text.replace("@", r"\u0040").replace("$", r"\u0024")

    @property
    def system_with_schema(self) -> str:
        """For servers that enforce a schema without showing it to the model, or not at all."""
        schema = orjson.dumps(self.schema).decode()
        return f"{self.system}\n\nAnswer with only JSON of this schema: {schema}"

    @property
    def most_usage(self) -> Usage:
        """The most that one request can use. No tokeniser makes more than a token of a byte."""
        return Usage(self.size_bytes + _FRAMING_TOKENS, self.max_output_tokens)

    @property
    def size_bytes(self) -> int:
        return len(self.system.encode()) + len(self.text.encode()) + len(orjson.dumps(self.schema))


class Fault(Enum):
    """Why a call gave no answer, named by what happens next."""

    ACCOUNT = auto()  # the account or the set-up, such as a key or a parameter: stop the run
    LIMIT = auto()  # rate or usage limit: stop the run
    TRANSPORT = auto()  # network or server error: retry once, then stop the run
    TIMEOUT = auto()  # retry once, then fail the job
    INPUT = auto()  # this request's size or content was refused: fail the job
    INVALID = auto()  # a cut-off, refused, missing or malformed answer: escalate once
    CANCELLED = auto()
    INTERNAL = auto()  # our own bug: fail the job


@dataclass(frozen=True)
class Failure:
    fault: Fault
    cause: str
    fix: str = ""
    unbilled: bool = False  # certainly cost nothing, so the reservation is released
    reset_at: float | None = None  # when the provider says that its limit ends
    unexplained: bool = False  # a refusal that is the request's own only if others' calls work


def stopped_by(reason: Expired | Cancelled) -> Failure:
    if isinstance(reason, Expired):
        return Failure(Fault.TIMEOUT, str(reason))
    return Failure(Fault.CANCELLED, "interrupted")


@dataclass(frozen=True)
class Invocation:
    """How the call was made, for its receipt. It never holds the prompt or a credential."""

    executable: str | None = None
    version: str | None = None
    arguments: list[str] = field(default_factory=list)
    effort: str | None = None
    exit_status: int | None = None
    signal: int | None = None
    log: str = ""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    failure: Failure | None = None
    usage: Usage | None = None  # None when unknown
    cost_usd: float | None = None  # as the backend reports it
    least_usd: float = 0.0  # charged however few the tokens, as by a plan that counts requests
    model: str | None = None  # the one that answered, when known
    invocation: Invocation = field(default_factory=Invocation)


class Backend(Protocol):
    """Creating one is cheap: it imports no SDK and starts no process."""

    name: str
    cheap_model: str
    strong_model: str
    account: str  # the kind of account that pays, in words
    pin: Pin
    free: bool  # a local server with no key: what it runs itself costs nothing, unless priced

    def check(self) -> Failure | None:
        """What is known to stop every call: a missing key, SDK or client, or no login.

        It makes no paid call, but may start the client for a few seconds.
        """

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        """The most that a call can cost, given the most that one request to a model can."""

    def complete(self, request: Request, model: str, watch: Watch) -> Reply:
        """Make one call. Expected failures are returned, not raised."""
