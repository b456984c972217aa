"""What an HTTP API's refusal means for the run.

Our requests differ only in their text, so only a refusal of that text's size or content can be
one job's fault. Every other refusal would meet the next job too, however it is worded.
"""

import re
import time
from collections.abc import Mapping

from culi_learn.llm.backend import Failure, Fault

RETIRED_FIX = "The model may be retired: set `cheap_model` and `strong_model` in the config."
TOO_LONG = r"(?i)context[ _](length|size|window)|prompt is too long"
_FILTERED = r"content_filter|content_policy_violation|invalid_prompt"  # codes, not prose
_SHORT_LIMIT = r"(?i)rate_limit_exceeded|per ?min(ute)?\b|(retry|try again) in \d"
# These only choose the advice.
_NO_CREDIT = r"(?i)credit|billing|insufficient_quota|(usage|spend)[ _]limit"
_BAD_KEY = r"(?i)api key not valid|valid api key"
_NO_SUCH_MODEL = r"(?i)model_not_found|not a valid model|invalid model"

_SET_UP_FIX = "Mend that in the account or in the backend's settings, then run `culi learn`."
_TRY_AGAIN = (408, 409)
_NOT_TAKEN = (501, 503, 529)


def status_failure(
    status: int, message: str, headers: Mapping[str, str], sign_in_fix: str, error_code: str = ""
) -> Failure:
    """`error_code` is Anthropic's name for a refusal that concerns the account."""
    if error_code:
        message = f"{message} ({error_code})"
    cause = f"The API answered {status}: {message}"
    if status == 429 and _is_rate_limit(message, headers):
        fix = "This is a rate limit; learning resumes after it ends."
        return Failure(Fault.LIMIT, cause, fix, unbilled=True, reset_at=_reset_at(headers))
    if status in (401, 402, 404, 410, 429):
        return Failure(Fault.ACCOUNT, cause, _advice(status, message, sign_in_fix), unbilled=True)
    if _blames_the_text(status, message):
        return Failure(Fault.INPUT, cause, unbilled=True)
    if error_code:
        return Failure(Fault.ACCOUNT, cause, _advice(status, message, _SET_UP_FIX), unbilled=True)
    if 300 <= status < 500 and status not in _TRY_AGAIN:
        fix = _advice(status, message, sign_in_fix)
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True, unexplained=True)
    fix = "The provider has a problem; learning resumes later."
    return Failure(Fault.TRANSPORT, cause, fix, unbilled=status in _NOT_TAKEN)


def network_failure(error: BaseException, endpoint: str) -> Failure:
    cause = f"The connection to {endpoint} failed: {error.__cause__ or error}"
    return Failure(Fault.TRANSPORT, cause, "Check the network, the address and any proxy.")


def _is_rate_limit(message: str, headers: Mapping[str, str]) -> bool:
    """A limit that ends by itself says when, though it may advertise a dearer plan as well."""
    if "retry-after" in headers or re.search(_SHORT_LIMIT, message):
        return True
    return not re.search(_NO_CREDIT, message)


def _reset_at(headers: Mapping[str, str]) -> float | None:
    wait = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", wait):
        return time.time() + float(wait)
    return None


def _blames_the_text(status: int, message: str) -> bool:
    if status == 413:
        return not re.search(_SHORT_LIMIT, message)  # Groq's, for a plan's tokens per minute
    return bool(re.search(TOO_LONG, message) or re.search(_FILTERED, message))


def _advice(status: int, message: str, sign_in_fix: str) -> str:
    if status in (401, 403) or re.search(_BAD_KEY, message):
        return sign_in_fix
    if status == 402 or re.search(_NO_CREDIT, message):
        return "Add credit to the account or raise its limit, then run `culi learn`."
    if status in (404, 410) or re.search(_NO_SUCH_MODEL, message):
        return RETIRED_FIX
    return _SET_UP_FIX
