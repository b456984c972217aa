"""The teams that the person has joined, for commands and for the worker."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from culi_learn.privacy.consent import is_ignored
from culi_learn.share.team import roster
from culi_learn.share.team.roster import Roster
from culi_learn.store.database import Database
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.place import locate


def roster_in(home: Home, db: Database, project: str, folder: str) -> Roster:
    """Whether or not they have joined."""
    place = locate(folder)
    standing = db.teams.standing(project)
    review_first = config.asks_for_review(home)
    return roster.read(place.top_of(folder), place, standing, review_first=review_first)


def roster_of(home: Home, db: Database, project: str, folder: str = "") -> Roster | None:
    """From the checkout that holds `folder`, if that is the project's, and else from its first."""
    if not db.teams.is_joined(project):
        return None
    if not folder or db.projects.find(locate(folder)) != project:
        folder = db.projects.checkout_of(project)
    if not os.path.isdir(folder) or is_ignored(home, db, folder):
        return None
    return roster_in(home, db, project, folder)


def rosters(home: Home, db: Database, folder: str) -> list[Roster]:
    """The project at `folder` comes last, so that an id that two teams have means its card."""
    here = db.projects.find(locate(folder))
    found = []
    for project in sorted(db.teams.joined(), key=lambda project: project == here):
        if one := roster_of(home, db, project, folder):
            found.append(one)
    return found


@contextmanager
def with_team_cards(db: Database, teams: list[Roster]) -> Iterator[Database]:
    """For reading: a copy that has the teams' cards beside the person's own."""
    if not teams:
        yield db
        return
    with closing(db.copy_in_memory()) as copy:
        for team in teams:
            _lay_over(copy, team)
        yield copy


def lay_all_over(home: Home, scratch: Database, folder: str) -> None:
    for team in rosters(home, scratch, folder):
        _lay_over(scratch, team)


def _lay_over(scratch: Database, team: Roster) -> None:
    """Only for a database in memory. A card that the person has shared keeps its evidence."""
    with scratch.transaction():
        for found in team.cards:
            own = scratch.cards.get(found.card.id)
            changed_at = _changed_at(found)
            card = replace(found.card, created_at=changed_at, changed_at=changed_at)
            if own:
                card = replace(card, created_at=own.created_at)
            scratch.cards.save(card)
            scratch.checks.remove(card.id)
            if found.content.guard:
                scratch.checks.set(card.id, found.content.check, found.content.strength)
            scratch.deliveries.record_from_arrivals(card.id)
        for over, under in team.shadows:
            hiding = scratch.cards.get(over)
            if hiding and not hiding.overrides:
                scratch.cards.save(replace(hiding, overrides=under))


def _changed_at(found: roster.TeamCard) -> float:
    try:
        return found.paths[0].stat().st_mtime
    except OSError:  # git has just removed it
        return 0.0
