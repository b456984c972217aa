"""A team's cards in mining: its rules are not learned twice, and a correction of one is told."""

from dataclasses import replace

from culi_learn.cards.lifecycle import Lesson
from culi_learn.language.stance import contradicts, is_near_duplicate, is_opposed
from culi_learn.run import Run
from culi_learn.share.team import joined
from culi_learn.store.card import Card


def team_cards(run: Run, project: str) -> list[Card]:
    team = joined.roster_of(run.home, run.db, project)
    if team is None:
        return []
    return [found.card for found in team.cards]


def beside(run: Run, theirs: list[Card], lessons: list[Lesson]) -> list[Lesson]:
    """The lessons that are news beside the team's cards."""
    kept = []
    for lesson in lessons:
        if any(_repeats(lesson, card) for card in theirs):
            continue
        rival = next((card for card in theirs if _goes_against(lesson, card)), None)
        if rival:
            lesson = replace(lesson, draft=replace(lesson.draft, overrides=rival.id), replaces="")
            run.summary.note(
                f"A correction contradicts the team's {rival.id}, and will win for you alone. "
                f"`culi edit {rival.id}` and `culi sync` change it for all."
            )
        kept.append(lesson)
    return kept


def _repeats(lesson: Lesson, card: Card) -> bool:
    draft = lesson.draft
    if draft.is_wider_than(card) or card.id == lesson.replaces:
        return False
    if card.id == lesson.same_as:
        return not is_opposed(card.text, draft.text)
    return is_near_duplicate(card.text, draft.text)


def _goes_against(lesson: Lesson, card: Card) -> bool:
    if card.status == "rejected":
        return False
    if card.id == lesson.same_as:
        return is_opposed(card.text, lesson.draft.text)
    return card.id == lesson.replaces or contradicts(card.text, lesson.draft.text)
