"""Progress on stderr: a bar on a terminal, else a line now and then. Short runs show nothing."""

import sys
import time
from typing import TYPE_CHECKING, Self

from culi_learn.cli.output import console

if TYPE_CHECKING:
    from rich.progress import Progress

    from culi_learn.llm.watch import Heartbeat

_QUIET_SECS = 1
_LINE_EVERY_SECS = 5


class ProgressDisplay:
    def __init__(self) -> None:
        self._next_at = time.monotonic() + _QUIET_SECS
        self._bar: Progress | None = None
        self._stage, self._done, self._total, self._detail = "Working", 0, 1, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def step(self, stage: str, done: int, total: int) -> None:
        if (stage, done) != (self._stage, self._done):
            self._detail = ""
        self._stage, self._done, self._total = stage, done, total
        if self._bar or self._stage != "Mining" or done:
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
        if not sys.stderr.isatty():
            self._next_at = time.monotonic() + _LINE_EVERY_SECS
            print(
                f"{self._stage} {self._done}/{self._total} {self._detail}".strip(), file=sys.stderr
            )
            return
        bar = self._bar = self._bar or _start_bar()
        state = {"completed": self._done, "total": self._total, "detail": self._detail}
        bar.update(bar.task_ids[0], description=self._stage, **state)  # type: ignore[arg-type]


def _start_bar() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    detail = TextColumn("{task.fields[detail]}", style="dim", markup=False)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), detail)
    bar = Progress(*columns, console=console(stderr=True), transient=True)
    bar.add_task("", detail="")
    bar.start()
    return bar
