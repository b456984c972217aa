"""What this process does when it is told to end. Windows ends one without telling it."""

import signal


def raise_when_terminated() -> None:
    """A KeyboardInterrupt, as for Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
