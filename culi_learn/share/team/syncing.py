"""Join a team, and write the person's changes into its files."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from culi_learn.cards.holds import Hold
from culi_learn.cards.lifecycle import set_status
from culi_learn.documents.marked_block import FileChange
from culi_learn.share import card_file, folder_history, in_files
from culi_learn.share.team import choosing, folder, shown, writing
from culi_learn.share.team.roster import Roster, TeamCard, approval_of, says_the_same
from culi_learn.store.card import SHARED, Card, Origin
from culi_learn.store.database import Database
from culi_learn.store.teams import Choice, Membership
from culi_learn.system.home import Home
from culi_learn.system.place import locate


@dataclass(frozen=True)
class Overtaken:
    """An edit that was not written, since someone else changed the same thing first."""

    id: str
    field: str
    yours: object
    theirs: object


@dataclass
class Written:
    changes: list[FileChange] = field(default_factory=list)
    overtaken: list[Overtaken] = field(default_factory=list)


def set_membership(db: Database, project: str, *, is_joined: bool) -> None:
    db.teams.save_membership(Membership(project, is_joined, time.time()))


def join(db: Database, team: Roster) -> None:
    """They have just been shown the cards, which is the review that `review_first` asks for."""
    with db.transaction():
        set_membership(db, team.project, is_joined=True)
        for found in team.cards:
            if found.card.hold == Hold.REVIEW_FIRST:
                choosing.approve(db, found)


def leave(db: Database, team: Roster) -> list[Card]:
    """Returns the cards that were theirs and are still in force, which are their own again."""
    returned = []
    with db.transaction():
        set_membership(db, team.project, is_joined=False)
        for found in team.cards:
            own = db.cards.get(found.card.id)
            if not (own and own.is_shared and found.card.status == "active"):
                continue
            card = replace(found.card, origin=own.origin, created_at=own.created_at)
            returned.append(set_status(db, replace(card, renewed_at=time.time()), "active"))
            db.checks.remove(card.id)
            if found.content.guard:
                db.checks.set(card.id, found.content.check, found.content.strength)
    return returned


def claim(db: Database, project: str, card_id: str, text: str) -> None:
    choosing.save(db, Choice(project, card_id, is_mine=True, approved=approval_of(text)))


def hand_over(db: Database, card: Card, *, to: str) -> None:
    """The own card is kept for its evidence. As an edited one, it is not mined a second time."""
    card = replace(card, hold=SHARED, origin=Origin.EDITED)
    if to == card.id:
        to = ""
    set_status(db, card, "retired", replaced_by=to)


def settle_own_cards(db: Database, team: Roster) -> list[Card]:
    """Hand over those for which the team's now stand, or the team's next change would leave them
    behind. Returns them."""
    own = db.cards.find(project=team.project, status="active")
    exported = in_files.Written(db, team.project)
    removed = folder_history.removed(db, team.project, Path(team.top, folder.NAME))
    handed_over = []
    with db.transaction():
        for card in own:
            twin = _twin_of(db, card, team)
            was_removed = card.origin == Origin.IMPORT and card.text in removed
            if not (twin or (was_removed and not db.checks.guard_of(card.id))):
                continue
            if twin:
                is_mine = twin.choice.is_mine or _was_exported(card, team, exported)
                approved = approval_of(twin.card.text)
                choosing.save(db, replace(twin.choice, is_mine=is_mine, approved=approved))
                hand_over(db, card, to=twin.choice.card)
            else:
                hand_over(db, card, to="")
            handed_over.append(card)
    return handed_over


def _was_exported(card: Card, team: Roster, exported: in_files.Written) -> bool:
    """With `--all`, the file names its repository."""
    repositories = ("", locate(team.top).name)
    return any(
        card_file.render(card_file.entry_of(card, name)) in exported for name in repositories
    )


def _twin_of(db: Database, card: Card, team: Roster) -> TeamCard | None:
    """One that loses the person nothing: no guard, no pin and no place."""
    guard = db.checks.guard_of(card.id)
    for found in team.cards:
        theirs = found.card
        if theirs.status == "rejected" or not says_the_same(theirs.text, card.text):
            continue
        has_its_guard = guard is None or (guard.check, guard.strength) == (
            found.content.check,
            found.content.strength,
        )
        has_its_reach = theirs.shares_scope_with(card) and not card.is_wider_than(theirs)
        if has_its_guard and has_its_reach and theirs.pinned >= card.pinned:
            return found
    return None


def write_changes(home: Home, db: Database, team: Roster) -> Written:
    """Only into files that are there, so nothing comes back that someone has removed."""
    result = Written()
    for found in team.cards:
        if found.choice.is_rejected and found.choice.is_mine:
            if shown.has_changed(home, found.card):
                removal = Overtaken(found.card.id, "text", "its removal", found.card.text)
                result.overtaken.append(removal)
            else:
                _remove(db, found, result)
        elif found.choice.edits and not found.choice.is_rejected:
            _write_edits(db, found, result)
    return result


def _remove(db: Database, found: TeamCard, result: Written) -> None:
    """The rejection is spent with that, so that a revert brings the card back for them too."""
    for path in found.paths:
        change = writing.removed_file(path)
        change.write()
        result.changes.append(change)
    with db.transaction():
        choosing.save(db, replace(found.choice, is_rejected=False, edits={}))
        own = db.cards.get(found.card.id)
        if own and own.is_shared:  # so that the lesson is not mined again
            set_status(db, replace(own, text=found.card.text), "rejected")


def _write_edits(db: Database, found: TeamCard, result: Written) -> None:
    content = found.content
    kept = {}
    if found.is_guard_off_for_one:
        kept["guard"] = found.choice.edits["guard"]
        content = replace(content, guard=found.written.guard)
    if content != found.written:
        for file in found.files:
            change = writing.changed_file(file.path, file.content, content)
            change.write()
            result.changes.append(change)
    for name in found.overtaken:
        _, yours = found.choice.edits[name]
        result.overtaken.append(Overtaken(found.card.id, name, yours, getattr(found.written, name)))
    if kept != found.choice.edits:
        choosing.save(db, replace(found.choice, edits=kept))
