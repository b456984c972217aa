"""Mining with no model: plainly worded rules and repeated fixes become candidates.

The windows stay pending, so a model that is chosen later still gets them.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from culi_learn.cards import lifecycle
from culi_learn.cards.holds import hold_reason, is_temporary
from culi_learn.cards.lifecycle import Lesson
from culi_learn.language.words import sentences, terms
from culi_learn.mine import windows
from culi_learn.mine.windows import StoredWindow
from culi_learn.run import Run
from culi_learn.signals.pasted import GAP
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.windows import Pending

_CONFIDENCE = 0.6
_LEAD = (
    r"(?i)^(?:(?:no|nope|nein|also|and|but|ok|okay|please|btw|oh|wait|actually"
    r"|remember(?: to| that)?|不对|không phải)\b[\s,:!.，-]*)+"
)
_STANDING = (
    r"(?i)^(?:(?:you|we) (?:should |must )?)?(?:always|never)\b(?! mind)"
    r"|^\w+ (?:should|must) (?:always|never)\b|^(?:from now on|going forward|in (?:the )?future)\b"
    r"|^(?:we (?:use|don'?t use|do not use|no longer use|prefer)|i (?:prefer|no longer use))\b"
    r"|^(?:don'?t|do not) (?:ever\b|.{3,60}\b(?:without (?:my|asking)|unless i\b))"
    r"|^(?:don'?t use|do not use|stop using|use|prefer)\b.{2,80}\bin this (?:repo|project|codebase)"
    r"|^(?:use|prefer|nimm|benutze) [\w.@/ -]{2,25},? (?:not|instead of|rather than|over"
    r"|statt) [\w.@/-]+(?: \w+)?\W*$"
    r"|^(?:we|you) (?:should not|shouldn'?t|must not) ever\b|^(?:stop|quit) (?:adding|calling)\b"
    r"|^stop using\b|^(?:immer|niemals|toujours|siempre|nunca|sempre|всегда|никогда)\b"
    r"|^(?:以后|永远|总是|一律|今後|常に|必ず|항상|앞으로|절대)"
)
# Only a rule as an answer to something that the agent did.
_CORRECTING = r"(?i)^(?:(?:don'?t|do not) )?(?:use|dùng|用) ?[\w.-]+(?: here| instead)?\W*$"
_NEEDS_CONTEXT = (
    r"(?i)\b(?:it|them|that one|these|those|above|below|option|this(?! (?:repo|project"
    r"|codebase)))\b"
)
_LONGEST_TURN_CHARS = 700  # beyond this it is usually a template or a specification


def mine_offline(run: Run, pending: Iterable[Pending]) -> None:
    remaining = (window.id for window in pending if not window.seen_offline)
    while chunk := list(islice(remaining, 200)):
        with run.db.transaction():
            for stored in windows.load(run.db, chunk):
                found = _rules(stored) if stored.window.kind == "turn" else _fixes(run, stored)
                lifecycle.absorb(
                    run.db, list(found), run.summary, review_first=run.settings.review_first
                )
                run.db.windows.mark_seen_offline(stored.id)


def _rules(stored: StoredWindow) -> Iterator[Lesson]:
    window = stored.window
    for sentence in sentences(window.said) if len(window.said) <= _LONGEST_TURN_CHARS else ():
        rule = re.sub(_LEAD, "", sentence.lstrip("-* "))
        corrects = window.cue and window.before and len(window.said) < 60
        if not (re.search(_STANDING, rule) or (corrects and re.search(_CORRECTING, rule))):
            continue
        unclear = re.search(_NEEDS_CONTEXT, rule) or GAP in rule or not terms(rule)
        if unclear or len(rule) > 200 or rule.endswith(("?", "？", ":")) or is_temporary(rule):
            continue
        text = rule[0].upper() + rule[1:] + ("." if rule[-1].isalnum() and rule.isascii() else "")
        draft = Card(
            text,
            project=stored.project,
            confidence=_CONFIDENCE,
            origin=Origin.OFFLINE,
            hold=hold_reason(text),
        )
        yield Lesson(draft, Evidence(sentence, window.session, window.at, "typed", stored.id))


def _fixes(run: Run, stored: StoredWindow) -> Iterator[Lesson]:
    fix = stored.window
    if not fix.worked:
        return
    same_fixes = run.db.windows.pending_with_fix(stored.project, fix.failed, fix.worked)
    if len(same_fixes) < 2 and fix.kind != "loop":
        return
    text = f"Use `{fix.worked}`, not `{fix.failed}` ({fix.failure})."
    draft = Card(
        text,
        kind="fix",
        project=stored.project,
        confidence=_CONFIDENCE,
        origin=Origin.OFFLINE,
        hold=hold_reason(text),
        failed=fix.failed,
        worked=fix.worked,
        failure=fix.failure,
    )
    for same in windows.load(run.db, same_fixes):
        facts = (same.window.session, same.window.at, "fix", same.id, same.window.wasted_tokens)
        yield Lesson(draft, Evidence(fix.worked, *facts))  # type: ignore[arg-type]
