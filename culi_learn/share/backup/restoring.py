"""Merge a backup into a home, in one transaction."""

import json
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from culi_learn.privacy import exclusions, forget, ignore
from culi_learn.share.backup import collecting, ignoring, matching, merging, storing
from culi_learn.share.backup.contents import Contents, SavedCard
from culi_learn.share.backup.forgotten import Forgotten
from culi_learn.store.aliases import has_alias
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.store.teams import Choice, Membership
from culi_learn.system import paths
from culi_learn.system.home import Home


@dataclass
class Restored:
    added: list[SavedCard] = field(default_factory=list)
    changed: list[SavedCard] = field(default_factory=list)
    unchanged: int = 0
    erased: list[str] = field(default_factory=list)  # our cards that the file has forgotten
    kept_out: int = 0  # the file's cards that were forgotten here
    ignored: list[str] = field(default_factory=list)  # folders
    exclusions: int = 0
    team_choices: int = 0
    joined: list[str] = field(default_factory=list)  # projects whose team cards come into force
    waiting: list[str] = field(default_factory=list)  # projects that have not been seen here


def restore(home: Home, db: Database, contents: Contents, *, apply: bool) -> Restored:
    """Without `apply`, `db` must be a scratch copy. Follow with `db.free_space.wipe_if_owed`."""
    result = Restored()
    with db.transaction():
        projects = matching.local_ids(db, contents)
        excluded = exclusions.disabled_and_forgotten(home, db)
        new_exclusions: set[tuple[str, str]] = set(contents.excluded)
        new_exclusions -= excluded
        result.exclusions = len(new_exclusions)
        forgotten = Forgotten(db, excluded | new_exclusions)

        before = collecting.cards_of(db)
        ours, erased = forgotten.sift(before)
        theirs, kept_out = forgotten.sift(
            [replace(card, project=projects.get(card.project, "")) for card in contents.cards]
        )
        merged = merging.merge(ours, theirs)
        merged = merging.Merged(list(map(forgotten.trimmed, merged.cards)), merged.new_ids)
        result.erased = [card.id for card in erased]
        result.kept_out = len(kept_out)
        _compare(before, merged, result)
        result.waiting = _waiting(db, result.added)
        joined_before = set(db.teams.joined())
        result.team_choices = _merge_teams(db, contents, projects)
        result.joined = sorted(map(db.projects.name_of, set(db.teams.joined()) - joined_before))
        ignored = exclusions.load(home, db).ignored
        result.ignored = ignoring.add_to(ignored, contents.ignored)
        if not apply:
            return result

        for card in erased:
            forget.erase(home, db, storing.as_card(card))
        storing.store(db, merged)
        _exclude(db, new_exclusions)
        exclusions.save(home, db)
        if ignored.folders:
            ignore.replace_list(home, db, ignored)
    return result


def _compare(before: list[SavedCard], merged: merging.Merged, result: Restored) -> None:
    ours = {merged.new_ids[card.id]: card for card in before if card.id in merged.new_ids}
    for card in merged.cards:
        if card.id not in ours:
            result.added.append(card)
        elif card != ours[card.id]:
            result.changed.append(card)
        else:
            result.unchanged += 1


def _waiting(db: Database, added: list[SavedCard]) -> list[str]:
    names = []
    for project in {card.project for card in added} - {""}:
        if not has_alias(db.projects, project, "dir:"):
            names.append(db.projects.name_of(project))
    return sorted(names)


def _exclude(db: Database, entries: set[tuple[str, str]]) -> None:
    """Two homes may have read the same session."""
    for kind, value in entries:
        db.exclusions.add(ExclusionKind(kind), value)
        if kind == ExclusionKind.WINDOW and (window := db.windows.known_by([value])):
            has_words = bool(db.windows.body_of(window))
            db.windows.forget(window)
            if has_words:
                db.transcripts.rewind(db.windows.transcript_of(window))
                db.free_space.owe_wipe()
    sessions = {value for kind, value in entries if kind == "session"}
    transcripts = {paths.key(value) for kind, value in entries if kind == "transcript"}
    for stored in db.windows.with_words():
        if stored.session in sessions or paths.key(stored.transcript) in transcripts:
            db.windows.erase(stored.id)
            db.transcripts.rewind(stored.transcript)
            db.free_space.owe_wipe()


def _merge_teams(db: Database, contents: Contents, projects: dict[str, str]) -> int:
    """Returns how many of the file's are later than ours."""
    taken = 0
    memberships = {membership.project: membership for membership in db.teams.memberships()}
    for saved in contents.memberships:
        if saved.project not in projects:
            continue
        theirs = Membership(projects[saved.project], saved.is_joined, saved.changed_at)
        ours = memberships.get(theirs.project)
        if ours is None or _precedence(theirs._asdict()) > _precedence(ours._asdict()):
            db.teams.save_membership(theirs)
            memberships[theirs.project] = theirs
            taken += 1
    for saved_choice in contents.choices:
        if saved_choice.project not in projects:
            continue
        choice = Choice(**asdict(replace(saved_choice, project=projects[saved_choice.project])))
        known = db.teams.choices(choice.project).get(choice.card)
        if known is None or _precedence(vars(choice)) > _precedence(vars(known)):
            db.teams.save_choice(choice)
            taken += 1
    return taken


def _precedence(row: dict[str, object]) -> tuple[object, str]:
    """The later change. In a tie, the values themselves decide."""
    return row["changed_at"], json.dumps(row, sort_keys=True)
