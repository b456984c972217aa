"""Expected failures. Each message names the cause and the fix, and is shown without a traceback."""


class CuliError(Exception):
    """The command could not do its work."""

    exit_status = 1


class UsageError(CuliError):
    """A bad argument, setting or input file."""

    exit_status = 2
