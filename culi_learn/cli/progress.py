"""Progress on stderr: a bar on a terminal, else a line now and then. Short runs show nothing."""

import sys
import time
from typing import TYPE_CHECKING, Self

from culi_learn.cli.output import console
from culi_learn.system.terminal import is_terminal

if TYPE_CHECKING:
    from rich.progress import Progress

    from culi_learn.llm.watch import Heartbeat

_QUIET_SECS = 1
_LINE_EVERY_SECS = 5


class ProgressDisplay:
    def __init__(self) -> None:
        self._next_at = time.monotonic() + _QUIET_SECS
        self._bar: Progress | None = None
        self._stage = "Working"
        self._done = 0
        self._total = 1
        self._detail = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def step(self, stage: str, done: int, total: int) -> None:
        if (stage, done) != (self._stage, self._done):
            self._detail = ""
        self._stage = stage
        self._done = done
        self._total = total
        awaits_first_call = stage == "Mining" and not done
        if self._bar or not awaits_first_call:
            self._show()

    def heartbeat(self, beat: "Heartbeat") -> None:
        self._detail = (
            f"{beat.elapsed_secs:.0f} s elapsed, "
            f"last event: {beat.last_event}, {beat.event_age_secs:.0f} s ago"
        )
        self._show()

    def _show(self) -> None:
        if time.monotonic() < self._next_at:
            return
        if not is_terminal(sys.stderr):
            self._next_at = time.monotonic() + _LINE_EVERY_SECS
            print(
                f"{self._stage} {self._done}/{self._total} {self._detail}".strip(), file=sys.stderr
            )
            return
        if self._bar is None:
            self._bar = _start_bar()
        self._bar.update(
            self._bar.task_ids[0],
            description=self._stage,
            completed=self._done,
            total=self._total,
            detail=self._detail,
        )


def _start_bar() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    detail = TextColumn("{task.fields[detail]}", style="dim", markup=False)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), detail)
    bar = Progress(*columns, console=console(stderr=True), transient=True)
    bar.add_task("", detail="")
    bar.start()
    return bar
