"""A deadline for a blocking read. Hooks use this. Windows has no alarm, so there it never comes."""

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`
import sys


def time_out_after(seconds: int, message: str) -> None:
    """Raise TimeoutError in whatever then runs. This replaces any earlier deadline."""

    def time_out(number: int, frame: object) -> None:
        raise TimeoutError(message)

    if sys.platform != "win32":
        _signal.signal(_signal.SIGALRM, time_out)
        _signal.alarm(seconds)


def cancel() -> None:
    if sys.platform != "win32":
        _signal.alarm(0)
