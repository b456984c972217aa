"""Turn the model's claims into lessons that code has verified."""

import re
from collections import Counter
from dataclasses import replace

from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.cards.holds import Hold
from culi_learn.cards.lifecycle import Lesson
from culi_learn.language.programming import LANGUAGES
from culi_learn.language.questions import is_question
from culi_learn.language.reach import says_everywhere
from culi_learn.language.words import sentences
from culi_learn.mine import quotes
from culi_learn.mine.prompt import Claim
from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import MARKER, looks_secret, redact
from culi_learn.signals.grounding import (
    agrees,
    hold_for,
    plainly_worked,
    sentence_around,
    typed_or_ran,
)
from culi_learn.signals.window import Window
from culi_learn.store.card import Card, Evidence, Kind
from culi_learn.system.text import head, one_line
from culi_learn.upkeep.placing.answer import placed

LEAST_CONFIDENCE = 0.6
_PLAINLY_LASTING = 0.85
_MOST_CARDS_FROM_A_QUOTE = 3
_MOST_FURTHER_QUOTES = 8
_LONG_QUOTE_CHARS = 20
_CONFLICT_CHARS = 200


def verified(claims: list[Claim], sent: list[StoredWindow]) -> list[list[Lesson]]:
    """The lessons of each claim. One sentence gives only a few cards, however an answer loops."""
    cards_from: Counter[tuple[int | None, str]] = Counter()
    said = {stored.id: stored.window.said for stored in sent}
    found = []
    for claim in claims:
        lessons = []
        for lesson in _lessons_from(claim, sent):
            window = lesson.evidence.window
            sources = _sentences_of(lesson.evidence, said[window or 0])
            if all(cards_from[window, source] < _MOST_CARDS_FROM_A_QUOTE for source in sources):
                cards_from.update((window, source) for source in sources)
                lessons.append(lesson)
        found.append(lessons)
    return found


def _sentences_of(evidence: Evidence, said: str) -> list[str]:
    """Other parts of the same sentence are no other quote. Nor is the other call of a fix."""
    if evidence.source != "typed":
        return [""]
    return [sentence_around(part, said) for part in sentences(evidence.quote)[:1]]


def _lessons_from(claim: Claim, sent: list[StoredWindow]) -> list[Lesson]:
    """One lesson for each window that holds one of its quotes; none if the claim is dropped."""
    text = safe_text(claim.text, sent)
    if claim.confidence < LEAST_CONFIDENCE or not 0 < len(text) <= MAX_CARD_CHARS:
        return []
    by_window: dict[int | None, Lesson] = {}
    for quote in (claim.quote, *claim.also[:_MOST_FURTHER_QUOTES]):
        matches = quotes.find(quote, sent)
        # "use yarn" also occurs in "don't use yarn" and in "why did you use yarn?".
        agreeing = [match for match in matches if agrees(text, match.stored.window, match.evidence)]
        for lesson in _witnesses(
            [_lesson(claim, text, match, sent) for match in agreeing or matches[:1]]
        ):
            by_window.setdefault(lesson.evidence.window, lesson)
    return _under_the_best_hold(list(by_window.values()))


def _under_the_best_hold(lessons: list[Lesson]) -> list[Lesson]:
    """A turn that repeats a card in other words is a witness, and no reason to hold it."""
    sound = [lesson for lesson in lessons if lesson.draft.hold in ("", Hold.UNCONFIRMED)]
    if not sound:
        return lessons
    hold = min(lesson.draft.hold for lesson in sound)
    typed = [lesson for lesson in lessons if lesson.evidence.supports]
    return [replace(lesson, draft=replace(lesson.draft, hold=hold)) for lesson in typed or sound]


def _witnesses(lessons: list[Lesson]) -> list[Lesson]:
    """A short quote also occurs in turns that teach nothing; those are not witnesses."""
    sound = [lesson for lesson in lessons if not lesson.draft.hold]
    if sound:
        return sound
    further = [lesson for lesson in lessons[1:] if len(lesson.evidence.quote) > _LONG_QUOTE_CHARS]
    return lessons[:1] + further


def safe_text(text: str, sent: list[StoredWindow]) -> str:
    """The model's text, redacted. Where we hid a secret, a word like one is hidden too."""
    text = one_line(redact(text))
    seen = " ".join(_all_words(stored.window) for stored in sent)
    if MARKER not in seen:
        return text

    def hide(found: re.Match[str]) -> str:
        word = found[0]
        if looks_secret(word) and word.lower() not in seen.lower():
            return MARKER
        return word

    return re.sub(r"[\w!#@+-]{8,}", hide, text, flags=re.ASCII)


def _all_words(window: Window) -> str:
    agents_part = f"{window.before} {window.recent_text} {window.failed} {window.worked}"
    return f"{window.said} {window.pasted} {agents_part}"


def _lesson(claim: Claim, text: str, match: quotes.Match, sent: list[StoredWindow]) -> Lesson:
    stored, evidence = match
    window = stored.window
    same_session = [other.window for other in sent if other.window.session == window.session]
    stated = _was_stated(claim, window, evidence)
    draft = Card(
        text=text,
        kind=_kind(window, stated),
        project=stored.project,
        confidence=claim.confidence,
        stated=stated,
        hold=hold_for(text, window, evidence, typed_or_ran(same_session)),
        failed=window.failed,
        worked=window.worked,
        failure=window.failure,
    )
    conflict = head(safe_text(claim.conflict or "", [stored]), _CONFLICT_CHARS)
    if conflict:
        draft = replace(draft, note=f"Conflicts with the instruction file: {conflict}")
    draft = _scoped(draft, (claim.scope or "").strip().lower(), window)
    draft = placed(draft, claim.when, claim.check)
    is_sure = evidence.source == "fix" and claim.confidence >= _PLAINLY_LASTING
    is_a_sure_fix = is_sure and plainly_worked(text, window)
    return Lesson(draft, evidence, claim.same_as or "", claim.replaces or "", is_a_sure_fix)


def _was_stated(claim: Claim, window: Window, evidence: Evidence) -> bool:
    if not (claim.explicit and evidence.source == "typed"):
        return False
    return not is_question(sentence_around(evidence.quote, window.said))


def _kind(window: Window, stated: bool) -> Kind:
    if window.kind != "turn":
        return "fix"
    if stated:
        return "rule"
    return "lesson"


def _scoped(draft: Card, claimed: str, window: Window) -> Card:
    """A card leaves its project only if the person said so."""
    if claimed == "branch" and window.branch:
        return replace(draft, scope="branch", qualifier=window.branch)
    if not says_everywhere(window.said):
        return draft
    if claimed == "global":
        return replace(draft, scope="global", project="")
    named = LANGUAGES.keys() & re.findall(r"[\w+#]+", window.said.lower())
    if claimed != "language":
        named &= {claimed}
    if len(named) == 1:
        return replace(draft, scope="language", project="", qualifier=named.pop())
    return draft
