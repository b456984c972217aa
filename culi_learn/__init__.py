"""Correct your coding agent once, and it stays corrected."""

__version__ = "0.2.0"
__all__ = ["Options", "Summary", "learn"]

# Every hook imports this package, so not even `typing` is loaded here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.worker import Options, Summary, learn


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from culi_learn import worker

    return getattr(worker, name)
