"""The stored state, with what hooks have noted since the last run."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from culi_learn.cli.output import interactive
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.store.database import Database, open_database, scratch_copy
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, json_names
from culi_learn.system.typed_commands import command_in


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """A copy of the database with the spool laid over it."""
    with scratch_copy(home) as db:
        if json_names(home.spool):
            from culi_learn.queue import spool  # a first `culi scan` does without it

            spool.apply(home, db)
        yield db


@contextmanager
def snapshot_with_teams(home: Home) -> Iterator[Database]:
    """Also with the cards of each team that the person has joined."""
    with snapshot(home) as db:
        if db.teams.joined():
            from culi_learn.share.team import joined

            joined.lay_all_over(home, db, os.getcwd())
        yield db


@contextmanager
def editable(home: Home) -> Iterator[Database]:
    from culi_learn.privacy import consent

    with open_database(home) as db:
        consent.catch_up(home, db)
        yield db


@contextmanager
def steerable(home: Home) -> Iterator[Database]:
    """For changing cards: the pre-tool hook comes and goes with the active guards."""
    from culi_learn.setup import wiring  # `culi scan` does without it

    with editable(home) as db:
        had_guards = wiring.has_guards(db)
        yield db
        if wiring.has_guards(db) != had_guards:
            wiring.sync_guard_hooks(home, db)


def refuse_agents(action: str) -> None:
    if in_agents_shell() and not interactive():
        raise CuliError(f"An agent cannot {action}. {_how_the_person_can()}")


def _how_the_person_can() -> str:
    prompt = "culi: " + shlex.join(word for word in sys.argv[1:] if word != "--json")
    command = command_in(prompt)
    if command and command.is_valid:
        return f"Type `{prompt}` as a prompt, or run this in your own terminal."
    return "Run this in your own terminal."
