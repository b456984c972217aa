"""Decide which pending windows go in which call, and in what order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from culi_learn.signals.excerpt import CALL_BYTES
from culi_learn.store.windows import Pending

Batch = list[Pending]


def batches(windows: Iterable[Pending], *, automatic: bool, capped: bool) -> list[Batch]:
    """Cues go first when a cap may cut the run short. Otherwise sessions stay in one piece."""
    groups: dict[tuple[str, str], list[Pending]] = defaultdict(list)
    for window in windows:
        # A job that has failed before goes alone, so that it cannot fail the others again.
        groups[window.project, window.transcript if window.attempts else ""].append(window)
    planned = [batch for group in groups.values() for batch in _packed(_ordered(group, capped))]
    if automatic:
        planned = [batch for batch in planned if not all(w.rides_along for w in batch)]
    return sorted(planned, key=lambda batch: _priority(batch, capped))


def one_per_transcript(batch: Batch) -> list[Batch]:
    in_order = sorted(batch, key=lambda window: (window.transcript, window.id))
    return [list(group) for _, group in groupby(in_order, key=lambda window: window.transcript)]


def _ordered(windows: list[Pending], capped: bool) -> list[Pending]:
    began: dict[str, float] = {}
    for window in windows:
        began.setdefault(window.transcript, window.at)

    def key(w: Pending) -> tuple[object, ...]:
        urgency = (not w.cue, w.rides_along) if capped else ()
        return (*urgency, began[w.transcript], w.transcript, w.id)

    return sorted(windows, key=key)


def _packed(windows: list[Pending]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for window in windows:
        if batch and size + window.size_bytes > CALL_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(window)
        size += window.size_bytes
    if batch:
        yield batch


def _priority(batch: Batch, capped: bool) -> tuple[int, bool, float]:
    has_cue = any(window.cue for window in batch)
    return batch[0].attempts, capped and not has_cue, min(window.at for window in batch)
