"""What follows mining. None of it can fail the run."""

import sqlite3
from collections.abc import Callable
from functools import partial

from culi_learn.evolve import clusters
from culi_learn.llm import outage
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.repository import patterns
from culi_learn.run import Run
from culi_learn.system.log import log_exception, log_path
from culi_learn.upkeep.ageing import upkeep
from culi_learn.upkeep.promotion import promote
from culi_learn.upkeep.style.schedule import synthesise_if_due


def with_model(run: Run, model: MeteredModel, *, force_style: bool) -> None:
    """Call this only when the queue is empty: mining has the first claim on the caps."""
    try:
        _isolated(run, "Style", partial(synthesise_if_due, run, model, force=force_style))
        _isolated(run, "Branch patterns", partial(patterns.index, run, model))
    except BackendDown as error:
        outage.record(run.db, model.backend, error)
        run.summary.note(f"Style and branch patterns wait: {error}")


def free(run: Run) -> None:
    _isolated(run, "Upkeep", partial(upkeep, run))
    _isolated(run, "Branch patterns", partial(patterns.retire_finished, run))
    _isolated(run, "Promotion", partial(_after_changes, run))


def _after_changes(run: Run) -> None:
    """These compare every card with others, so they wait for something new."""
    if run.db.cards.revision() != run.db.runs.compared.get():
        promote(run)
        for line in clusters.possible(run.db):
            run.summary.note(line)
        run.db.runs.compared.set(run.db.cards.revision())


def _isolated(run: Run, name: str, step: Callable[[], None]) -> None:
    try:
        step()
    except Withdrawn:
        return
    except (CapReached, CallFailed) as error:
        run.summary.note(f"{name} waits: {error}")
    except Exception as error:
        if isinstance(error, BackendDown) or type(error) is sqlite3.DatabaseError:
            raise
        log_exception(run.home, name)
        run.summary.note(f"{name} failed ({error!r}). {log_path(run.home)} has the details.")
