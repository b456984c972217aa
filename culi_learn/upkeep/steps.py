"""What follows mining. None of it can fail the run."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from culi_learn.evolve import clusters
from culi_learn.llm import outage
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.repository import patterns
from culi_learn.run import Run
from culi_learn.system.log import log_exception, log_path
from culi_learn.upkeep.ageing import age_if_due
from culi_learn.upkeep.back_test import back_test
from culi_learn.upkeep.placing.step import place_cards
from culi_learn.upkeep.promotion import promote
from culi_learn.upkeep.style.synthesis import synthesise_if_due
from culi_learn.upkeep.tidy import step as tidying


def with_model(run: Run, model: MeteredModel, *, force_style: bool) -> None:
    """Call this only when the queue is empty: mining has the first claim on the caps."""
    try:
        with _isolated(run, "Placing"):
            place_cards(run, model)
        with _isolated(run, "Style"):
            synthesise_if_due(run, model, force=force_style)
        with _isolated(run, "Branch patterns"):
            patterns.index(run, model)
        with _isolated(run, "Tidying"):
            tidying.ask_if_due(run, model)
    except BackendDown as error:
        outage.record(run.db, model.backend, error)
        run.summary.note(f"Style, placing and branch patterns wait: {error}")


def paid(
    run: Run, model: MeteredModel, name: str, step: Callable[[Run, MeteredModel], None]
) -> None:
    try:
        with _isolated(run, name):
            step(run, model)
    except BackendDown as error:
        outage.record(run.db, model.backend, error)
        run.summary.note(f"{name} waits: {error}")


def free(run: Run) -> None:
    with _isolated(run, "Upkeep"):
        age_if_due(run)
    with _isolated(run, "Branch patterns"):
        patterns.retire_finished(run)
    with _isolated(run, "The back-test"):
        back_test(run)
    with _isolated(run, "Tidying"):
        tidying.search_if_due(run)
    with _isolated(run, "Promotion"):
        _compare_cards(run)


def _compare_cards(run: Run) -> None:
    """These steps compare every card with others, so they wait for something new."""
    db = run.db
    if db.cards.revision() == db.runs.compared.get():
        return
    promote(run)
    for line in clusters.possible(db):
        run.summary.note(line)
    db.runs.compared.set(db.cards.revision())


@contextmanager
def _isolated(run: Run, name: str) -> Iterator[None]:
    """A failure becomes a note, unless the next step would meet it too."""
    try:
        yield
    except Withdrawn:
        pass
    except (CapReached, CallFailed) as error:
        run.summary.note(f"{name} waits: {error}")
    except BackendDown:
        raise
    except Exception as error:
        is_database_damaged = type(error) is sqlite3.DatabaseError  # and none of its subclasses
        if is_database_damaged:
            raise
        log_exception(run.home, name)
        run.summary.note(f"{name} failed ({error!r}). {log_path(run.home)} has the details.")
