"""One line of `culi doctor`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    detail: str
    fix: str = ""  # empty if all is well
