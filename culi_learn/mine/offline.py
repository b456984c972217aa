"""Mining with no model: plainly worded rules and repeated fixes become candidates.

The windows stay pending, so a model that is chosen later still gets them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from culi_learn.cards import lifecycle
from culi_learn.cards.holds import hold_reason, is_temporary
from culi_learn.cards.lifecycle import Lesson
from culi_learn.language.plain_rules import rule_in
from culi_learn.language.words import sentences
from culi_learn.mine import team_lessons, windows
from culi_learn.mine.windows import StoredWindow
from culi_learn.run import Run
from culi_learn.signals.pasted import GAP
from culi_learn.store.card import Card, Origin
from culi_learn.store.windows import Pending

_CONFIDENCE = 0.6
_LONGEST_TURN_CHARS = 700  # beyond this it is usually a template or a specification
_SHORT_REPLY_CHARS = 60
_WINDOWS_IN_A_TRANSACTION = 200


def mine_offline(run: Run, pending: Iterable[Pending]) -> None:
    unseen = [window.id for window in pending if not window.seen_offline]
    team_cards = cache(partial(team_lessons.team_cards, run))
    for start in range(0, len(unseen), _WINDOWS_IN_A_TRANSACTION):
        with run.db.transaction():
            for stored in windows.load(run.db, unseen[start : start + _WINDOWS_IN_A_TRANSACTION]):
                _mine(run, stored, team_cards(stored.project))


def _mine(run: Run, stored: StoredWindow, theirs: list[Card]) -> None:
    if stored.window.kind == "turn":
        lessons = list(_rules(stored))
    else:
        lessons = list(_fixes(run, stored))
    lessons = team_lessons.beside(run, theirs, lessons)
    lifecycle.absorb(run.db, lessons, run.summary, review_first=run.settings.review_first)
    run.db.windows.mark_seen_offline(stored.id)


def _rules(stored: StoredWindow) -> Iterator[Lesson]:
    window = stored.window
    if len(window.said) > _LONGEST_TURN_CHARS:
        return
    is_short_reply = bool(window.cue and window.before) and len(window.said) < _SHORT_REPLY_CHARS
    for sentence in sentences(window.said):
        rule = rule_in(sentence, answers_the_agent=is_short_reply)
        if not rule or GAP in rule or is_temporary(rule):
            continue
        text = rule[0].upper() + rule[1:]
        if rule[-1].isalnum() and rule.isascii():
            text += "."
        yield Lesson(_draft(text, stored), stored.evidence(sentence, "typed"))


def _fixes(run: Run, stored: StoredWindow) -> Iterator[Lesson]:
    fix = stored.window
    if not fix.worked:
        return
    same_fixes = run.db.windows.pending_with_fix(stored.project, fix.failed, fix.worked)
    if len(same_fixes) < 2 and fix.kind != "loop":
        return
    draft = _draft(f"Use `{fix.worked}`, not `{fix.failed}` ({fix.failure}).", stored)
    draft = replace(draft, kind="fix", failed=fix.failed, worked=fix.worked, failure=fix.failure)
    for same in windows.load(run.db, same_fixes):
        yield Lesson(draft, same.evidence(fix.worked, "fix"))


def _draft(text: str, stored: StoredWindow) -> Card:
    return Card(
        text,
        project=stored.project,
        confidence=_CONFIDENCE,
        origin=Origin.OFFLINE,
        hold=hold_reason(text),
    )
