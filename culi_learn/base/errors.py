"""The public name of the errors."""

from culi_learn.system.errors import CuliError, UsageError

__all__ = ["CuliError", "UsageError"]
