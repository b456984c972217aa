"""What a client's complaint means for the run. Clients report many failures only in words."""

import re
from dataclasses import dataclass

from culi_learn.llm.backend import Failure, Fault
from culi_learn.llm.backends.http_errors import RETIRED_FIX, TOO_LONG, status_failure
from culi_learn.system.text import tail

SIGNED_OUT = (
    r"(?i)not (logged|signed) in|\b(log|sign) ?in again|please (log|sign) ?in|run /login"
    r"|(login|session|token) (has )?expired|unauthori[sz]ed|invalid api key|api key not valid"
    r"|authentication[ _](failed|required|error)|refresh token|set an auth method"
    r"|no api key (found )?for"
)
_USED_UP = r"(?i)usage limit|hit your .{0,20}limit|quota|rate limit"
_NO_SUCH_MODEL = r"(?i)model_not_found|model\b.{0,80}(not (found|supported|exist)|retired)"
# A client could not put its request together: its credentials, files or settings are at fault.
_NOT_SET_UP = (
    r"(?i)credentials?\b|invalid_grant|environment variable|\bE(NOENT|ACCES)\b"
    r"|(loading|invalid|error in) .{0,80}(config|settings)|configuration is invalid"
    r"|proxy (scheme|protocol)|UnsupportedProxy"
)
_NEVER_CONNECTED = (
    r"(?i)ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection refused|certificate"
    r"|^Connection failed: error sending request"  # Codex
)
_BAD_FLAG = r"(?i)unknown (option|argument)|unexpected argument|unrecognized (option|argument)"


@dataclass(frozen=True)
class Advice:
    program: str
    sign_in: str  # how to

    def signed_out(self, words: str = "") -> Failure:
        cause = f"`{self.program}` is not signed in"
        if words:
            cause += f": {words}"
        return Failure(Fault.ACCOUNT, cause, self.sign_in, unbilled=True)

    def explain(self, words: str, status: int | None = None) -> Failure | None:
        """`status` is that of the HTTP request which failed, if the client names it."""
        cause = f"`{self.program}` failed: {words}"
        if status == 401 or re.search(SIGNED_OUT, words):
            return self.signed_out(words)
        if re.search(TOO_LONG, words):
            return Failure(Fault.INPUT, cause, unbilled=True)
        if re.search(_USED_UP, words):
            fix = "Learning resumes when the account's limit is reset."
            return Failure(Fault.LIMIT, cause, fix, unbilled=True)
        if re.search(_NO_SUCH_MODEL, words):
            return self.no_such_model(words)
        if status:
            return status_failure(status, words, {}, self.sign_in)
        if re.search(_NOT_SET_UP, words):
            return self.not_set_up(words)
        return None

    def no_such_model(self, words: str) -> Failure:
        cause = f"`{self.program}` failed: {words}"
        return Failure(Fault.ACCOUNT, cause, RETIRED_FIX, unbilled=True)

    def not_set_up(self, words: str) -> Failure:
        cause = f"`{self.program}` could not make its request: {words}"
        fix = f"Check that `{self.program}` works in a terminal, then run `culi install` there."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)

    def unexplained(self, words: str) -> Failure:
        fix = f"Check the network, and that `{self.program}` works in a terminal."
        unbilled = bool(re.search(_NEVER_CONNECTED, words))
        return Failure(Fault.TRANSPORT, f"`{self.program}` failed: {words}", fix, unbilled)

    def no_result(self, log: str, exit_status: int | None) -> Failure:
        """The client ended with neither an answer nor an error in its own format.

        `log` is already redacted.
        """
        words = tail(log, 300)
        if exit_status in (126, 127) or (exit_status and re.search(_BAD_FLAG, log)):
            fix = f"Update or reinstall `{self.program}`, or choose another backend."
            cause = f"`{self.program}` did not start: {words}"
            return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
        known = self.explain(words)
        if known:
            return known
        if exit_status == 0:
            return Failure(Fault.INVALID, f"`{self.program}` exited with no result. {words}")
        return self.unexplained(f"exit status {exit_status}, and no result. {words}")
