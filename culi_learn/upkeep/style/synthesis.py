"""Once enough is observed, one strong call proposes style cards. Code keeps those that the
observations back."""

import time
from dataclasses import replace

from culi_learn.cards import lifecycle
from culi_learn.cards.clock import DAY_SECS
from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.lifecycle import Changes, Lesson
from culi_learn.llm.metered import CallFailed, MeteredModel, Question
from culi_learn.privacy import consent
from culi_learn.redaction.redact import redact
from culi_learn.run import Run
from culi_learn.signals.grounding import ungrounded
from culi_learn.signals.window import Window
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.database import Database
from culi_learn.store.observations import Observation
from culi_learn.store.runs import StyleMark
from culi_learn.system.text import one_line

_LEAST_OBSERVATIONS = 3
_LEAST_SESSIONS = 2
_NEW_FOR_A_CALL = 15
_WAIT_SECS = 7 * DAY_SECS
_LATEST_OBSERVATIONS = 60  # keeps the call's worst case within the background share
_LATEST_CARDS = 15
_MOST_PROPOSALS = 6
_CONFIDENCE = 0.7


def synthesise_if_due(run: Run, model: MeteredModel, *, force: bool) -> None:
    last_call = run.db.runs.style.get()
    observations = run.db.observations.latest(_LATEST_OBSERVATIONS)
    new = [seen for seen in observations if seen.id > last_call["observation"]]
    if not new:
        if force:
            run.summary.note("Style was not synthesised: no observation is new.")
        return
    if not _could_show_a_taste(observations):
        if force:
            run.summary.note("Style was not synthesised: it takes 3 observations from 2 sessions.")
        return

    now = time.time()
    waiting_since = last_call["at"] or new[0].mined_at or now
    waited_secs = abs(now - waiting_since)  # the clock may have been ahead
    if force or len(new) >= _NEW_FOR_A_CALL or waited_secs >= _WAIT_SECS:
        _synthesise(run, model, observations, background=not force)


def _could_show_a_taste(observations: list[Observation]) -> bool:
    sessions = {seen.session for seen in observations}
    return len(observations) >= _LEAST_OBSERVATIONS and len(sessions) >= _LEAST_SESSIONS


def _synthesise(
    run: Run, model: MeteredModel, observations: list[Observation], *, background: bool
) -> None:
    from culi_learn.upkeep.style import prompt  # loads pydantic

    db = run.db
    done = StyleMark(observation=observations[-1].id, at=time.time())
    by_id = {seen.id: seen for seen in observations}
    cards = _style_cards_beside(db, observations)

    def may_send() -> bool:
        consent.catch_up(run.home, db)
        if run.is_paused() or not db.observations.ids().issuperset(by_id):
            return False
        return all(db.cards.get(card.id) for card in cards)

    def store(proposals: prompt.Proposals) -> None:
        # The person may have forgotten or ignored some of them while the call was in flight.
        still_kept = db.observations.ids().intersection(by_id)
        changes = Changes()
        for proposal in proposals.cards[:_MOST_PROPOSALS]:
            cited = dict.fromkeys(proposal.observations)
            support = [by_id[number] for number in cited if number in still_kept]
            lessons = _lessons(proposal.text, support, same_as=proposal.same_as or "")
            lifecycle.absorb(db, lessons, changes, review_first=run.settings.review_first)
        run.summary.style += changes.created
        db.runs.style.set(done)

    question = Question(
        purpose="style",
        request=prompt.request(observations, cards),
        parse=prompt.Proposals.parse,
        store=store,
        tier="strong",
        background_share=background,
        may_send=may_send,
    )
    try:
        model.ask(question)
    except CallFailed:
        db.runs.style.set(done)  # or every run would pay for the same failure
        raise


def _style_cards_beside(db: Database, observations: list[Observation]) -> list[Card]:
    """The latest of those that are for these projects, or for all."""
    projects = {seen.project for seen in observations}
    projects.add("")
    cards = [card for card in db.cards.find(kind="style") if card.project in projects]
    return cards[-_LATEST_CARDS:]


def _lessons(proposed: str, support: list[Observation], *, same_as: str) -> list[Lesson]:
    """One lesson for each witness, or none if the proposal does not stand."""
    text = one_line(redact(proposed))
    # Two observations of one turn are one witness.
    by_turn = {seen.window: seen for seen in support}
    witnesses = list(by_turn.values())
    if not text or len(text) > MAX_CARD_CHARS or not _could_show_a_taste(witnesses):
        return []

    said = " ".join(seen.quote for seen in witnesses)
    hold = ungrounded(text, Window("turn", "", (), "", 0, said=said)) or hold_reason(text)
    draft = Card(text, kind="style", confidence=_CONFIDENCE, origin=Origin.STYLE, hold=hold)
    projects = {seen.project for seen in witnesses}
    if len(projects) == 1:
        draft = replace(draft, scope="project", project=witnesses[0].project)
    else:  # a card is global only if the person says so
        draft = replace(draft, scope="global", hold=hold or Hold.SEEN_IN_PROJECTS)

    lessons = []
    for seen in witnesses:
        evidence = Evidence(seen.quote, seen.session, seen.at, source="typed", window=seen.window)
        lessons.append(Lesson(draft, evidence, same_as=same_as))
    return lessons
