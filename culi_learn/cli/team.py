"""`culi share` and `culi sync`."""

import os
from typing import Annotated, Any

import typer

from culi_learn.cards.checks.wording import in_words
from culi_learn.cli.desk import Desk
from culi_learn.cli.options import CardIds, JsonFlag, YesFlag
from culi_learn.cli.output import answer, confirm, interactive, print_json, say
from culi_learn.cli.state import refuse_agents, steerable
from culi_learn.privacy.checkout import Checkout, checkout_at
from culi_learn.share.team import folder, joined, sharing, shown, syncing
from culi_learn.share.team.roster import Roster, TeamCard
from culi_learn.store.card import Card
from culi_learn.store.check import Strength
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git, GitError
from culi_learn.system.home import Home
from culi_learn.system.text import count, one_line

_COMMIT = f"Commit {folder.NAME}/ and push."
_EFFECTS = {Strength.BLOCK: "stops", Strength.ONCE: "stops, once,", Strength.TELL: "warns after"}


def share(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Put cards in this repository's .culi/, with their triggers and guards, for your team.

    Example: culi share c1a2b3c
    """
    refuse_agents("share a card")
    home = Home()
    with steerable(home) as db:
        checkout = checkout_at(home, db, ".")
        team = _roster(home, db, checkout)
        shared = sharing.plan(db, checkout, team, Desk(home, db).find(*ids))
        sharing.apply(db, team, shared)
        is_joined = db.teams.is_joined(checkout.project)
        if is_joined:
            syncing.settle_own_cards(db, _roster(home, db, checkout))

    rows = []
    lines = []
    for one in shared:
        is_new = one.change is not None
        rows.append({"id": one.id, "text": one.card.text, "file": one.file, "is_new": is_new})
        if is_new:
            lines.append(f"Wrote {one.file}: {one.card.text}")
        else:
            lines.append(f"The team has that already, in {one.file}: {one.card.text}")
    if any(one.change for one in shared):
        next_step = f"{_COMMIT} Teammates join with `culi sync`, once."
        lines.append(_why_git_cannot_carry(checkout, shared) or next_step)
    if not is_joined:
        lines.append("You have not joined this team yourself. `culi sync` shows its cards.")
    answer({"shared": rows, "joined": is_joined}, "\n".join(lines), as_json)


def _why_git_cannot_carry(checkout: Checkout, shared: list[sharing.Shared]) -> str:
    if not checkout.place.aliases_of("git"):
        return f"{checkout.folder} is no git repository, so pass {folder.NAME}/ on yourself."
    options = ("--others", "--ignored", "--exclude-standard", "--")
    try:
        ignored = Git(checkout.folder).text("ls-files", *options, *(one.file for one in shared))
    except GitError:
        return ""
    if not ignored:
        return ""
    name = ignored.splitlines()[0]
    return f"Git ignores {name}, so no teammate gets it. `git check-ignore -v {name}` says why."


def sync(
    yes: YesFlag = False,
    leave: Annotated[bool, typer.Option("--leave", help="Stop getting the team's cards.")] = False,
    as_json: JsonFlag = False,
    room: Annotated[int | None, typer.Option(hidden=True)] = None,  # characters, in an agent
) -> None:
    """Join the cards in this repository's .culi/, and write your own changes to them.

    Example: culi sync
    """
    home = Home()
    with steerable(home) as db:
        checkout = checkout_at(home, db, ".")
        team = _roster(home, db, checkout)
        if leave:
            _leave(db, team, as_json)
            return
        is_joining = not db.teams.is_joined(checkout.project)
        if is_joining and not _join(home, db, team, yes=yes, as_json=as_json, room=room):
            return
        if any(found.choice.edits or found.choice.is_rejected for found in team.cards):
            refuse_agents("write your changes to the team's cards")
        handed_over = syncing.settle_own_cards(db, _roster(home, db, checkout))
        written = syncing.write_changes(home, db, _roster(home, db, checkout))
        team = _roster(home, db, checkout)

    shown.note(home, [found.card for found in team.cards if found.card.status != "rejected"])
    if as_json:
        print_json(_as_json(team, written, handed_over, is_joined=True))
        return
    _tell_changes(team, written, handed_over)
    _tell_what_needs_them(team)
    in_force = sum(found.card.status == "active" for found in team.cards)
    state = f"In force from {folder.NAME}/: {count(in_force, 'card')}."
    if is_joining:
        say(f"Joined. {state} From now on a pull needs no command.", "green")
    elif written.changes:
        say(f"{state} {_COMMIT}", "green")
    else:
        say(f"{state} You have no change to write.")


def _roster(home: Home, db: Database, checkout: Checkout) -> Roster:
    return joined.roster_in(home, db, checkout.project, checkout.folder)


def _join(
    home: Home, db: Database, team: Roster, *, yes: bool, as_json: bool, room: int | None
) -> bool:
    """False if they have only been shown the cards."""
    if not (team.cards or team.skipped):
        raise UsageError(
            f"{os.path.join(team.top, folder.NAME)} has no cards. "
            "`culi share ID` puts one of yours there."
        )
    lines = []
    for found in team.cards:
        lines += _lines_of(found)
    if room is not None and sum(len(line) + 1 for line, _ in lines) > room:
        raise UsageError(
            f"Nothing was changed, since the team's {count(len(team.cards), 'card')} cannot all be "
            "shown here. To read them and join, run this in a terminal: culi sync"
        )
    for line, style in lines:
        say(line, style, stderr=as_json)
    shown.note(home, [found.card for found in team.cards])
    if not (yes or interactive()):
        if as_json:
            print_json(_as_json(team, syncing.Written(), [], is_joined=False))
        else:
            _tell_skipped(team)
        say("Nothing was changed. `culi sync --yes` joins.", stderr=as_json)
        return False
    refuse_agents("join a team")
    confirm("Give your agent these cards and guards, and the team's later changes?", yes)
    syncing.join(db, team)
    return True


def _leave(db: Database, team: Roster, as_json: bool) -> None:
    refuse_agents("leave a team")
    returned = []
    if db.teams.is_joined(team.project):
        returned = syncing.leave(db, team)
    text = f"You get no cards from {folder.NAME}/, and its files are as they were."
    if returned:
        text += f" Your own again: {', '.join(card.id for card in returned)}."
    answer({"joined": False, "own_again": [card.id for card in returned]}, text, as_json)


def _lines_of(found: TeamCard) -> list[tuple[str, str]]:
    """Each with its style."""
    card = found.card
    where = ""
    if card.qualifier:
        where = f"({found.content.scope}) "
    lines = [(one_line(f"{card.id} {where}{card.text}"), "")]
    if found.content.guard:
        effect = _EFFECTS[found.content.strength]
        lines.append((f"  Its guard {effect} {in_words(found.content.check)}.", "yellow"))
    if card.status == "candidate":
        lines.append((f"  It waits for your approval, since {card.hold}.", "yellow"))
    elif card.status == "rejected":
        lines.append(("  You have rejected this, so it is not for you.", "dim"))
    return lines


def _tell_changes(team: Roster, written: syncing.Written, handed_over: list[Card]) -> None:
    for change in written.changes:
        name = os.path.relpath(change.path, team.top)
        if change.new is None:
            say(f"Removed {name}")
        else:
            say(f"Wrote {name}")
    if handed_over:
        ids = ", ".join(card.id for card in handed_over)
        say(f"Your own copies now follow the team's: {ids}")
    for edit in written.overtaken:
        say(
            f"Someone changed the {edit.field} of {edit.id} before you, to: {edit.theirs}\n"
            f"  Yours was not written: {edit.yours}\n"
            f"  To insist, make your change again and run `culi sync`.",
            "yellow",
        )


def _tell_what_needs_them(team: Roster) -> None:
    _tell_skipped(team)
    for found in team.cards:
        card = found.card
        if card.status == "candidate":
            waits = f"{card.id} waits, since {card.hold}: {card.text}"
            say(f"{waits} `culi approve {card.id}`", "yellow")
    for own, theirs in team.contradicted:
        say(
            f"Your {own} contradicts the team's {theirs}, and wins for you alone. "
            f"`culi reject {own}` follows the team; `culi edit {theirs}` changes it for all.",
            "yellow",
        )


def _tell_skipped(team: Roster) -> None:
    for name, why in team.skipped:
        say(f"{name} is skipped: {why}.", "yellow", stderr=True)


def _as_json(
    team: Roster, written: syncing.Written, handed_over: list[Card], *, is_joined: bool
) -> dict[str, Any]:
    changed = [change for change in written.changes if change.new is not None]
    removed = [change for change in written.changes if change.new is None]
    return {
        "joined": is_joined,
        "cards": [_card_as_json(found) for found in team.cards],
        "written": [str(change.path) for change in changed],
        "removed": [str(change.path) for change in removed],
        "not_written": [vars(edit) for edit in written.overtaken],
        "handed_over": [card.id for card in handed_over],
        "contradicted": [{"own": own, "team": theirs} for own, theirs in team.contradicted],
        "skipped": [skipped._asdict() for skipped in team.skipped],
    }


def _card_as_json(found: TeamCard) -> dict[str, Any]:
    return {
        "id": found.card.id,
        "text": found.card.text,
        "status": found.card.status,
        "hold": found.card.hold or None,
        "guard": found.content.guard or None,
        "file": found.files[0].name,
    }
