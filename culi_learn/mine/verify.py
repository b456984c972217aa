"""Turn the model's claims into lessons that code has verified."""

import re

from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.cards.lifecycle import Lesson
from culi_learn.language.programming import LANGUAGES
from culi_learn.mine import quotes
from culi_learn.mine.prompt import Claim
from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import MARKER, looks_secret, redact
from culi_learn.signals.grounding import agrees, hold_for, is_question, sentence_around
from culi_learn.signals.window import Window
from culi_learn.store.card import Card, Evidence, Kind, Scope
from culi_learn.system.text import head, one_line

LEAST_CONFIDENCE = 0.6

_EVERYWHERE = (
    r"(?i)\b(?:(?:all|every|any|each|other|across)\W+(?:\w+\W+){0,3}(?:projects?|repos?"
    r"|repositor\w+"
    r"|codebases?)|everywhere|anywhere|global(?:ly)?|(?:whatever|whichever|matter (?:the"
    r"|which|what))"
    r" (?:the )?(?:project|repo)|überall|(?:all|jede)\w* (?:\w+ )?(?:projekt|repo)\w*|partout"
    r"|tous (?:\w+ )?projets|(?:todos|tutti) (?:\w+ ){0,2}(?:proyectos|projetos|progetti)"
    r"|всех (?:\w+ )?проект\w*|везде|(?:mọi|tất cả(?: các)?) dự án)\b"
    r"|所有.{0,4}[项項]目|每个项目|任何项目|全局|(?:全て|すべて|どの|全)の?プロジェクト"
    r"|모든 ?프로젝트"
)
_ALL_OVER_THIS_ONE = r"(?i)\b(?:everywhere|anywhere|globally) (?:\w+ ){0,2}(?:this|the|our|here)\b"


def lessons_from(claim: Claim, sent: list[StoredWindow]) -> list[Lesson]:
    """One lesson for each window that holds the claim's quote; none if the claim is dropped."""
    text = safe_text(claim.text, sent)
    if claim.confidence < LEAST_CONFIDENCE or not 0 < len(text) <= MAX_CARD_CHARS:
        return []
    matches = quotes.find(claim.quote, sent)
    # "use yarn" also occurs in "don't use yarn" and in "why did you use yarn?".
    matches = [match for match in matches if agrees(text, match[0].window, match[1])] or matches[:1]
    found = [_lesson(claim, text, *match) for match in matches]
    # A short quote also occurs in turns that teach nothing; those are not witnesses.
    return [lesson for lesson in found if not lesson.draft.hold] or found[:1] + [
        lesson for lesson in found[1:] if len(lesson.evidence.quote) > 20
    ]


def safe_text(text: str, sent: list[StoredWindow]) -> str:
    """The model's text, redacted. Where we hid a secret, a word like one is hidden too."""
    text = one_line(redact(text))
    seen = " ".join(
        f"{w.said} {w.pasted} {w.before} {w.failed} {w.worked}" for w in (s.window for s in sent)
    )
    if MARKER not in seen:
        return text

    def hide(word: re.Match[str]) -> str:
        return MARKER if looks_secret(word[0]) and word[0].lower() not in seen.lower() else word[0]

    return re.sub(r"[\w!#@+-]{8,}", hide, text, flags=re.ASCII)


def _lesson(claim: Claim, text: str, stored: StoredWindow, evidence: Evidence) -> Lesson:
    window, typed = stored.window, evidence.source == "typed"
    stated = typed and claim.explicit
    stated = stated and not is_question(sentence_around(evidence.quote, window.said))
    kind: Kind = "fix" if window.kind != "turn" else "rule" if stated else "lesson"
    scope, qualifier = _scope((claim.scope or "").strip().lower(), window)
    conflict = head(safe_text(claim.conflict or "", [stored]), 200)
    draft = Card(
        text=text,
        kind=kind,
        scope=scope,
        project=stored.project if scope in ("project", "branch") else "",
        qualifier=qualifier,
        confidence=claim.confidence,
        stated=stated,
        hold=hold_for(text, window, evidence),
        note=conflict and f"Conflicts with the instruction file: {conflict}",
        failed=window.failed,
        worked=window.worked,
        failure=window.failure,
    )
    return Lesson(draft, evidence, claim.same_as or "", claim.replaces or "")


def _scope(claimed: str, window: Window) -> tuple[Scope, str]:
    """A card leaves its project only if the person said so."""
    if claimed == "branch" and window.branch:
        return "branch", window.branch
    if re.search(_EVERYWHERE, re.sub(_ALL_OVER_THIS_ONE, "", window.said)):
        if claimed == "global":
            return "global", ""
        said = set(re.findall(r"[\w+#]+", window.said.lower()))
        named = [name for name in LANGUAGES if name in said and claimed in (name, "language")]
        if len(named) == 1:
            return "language", named[0]
    return "project", ""
