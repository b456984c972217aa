"""What an HTTP API's refusal means for the run."""

import re
import time
from collections.abc import Mapping

from culi_learn.llm.backend import Failure, Fault

RETIRED_FIX = "The model may be retired: set `cheap_model` and `strong_model` in the config."
TOO_LONG = r"(?i)context[ _](length|size|window)|prompt is too long"
_NO_CREDIT = r"(?i)credit|billing|insufficient_quota|usage limit"
# These come as a 400, though no request of the account would work.
_BAD_KEY = (
    r"(?i)api key not valid|valid api key|location is not supported"
    r"|(?:organi[sz]ation|account|workspace).{0,30}(?:disabled|suspended|deactivated|archived)"
)
_NO_SUCH_MODEL = r"(?i)model_not_found|not a valid model|invalid model"


def status_failure(
    status: int, message: str, headers: Mapping[str, str], sign_in_fix: str
) -> Failure:
    cause = f"The API answered {status}: {message}"
    if status == 402 or (status in (400, 429) and re.search(_NO_CREDIT, message)):
        fix = "Add credit to the account or raise its limit, then run `culi learn`."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
    if status in (401, 403) or re.search(_BAD_KEY, message):
        return Failure(Fault.ACCOUNT, cause, sign_in_fix, unbilled=True)
    if status in (404, 410) or re.search(_NO_SUCH_MODEL, message):
        return Failure(Fault.ACCOUNT, cause, RETIRED_FIX, unbilled=True)
    if status == 429:
        wait = headers.get("retry-after", "")
        reset_at = time.time() + float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
        fix = "This is a rate limit; learning resumes after it ends."
        return Failure(Fault.LIMIT, cause, fix, unbilled=True, reset_at=reset_at)
    if (400 <= status < 500 and status not in (408, 409)) or re.search(TOO_LONG, message):
        return Failure(Fault.INPUT, cause, unbilled=True)
    fix = "The provider has a problem; learning resumes later."
    return Failure(Fault.TRANSPORT, cause, fix, unbilled=status in (503, 529))


def network_failure(error: BaseException, endpoint: str) -> Failure:
    reason = error.__cause__ or error
    never_connected = type(reason).__name__ in ("ConnectError", "ConnectTimeout")
    cause = f"The connection to {endpoint} failed: {reason}"
    return Failure(Fault.TRANSPORT, cause, "Check the network and the address.", never_connected)
