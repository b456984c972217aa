"""Put the person's cards in `.culi/`. From then on the file is the card."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from culi_learn.cards import creation
from culi_learn.documents.marked_block import FileChange
from culi_learn.privacy.checkout import Checkout
from culi_learn.share.team import folder, private, reading, syncing, writing
from culi_learn.share.team.content import Content, content_of, guard_field
from culi_learn.share.team.roster import Roster, TeamCard, says_the_same
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError


@dataclass(frozen=True)
class Shared:
    card: Card
    id: str  # the team's for it
    file: str  # from the checkout's top
    change: FileChange | None  # None if the team has it already


def apply(db: Database, team: Roster, shared: list[Shared]) -> None:
    """The files first: a crash then leaves a card twice, and never loses one."""
    for one in shared:
        if one.change:
            one.change.write()
    with db.transaction():
        if not (team.cards or team.skipped):  # there is nothing to agree to but their own
            syncing.set_membership(db, team.project, is_joined=True)
        for one in shared:
            if one.change is None:
                continue
            syncing.claim(db, team.project, one.id, one.card.text)
            if one.card.project and db.teams.is_joined(team.project):
                syncing.hand_over(db, one.card, to=one.id)


def plan(db: Database, checkout: Checkout, team: Roster, cards: list[Card]) -> list[Shared]:
    """Raises UsageError before anything is written."""
    shared = []
    for card in {card.id: card for card in cards}.values():
        known = team.with_id(card.id)
        if known is None:
            _refuse_unfit(db, checkout, card)
            known = _twin_of(_content(db, card), team)
        if known:
            shared.append(Shared(card, known.card.id, known.files[0].name, None))
        else:
            shared.append(_as_new_file(db, checkout, card))
    return shared


def _refuse_unfit(db: Database, checkout: Checkout, card: Card) -> None:
    if card.project not in ("", checkout.project):
        project = db.projects.name_of(card.project)
        raise UsageError(f"{card.id} is a card of {project}. Run `culi share` in that repository.")
    if card.kind == "pattern":
        raise UsageError(f"{card.id} points to one of your branches, so it cannot be shared.")
    if card.status != "active" and not card.is_shared:
        raise UsageError(f"{card.id} is not active. Run `culi approve {card.id}` first.")


def _content(db: Database, card: Card) -> Content:
    stored = db.checks.of(card.id)
    if stored is None:
        return content_of(card, {})
    return content_of(card, guard_field(stored.check, stored.strength))


def _twin_of(content: Content, team: Roster) -> TeamCard | None:
    for found in team.cards:
        if found.written.scope == content.scope and says_the_same(found.written.text, content.text):
            return found
    return None


def _as_new_file(db: Database, checkout: Checkout, card: Card) -> Shared:
    team_id = card.id
    if not card.project:  # their own stays, for their other projects
        team_id = creation.unused_id(db, card.id, checkout.project)
    content = _content(db, card)
    private.refuse_own_paths(card.id, vars(content), checkout.folder)
    target = Path(checkout.folder, folder.NAME)
    if os.path.lexists(target) and not target.is_dir():
        raise UsageError(f"{target} is no folder. Move it away, then run this again.")
    change = writing.new_file(checkout.folder, team_id, content)
    name = change.path.relative_to(checkout.folder).as_posix()
    if change.old is not None:
        raise UsageError(f"{name} is in the way. `culi sync` says what is wrong with it, if any.")
    try:
        file = reading.parse(change.path, name, change.text, checkout.place)
    except ValueError as error:
        raise UsageError(f"{card.id} cannot be shared: {error}. Use `culi edit` first.") from None
    assert file
    return Shared(replace(card, text=file.content.text), file.id, name, change)
