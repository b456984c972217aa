"""Decide which pending windows go in which call, and in what order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from culi_learn.signals.excerpt import CALL_BYTES
from culi_learn.store.windows import Pending

Batch = list[Pending]


def batches(windows: Iterable[Pending], *, automatic: bool, capped: bool) -> list[Batch]:
    """Cues go first when a cap may cut the run short. Otherwise sessions stay in one piece."""
    planned = []
    for group in _groups(windows):
        for batch in _packed(_ordered(group, capped)):
            is_worth_a_call = not all(window.rides_along for window in batch)
            if is_worth_a_call or not automatic:
                planned.append(batch)
    return sorted(planned, key=partial(_priority, capped=capped))


def one_per_transcript(batch: Batch) -> list[Batch]:
    split = defaultdict(list)
    for window in sorted(batch, key=lambda window: (window.transcript, window.id)):
        split[window.transcript].append(window)
    return list(split.values())


def ids_in(batch: Batch) -> list[int]:
    return [window.id for window in batch]


def transcripts_in(windows: Iterable[Pending]) -> set[str]:
    return {window.transcript for window in windows}


def _groups(windows: Iterable[Pending]) -> list[list[Pending]]:
    """The windows that may share a call: those of one project."""
    groups: dict[tuple[str, ...], list[Pending]] = defaultdict(list)
    for window in windows:
        if window.attempts:
            # A job that has failed before goes alone, so that it cannot fail the others again.
            groups[window.project, window.transcript].append(window)
        else:
            groups[(window.project,)].append(window)
    return list(groups.values())


def _ordered(windows: list[Pending], capped: bool) -> list[Pending]:
    began: dict[str, float] = {}
    for window in windows:
        began.setdefault(window.transcript, window.at)
    ordered = sorted(windows, key=lambda w: (began[w.transcript], w.transcript, w.id))
    if capped:
        ordered.sort(key=lambda window: (not window.cue, window.rides_along))
    return ordered


def _packed(windows: list[Pending]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for window in windows:
        if batch and size + window.size_bytes > CALL_BYTES:
            yield batch
            batch = []
            size = 0
        batch.append(window)
        size += window.size_bytes
    if batch:
        yield batch


def _priority(batch: Batch, capped: bool) -> tuple[int, bool, float]:
    """The least goes first: fresh jobs, then cues, then the oldest words."""
    can_wait = capped and not any(window.cue for window in batch)
    return batch[0].attempts, can_wait, min(window.at for window in batch)
