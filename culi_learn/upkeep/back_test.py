"""Let a drafted check tell the agent only if it would have been quiet in past sessions."""

from collections import defaultdict
from typing import NamedTuple

from culi_learn.cards.checks.drafts import draft_of, may_tell
from culi_learn.privacy import exclusions
from culi_learn.privacy.sightings import Sighting
from culi_learn.reports.replay import finding
from culi_learn.reports.replay.finding import LATEST_SESSIONS
from culi_learn.reports.replay.trials import Trial, try_on
from culi_learn.run import Run
from culi_learn.store.card import Card, is_future
from culi_learn.store.check import Check, Strength
from culi_learn.store.checks import CardCheck
from culi_learn.store.database import Database

_OURS = (Strength.TELL, Strength.NOISY)  # all other rows are the person's
_QUIET_ONE_IN = 3
_GROWTH = 0.25  # of the history, after which a check is tried again


class _Subject(NamedTuple):
    """A card and its row, as they were before the replay."""

    card: Card
    draft: Check
    row: CardCheck | None


def back_test(run: Run) -> None:
    """It runs unattended, so it reads only what the worker was already allowed to read."""
    db = run.db
    if run.is_paused():
        return
    subjects = _subjects(db)
    stale = [subject for subject in subjects if not subject.draft]
    drafted = [subject for subject in subjects if subject.draft and subject.card.status == "active"]
    seen = []
    if drafted:
        seen = finding.seen_by_hook(run.home, db)

    due = []
    wanted: set[str] = set()
    histories = _histories(seen)
    for subject in drafted:
        history = histories[subject.card.project][-LATEST_SESSIONS:]
        if not run.automatic or _is_due(subject, history):  # the person may have added history
            due.append((subject, _trial(db, subject)))
            wanted.update(sighting.transcript for sighting in history)
    if not (due or stale):
        return

    projects = {subject.card.project for subject, _ in due}
    sessions = finding.learned_on_request(run.home, db, exclusions.load(run.home, db), projects)
    sessions += [finding.of_sighting(*pair) for pair in seen if pair[0].transcript in wanted]
    try_on(run.home, db, [trial for _, trial in due], sessions, run.progress.step)
    with db.transaction():
        if run.is_paused():
            return
        for subject in stale:
            if _is_unchanged(db, subject):
                db.checks.remove(subject.card.id)
        for subject, trial in due:
            if _is_unchanged(db, subject):
                db.checks.set(subject.card.id, subject.draft, _strength(trial))


def _subjects(db: Database) -> list[_Subject]:
    """The cards with a draft that may tell, or with a row of ours."""
    rows = {row.card: row for row in db.checks.all()}
    subjects = []
    for card in db.cards.find():
        row = rows.get(card.id)
        if row and row.strength not in _OURS:
            continue
        if row or card.status == "active":
            draft = _telling_draft(card)
            if row or draft:
                subjects.append(_Subject(card, draft, row))
    return subjects


def _telling_draft(card: Card) -> Check:
    if may_tell(card):
        return draft_of(card)
    return Check()


def _histories(seen: list[tuple[Sighting, str]]) -> dict[str, list[Sighting]]:
    """By project. A card of no one project has "", under which all sessions stand."""
    histories = defaultdict(list)
    for sighting, project in seen:
        histories[""].append(sighting)
        if project:
            histories[project].append(sighting)
    return histories


def _is_due(subject: _Subject, history: list[Sighting]) -> bool:
    row = subject.row
    if row is None or row.check != subject.draft or is_future(row.set_at):
        return True
    changed_at = subject.card.changed_at
    if changed_at > row.set_at and not is_future(changed_at):  # its scope may be another
        return True
    new = 0
    for sighting in history:
        first_seen_at = sighting.first_seen_ns / 1e9
        if first_seen_at > row.set_at and not is_future(first_seen_at):
            new += 1
    return new >= max(1, _GROWTH * (len(history) - new))


def _trial(db: Database, subject: _Subject) -> Trial:
    """The sessions that taught a card broke it, which says nothing against its check."""
    teachers = frozenset(item.session for item in db.evidence.of(subject.card.id) if item.session)
    return Trial(subject.card, subject.draft, wants_excerpts=False, spared=teachers)


def _strength(trial: Trial) -> str:
    if trial.sessions_broken * _QUIET_ONE_IN <= trial.sessions:
        return Strength.TELL
    return Strength.NOISY


def _is_unchanged(db: Database, subject: _Subject) -> bool:
    card_id = subject.card.id
    return db.cards.get(card_id) == subject.card and db.checks.of(card_id) == subject.row
