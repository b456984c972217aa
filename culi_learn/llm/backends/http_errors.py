"""What an HTTP API's refusal means for the run."""

import re
import time
from collections.abc import Mapping

from culi_learn.llm.backend import Failure, Fault

_NO_CREDIT = r"(?i)credit|billing|insufficient_quota|usage limit"


def status_failure(
    status: int, message: str, headers: Mapping[str, str], key_variable: str
) -> Failure:
    cause = f"The API answered {status}: {message}"
    if status == 402 or (status in (400, 429) and re.search(_NO_CREDIT, message)):
        fix = "Add credit to the account or raise its limit, then run `culi learn`."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
    if status in (401, 403):
        fix = f"Set {key_variable} to a valid key, then run `culi learn`."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
    if status == 404:
        fix = "The model may be retired: set `cheap_model` and `strong_model` in the config."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
    if status == 429:
        wait = headers.get("retry-after", "")
        reset_at = time.time() + float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
        fix = "This is a rate limit; learning resumes after it ends."
        return Failure(Fault.LIMIT, cause, fix, unbilled=True, reset_at=reset_at)
    if 400 <= status < 500 and status not in (408, 409):
        return Failure(Fault.INPUT, cause, unbilled=True)
    fix = "The provider has a problem; learning resumes later."
    return Failure(Fault.TRANSPORT, cause, fix, unbilled=status in (503, 529))


def network_failure(error: BaseException, endpoint: str) -> Failure:
    reason = error.__cause__ or error
    never_connected = type(reason).__name__ in ("ConnectError", "ConnectTimeout")
    cause = f"The connection to {endpoint} failed: {reason}"
    return Failure(Fault.TRANSPORT, cause, "Check the network and the address.", never_connected)
