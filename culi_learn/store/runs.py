"""What one run of the worker leaves for the next."""

from typing import Any, TypedDict

from culi_learn.store.connection import Connection, Entry


class StyleMark(TypedDict):
    observation: int  # the latest that a call has seen
    at: float


class Runs:
    def __init__(self, sql: Connection) -> None:
        # The last run's summary, and its end under the key `at`.
        self.last = Entry[dict[str, Any]](sql, "last_run", {})
        self.upkeep_at = Entry(sql, "upkeep_at", 0.0)
        self.style = Entry(sql, "style", StyleMark(observation=0, at=0))
        # The cards on which the second reader gave no answer, with the number of turns that it saw.
        self.unanswered = Entry[dict[str, int]](sql, "unanswered", {})
        self.reading_failed_at = Entry(sql, "reading_failed_at", 0.0)
        self.placing_failed_at = Entry(sql, "placing_failed_at", 0.0)
        # The cards' revision when they were last compared with each other.
        self.compared = Entry[str | None](sql, "compared", None)
        self.tidied_change = Entry(sql, "tidied_change", 0)  # the cards' latest change by then
        self.tidying_failed_at = Entry(sql, "tidying_failed_at", 0.0)
        self.clock_at = Entry(sql, "clock_at", 0.0)
        self.clock_leapt_at = Entry(sql, "leapt_at", 0.0)
