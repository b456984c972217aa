"""What one session got, when and why."""

import time
from typing import TypedDict

from culi_learn.cards.clock import DAY_SECS
from culi_learn.cards.delivery.picks import BYTES_IN_A_TOKEN
from culi_learn.cards.view import iso
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.place import locate

_RECENT_SECS = 30 * DAY_SECS


class Arrived(TypedDict):
    id: str
    text: str  # as it is now
    at: str
    moment: str
    why: str


class SessionCards(TypedDict):
    """The JSON of `culi why --session`."""

    session: str
    project: str
    started_at: str
    tokens: int
    cards: list[Arrived]


def session_cards(db: Database, given: str, folder: str) -> SessionCards:
    """With no id given, of the latest session in the folder's project, or else anywhere."""
    arrivals = db.arrivals.of(_find(db, given, folder))
    cards = []
    for arrival in arrivals:
        card = db.cards.get(arrival.card)
        if card:
            at = iso(arrival.at)
            cards.append(
                Arrived(id=card.id, text=card.text, at=at, moment=arrival.moment, why=arrival.why)
            )
    first = arrivals[0]
    return SessionCards(
        session=first.session,
        project=db.projects.name_of(first.project),
        started_at=iso(first.at),
        tokens=sum(arrival.size_bytes for arrival in arrivals) // BYTES_IN_A_TOKEN,
        cards=cards,
    )


def _find(db: Database, given: str, folder: str) -> str:
    projects = db.arrivals.sessions()
    if not projects:
        raise UsageError("No session has run our hooks yet. `culi doctor` checks them.")
    if not given:
        project = db.projects.find(locate(folder))
        here = [session for session in projects if projects[session] == project]
        return next(iter(here or projects))
    if given in projects:
        return given
    found = [session for session in projects if session.startswith(given)]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{len(found)} sessions have an id that starts with {given!r}. Give more.")
    raise UsageError(f"No recent session has the id {given!r}. Try it with none.")


def tokens_per_session(db: Database) -> int | None:
    """What cards have added to a session, on average, of late."""
    added = db.arrivals.added_since(time.time() - _RECENT_SECS)
    if not added.sessions:
        return None
    return added.size_bytes // BYTES_IN_A_TOKEN // added.sessions
