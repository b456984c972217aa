"""The person's cards and their teams', for the commands that change either kind."""

import os
from contextlib import AbstractContextManager
from dataclasses import replace

from culi_learn.cards import steering
from culi_learn.cards.holds import risk_in
from culi_learn.privacy import notes
from culi_learn.share.team import choosing, joined, shown
from culi_learn.share.team.roster import TeamCard
from culi_learn.store.card import Card, Origin
from culi_learn.store.check import Check
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home


class Desk:
    """An own card changes in `db`. Of a team's card, `db` keeps only the person's choice."""

    def __init__(self, home: Home, db: Database) -> None:
        self.home = home
        self.db = db

    def view(self) -> AbstractContextManager[Database]:
        """All cards as they are now. Nothing may be written to it."""
        return joined.with_team_cards(self.db, joined.rosters(self.home, self.db, os.getcwd()))

    def find(self, *ids: str) -> list[Card]:
        with self.view() as seen:
            return [_or_its_team_card(seen, steering.find(seen, given)) for given in ids]

    def has_guard(self, card: Card) -> bool:
        with self.view() as seen:
            return seen.checks.guard_of(card.id) is not None

    def twins_in_teams(self, own: Card) -> list[Card]:
        """The teams' cards that rejecting an own card rejects too."""
        twins = []
        for team in joined.rosters(self.home, self.db, os.getcwd()):
            if own.project in ("", team.project):
                twins += team.saying(own.text)
        return twins

    def refuse_unseen(self, cards: list[Card]) -> None:
        """An approval is for the words that the person has read."""
        changed = []
        for card in cards:
            needs_approval = card.status == "candidate" or risk_in(card.text)
            if needs_approval and card.status != "active" and shown.has_changed(self.home, card):
                changed.append(card)
        if not changed:
            return
        card = changed[0]
        shown.note(self.home, [card])
        raise UsageError(
            f"Nothing was approved, since {card.id} has changed since you saw it. It now says:\n"
            f"{card.text}\n`culi approve {card.id}` approves that."
        )

    def approve(self, card: Card) -> list[Card]:
        """Returns the cards that it retires."""
        if card.origin == Origin.TEAM:
            choosing.approve(self.db, replace(self.team_card(card), card=card))
            shown.note(self.home, [replace(card, status="active")])
            return []
        # Approving another may have changed it.
        return steering.approve(self.db, steering.find(self.db, card.id))

    def reject(self, card: Card) -> list[Card]:
        """Returns the cards that come back."""
        if card.origin == Origin.TEAM:
            choosing.reject(self.db, self.team_card(card))
            shown.note(self.home, [replace(card, status="rejected")])
            return []
        if card.is_shared:  # its file is on another branch
            choosing.reject_unseen(self.db, card)
        return steering.reject(self.db, card)

    def edit(self, edited: Card, *, says_the_same: bool = False) -> None:
        """A card that `says_the_same` as before retires no other."""
        if edited.origin == Origin.TEAM:
            (before,) = self.find(edited.id)  # a new scope may have taken its project away
            choosing.edit(self.db, self.team_card(before), edited)
            shown.note(self.home, [self.team_card(before).card])
        elif edited.is_shared:
            raise UsageError(
                f"{edited.id} is the team's, and this checkout does not have its file. Go to one "
                f"that has, or make it your own again with `culi approve {edited.id}`."
            )
        elif says_the_same:
            self.db.cards.save(edited)
        else:
            steering.edit(self.db, edited)

    def set_check(self, card: Card, check: Check, strength: str) -> None:
        if card.origin == Origin.TEAM:
            choosing.set_check(self.db, self.team_card(card), check, strength)
        else:
            self.db.checks.set(card.id, check, strength)

    def forget_choices(self, card: Card) -> list[str]:
        """A team's file cannot be erased from here, so its card is rejected. Returns the news."""
        if card.is_shared:
            choosing.reject_unseen(self.db, card)
            notes.erase_words(self.home)
        if card.origin != Origin.TEAM:
            return []
        found = self.team_card(card)
        choosing.save(self.db, replace(found.choice, is_rejected=True, edits={}))
        shown.note(self.home, [self.team_card(card).card])
        notes.erase_words(self.home)
        still_there = f"{card.id} is rejected. Its text is still in {found.files[0].name}."
        return [still_there, *self.what_follows(card)]

    def team_card(self, card: Card) -> TeamCard:
        team = joined.roster_of(self.home, self.db, card.project, os.getcwd())
        found = team and team.with_id(card.id)
        if not found:
            raise UsageError(f"The file of {card.id} has gone meanwhile. Nothing was changed.")
        return found

    def what_follows(self, card: Card) -> list[str]:
        """What a card that the person has just changed means for their team."""
        if card.origin != Origin.TEAM:
            return self._beside_the_team(card)
        found = self.team_card(card)
        file = found.files[0].name
        if found.choice.is_rejected and found.choice.is_mine:
            return [f"You shared it, so `culi sync` removes {file} for the team."]
        if found.choice.is_rejected or found.is_guard_off_for_one:
            return [f"That is for you alone. To change it for the team, edit or delete {file}."]
        if found.choice.edits:
            return [f"That holds for you now. `culi sync` writes it to {file} for the team."]
        return []

    def _beside_the_team(self, own: Card) -> list[str]:
        lines = []
        if own.status == "rejected":
            for twin in self.twins_in_teams(own):
                if twin.status == "rejected":
                    lines.append(
                        f"The team's {twin.id} says the same, and is off for you too. "
                        f"`culi approve {twin.id}` keeps that one."
                    )
        for team in joined.rosters(self.home, self.db, os.getcwd()):
            for shadow in team.contradicted:
                if shadow.over == own.id:
                    lines.append(
                        f"It contradicts the team's {shadow.under}, and wins for you alone. "
                        f"`culi edit {shadow.under}` changes that one for all."
                    )
            for shadow in team.twins:
                if shadow.under == own.id:
                    lines.append(f"The team's {shadow.over} says the same, and comes in its place.")
        return lines


def _or_its_team_card(seen: Database, card: Card) -> Card:
    """The id of a card that was handed over goes on working."""
    if card.is_shared:
        return seen.cards.get(card.replaced_by) or card
    return card
