"""`culi backup` and `culi restore`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cards import scopes
from culi_learn.cards.checks.wording import in_words
from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import answer, confirm, interactive, print_json, print_table, say
from culi_learn.cli.state import editable, refuse_agents, snapshot, steerable
from culi_learn.share.backup import collecting, file, restoring
from culi_learn.share.backup.contents import Contents, SavedCard
from culi_learn.share.backup.restoring import Restored
from culi_learn.store import copies
from culi_learn.store.check import GUARDING, Check
from culi_learn.store.database import Damaged, empty_copy, scratch_copy
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, json_names
from culi_learn.system.text import count

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup file.")]


def backup(path: File, as_json: JsonFlag = False) -> None:
    """Write all that was learned, and what you excluded, into one file. It holds no key.

    Example: culi backup ~/culi-backup.json
    """
    path = path.expanduser().absolute()
    contents = write_backup(Home(), path)
    result = {"file": str(path), "cards": len(contents.cards), "projects": len(contents.projects)}
    held = f"{count(len(contents.cards), 'card')} and {count(len(contents.projects), 'project')}"
    answer(result, f"Wrote {held} to {path}. It has your quotes, so keep it private.", as_json)


def write_backup(home: Home, path: Path) -> Contents:
    database = scratch_copy(home, verify=True)
    if json_names(home.spool):  # a card must be born in the home, or a restore would not know it
        database = editable(home)
    elif path.is_file() and not os.path.exists(home.database):
        raise UsageError(
            f"{home.root} has nothing to back up, so {path} is left alone. "
            "To bring its cards here, run `culi restore`."
        )
    with database as db:
        contents = collecting.contents_of(home, db)
    file.write(path, contents)
    return contents


def restore(path: File, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Merge a backup into what is here. The later change wins. Previews first.

    Example: culi restore ~/culi-backup.json --yes
    """
    if yes:
        refuse_agents("restore a backup")
    home = Home()
    contents = file.read(path.expanduser())
    is_damaged = _is_damaged(home)
    if not yes:
        preview = _preview(home, contents, is_damaged=is_damaged)
        if not interactive():
            _report(preview, as_json, applied=False)
            say("Nothing was changed. To restore it, run this again with --yes.", stderr=as_json)
            return
        _show(preview, applied=False, stderr=as_json)
        confirm("Restore?", yes, default=False)

    set_aside = None
    if is_damaged:
        set_aside = copies.set_damaged_aside(home.database)
    with steerable(home) as db:
        result = restoring.restore(home, db, contents, apply=True)
        is_wiped = db.free_space.wipe_if_owed()
    _report(result, as_json, applied=True, lists_cards=yes)
    if set_aside and os.path.exists(set_aside):
        kept = "until you next forget a card or ignore a project"
        say(f"The damaged database is kept as {set_aside}, {kept}.", "yellow", stderr=True)
    if not is_wiped:
        say(STILL_IN_FILE, "red", stderr=True)
        raise typer.Exit(1)


def _is_damaged(home: Home) -> bool:
    try:
        with scratch_copy(home, verify=True):
            return False
    except Damaged:
        return True


def _preview(home: Home, contents: Contents, *, is_damaged: bool) -> Restored:
    database = snapshot(home)
    if is_damaged:
        say(f"{home.database} is damaged. Restoring sets it aside.", "yellow", stderr=True)
        database = empty_copy()
    with database as db:
        return restoring.restore(home, db, contents, apply=False)


def _report(result: Restored, as_json: bool, *, applied: bool, lists_cards: bool = True) -> None:
    if not as_json:
        _show(result, applied=applied, lists_cards=lists_cards)
        return
    cards = []
    for card in (*result.added, *result.changed):
        cards.append({"id": card.id, "status": card.status, "text": card.text})
    counts = {
        "added": len(result.added),
        "changed": len(result.changed),
        "erased": len(result.erased),
    }
    print_json({"applied": applied, **vars(result), **counts, "cards": cards})


def _show(
    result: Restored, *, applied: bool, lists_cards: bool = True, stderr: bool = False
) -> None:
    rows = [_row("new", card) for card in result.added]
    rows += [_row("changed", card) for card in result.changed]
    if rows and lists_cards:
        print_table(("", "id", "status", "scope", "card", "guard"), rows, stderr=stderr)
    heading = "Would restore"
    if applied:
        heading = "Restored"
    lines = [
        f"{heading}: {count(len(result.added), 'new card')}, {len(result.changed)} changed, "
        f"{result.unchanged} unchanged."
    ]
    if result.erased:
        lines.append(f"Forgotten there, so erased here: {', '.join(result.erased)}.")
    if result.kept_out:
        lines.append(f"Forgotten here, so left out: {count(result.kept_out, 'card')}.")
    lines += [f"Ignored there, so here too: {folder}" for folder in result.ignored]
    for project in result.joined:
        lines.append(f"Joined there, so here too: the cards and guards in .culi/ of {project}.")
    if result.team_choices:
        lines.append(f"Also {count(result.team_choices, 'choice')} on team cards.")
    if result.waiting:
        lines.append(
            f"Not seen here yet: {', '.join(result.waiting)}. A clone gets its cards by its "
            "remote. For a project without one, use `culi projects merge`."
        )
    say("\n".join(lines), stderr=stderr)


def _row(change: str, card: SavedCard) -> tuple[str, ...]:
    scope = scopes.spell(scopes.NamedScope(card.scope, card.qualifier), in_file=False)
    guard = ""
    if card.check and card.check.strength in GUARDING:
        guard = in_words(Check(**{str(key): value for key, value in card.check.body.items()}))
    return change, card.id, card.status, scope, card.text, guard
