"""Tally many transcripts on several cores."""

import gc
import os
from collections.abc import Iterator
from functools import partial

from culi_learn.hosts.transcript import stamp_of
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.reports.scan.tally import Tally, tally

_MAX_PROCESSES = 4
_SHARE_BYTES = 4_000_000  # large enough that handing it over costs little


def tallies(paths: list[str], excluded: Exclusions) -> Iterator[Tally]:
    """In no particular order."""
    shares = list(_shares(paths))
    processes = min(os.cpu_count() or 1, _MAX_PROCESSES, len(shares) // 2)
    if processes < 2:
        yield from (tally(path, excluded) for path in paths)
        return
    from multiprocessing import Pool

    with Pool(processes, _start_process) as pool:
        for share in pool.imap_unordered(partial(_tally_all, excluded=excluded), shares):
            yield from share


def _start_process() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    gc.freeze()


def _tally_all(paths: list[str], excluded: Exclusions) -> list[Tally]:
    return [tally(path, excluded) for path in paths]


def _shares(paths: list[str]) -> Iterator[list[str]]:
    """The largest files first, so that no process is left alone with one at the end."""
    sizes = dict.fromkeys(paths, 0)
    for path in paths:
        stamp = stamp_of(path)
        if stamp is not None:
            sizes[path] = stamp.size
    share, size = [], 0
    for path in sorted(paths, key=lambda path: -sizes[path]):
        share.append(path)
        size += sizes[path]
        if size >= _SHARE_BYTES:
            yield share
            share, size = [], 0
    if share:
        yield share
