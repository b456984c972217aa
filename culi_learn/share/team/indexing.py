"""Make the values that `store.index.TeamIndex` reads."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.share.team import roster
from culi_learn.share.team.roster import Roster
from culi_learn.store import index_building, snapshot
from culi_learn.store.check import GUARDING
from culi_learn.store.database import empty_copy
from culi_learn.store.index import FIRST_TEAM_NUMBER, TEAM, Tables
from culi_learn.store.teams import Standing
from culi_learn.system import config, quick_json
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, Note, write_atomic
from culi_learn.system.place import Place


def publish(
    home: Home, stored: dict[str, Any], place: Place, top: str, file: str, revision: int
) -> dict[str, Any]:
    """Where nothing can be written, the next hook does this again."""
    standing = Standing.from_json(stored)
    team = Roster(standing.project, top)
    if not _is_ignored(home, place, top):
        team = roster.read(top, place, standing, review_first=config.asks_for_review(home))
    history = _History(home, standing.project)
    values = _index_of(team) | _news_of(team, history)
    with suppress(OSError):
        history.save()
        snapshot.write(file, values, revision)
    return values


def _is_ignored(home: Home, place: Place, top: str) -> bool:
    try:
        return bool(IgnoreList.read(home).covering(place, top))
    except UsageError:
        return True  # nothing is read until the list is mended


def _index_of(team: Roster) -> dict[str, Any]:
    with empty_copy() as db, db.transaction():
        for found in team.cards:
            if found.card.status != "active":
                continue
            db.cards.save(replace(found.card, project=TEAM))
            if found.content.guard:
                db.checks.set(found.card.id, found.content.check, found.content.strength)
        values = index_building.build(db, first_number=FIRST_TEAM_NUMBER)
    for key in ("ignored", "latest change", f"{Tables.CHANGES} {TEAM} "):  # the database's own
        values.pop(key, None)
    return values | {"team shadows": team.shadows}


def _news_of(team: Roster, history: "_History") -> dict[str, Any]:
    rows: list[list[Any]] = []
    for found in team.cards:
        card = found.card
        mark = history.mark(card.id, card.status, vars(found.content))
        if card.status == "active":
            is_guarded = found.content.strength in GUARDING
            rows.append([mark, "active", card.id, is_guarded])
        elif card.status == "candidate":
            rows.append([mark, "waiting", card.id, card.hold])
    for over, under in team.contradicted:
        rows.append([history.mark(under, over), "contradicted", under, over])
    for name, why in team.skipped:
        rows.append([history.mark("", name, why), "skipped", name, why])

    in_force = {found.card.id for found in team.cards if found.card.status == "active"}
    values: dict[str, Any] = {f"gone {card}": "" for card in history.cards() - in_force}
    return values | {"team news": rows, "team version": digest(rows)}


class _History:
    """When each state of each card was first seen, so that going between branches is no news."""

    def __init__(self, home: Home, project: str) -> None:
        self._file = home.note(Note.TEAM_MARKS, project)
        self._marks: dict[str, int] = quick_json.read(self._file)
        # Later than all before it, whatever the clock says.
        self._now = max(time.time_ns(), max(self._marks.values(), default=0) + 1)

    def mark(self, card_id: str, *state: object) -> int:
        return self._marks.setdefault(f"{card_id} {digest(*state)[:8]}", self._now)

    def cards(self) -> set[str]:
        return {key.partition(" ")[0] for key in self._marks} - {""}

    def save(self) -> None:
        write_atomic(self._file, quick_json.dumps(self._marks))
