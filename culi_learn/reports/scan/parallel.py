"""Tally many sessions on several cores."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from culi_learn.hosts.transcript import stamp_of
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.reports.scan.tally import Skipped, Tally, tally

_MAX_PROCESSES = 4
_SHARE_BYTES = 4_000_000  # large enough that handing it over costs little


@contextmanager
def tallying(keys: list[str], excluded: Exclusions) -> Iterator[Iterator[Tally | Skipped]]:
    """The other processes start at once. Their results come in no particular order."""
    shares = _shares(keys)
    processes = min(os.cpu_count() or 1, _MAX_PROCESSES, len(shares) // 2)
    if processes < 2:
        yield (tally(key, excluded) for key in keys)
        return
    from multiprocessing import Pool

    with Pool(processes, _start_process) as pool:
        results = pool.imap_unordered(partial(_tally_all, excluded=excluded), shares)
        yield chain.from_iterable(results)


def _start_process() -> None:
    from culi_learn.system.interrupts import ignore_ctrl_c

    ignore_ctrl_c()  # the parent ends the pool
    gc.freeze()


def _tally_all(keys: list[str], excluded: Exclusions) -> list[Tally | Skipped]:
    return [tally(key, excluded) for key in keys]


def _shares(keys: list[str]) -> list[list[str]]:
    """The largest sessions first, so that no process is left alone with one at the end."""
    sizes = dict.fromkeys(keys, 0)
    for key in keys:
        stamp = stamp_of(key)
        if stamp is not None:
            sizes[key] = stamp.size
    shares: list[list[str]] = []
    room = 0
    for key in sorted(keys, key=lambda key: sizes[key], reverse=True):
        if room <= 0:
            shares.append([])
            room = _SHARE_BYTES
        shares[-1].append(key)
        room -= sizes[key]
    return shares
