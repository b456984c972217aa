"""One mining call, and the second transaction: settle it, store its cards, mark its windows."""

from contextlib import suppress
from functools import partial

from culi_learn.cards import lifecycle, recurrence
from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.cards.lifecycle import Lesson
from culi_learn.llm.backend import Request
from culi_learn.llm.ledger import MINING
from culi_learn.llm.metered import MeteredModel, Question, Withdrawn
from culi_learn.mine import live, quotes, team_lessons, windows
from culi_learn.mine.prompt import Answer, Observation
from culi_learn.mine.related import request_for
from culi_learn.mine.verify import safe_text, verified
from culi_learn.mine.windows import StoredWindow
from culi_learn.privacy import consent
from culi_learn.run import Run
from culi_learn.signals.grounding import foreign
from culi_learn.store.card import Card

_MAX_OBSERVATIONS = 5


def mine(run: Run, model: MeteredModel, window_ids: list[int]) -> None:
    """If the person excludes some of the windows before a try, the rest go without them."""
    while True:
        sent = windows.load(run.db, window_ids)
        if not sent or run.is_paused():
            return
        theirs = team_lessons.team_cards(run, sent[0].project)
        request = request_for(run.db, sent, theirs)
        window_ids = [stored.id for stored in sent]
        store = partial(_store, run, window_ids, theirs)
        may_send = partial(_may_send, run, sent, theirs, request)
        with suppress(Withdrawn):
            model.ask(Question(MINING, request, Answer.parse, store, may_send=may_send))
            return


def _may_send(run: Run, sent: list[StoredWindow], theirs: list[Card], request: Request) -> bool:
    consent.catch_up(run.home, run.db)
    if run.is_paused():
        return False
    # Two projects can prove to be one meanwhile, which changes no word of the request.
    now = windows.load(run.db, (stored.id for stored in sent))
    if [stored.window for stored in now] != [stored.window for stored in sent]:
        return False
    own = {card["id"] for card in request.data["cards"]} - {card.id for card in theirs}
    return all(map(run.db.cards.get, own))


def _store(run: Run, window_ids: list[int], theirs: list[Card], answer: Answer) -> None:
    # The person may have forgotten or ignored some of it while the call was in flight.
    sent = windows.load(run.db, window_ids)
    lessons = []
    dropped = 0
    for of_one_claim in verified(answer.lessons, sent):
        lessons += of_one_claim
        if not of_one_claim:
            dropped += 1
    lessons = team_lessons.beside(run, theirs, lessons)
    lifecycle.absorb(run.db, lessons, run.summary, review_first=run.settings.review_first)
    for observation in answer.style[:_MAX_OBSERVATIONS]:
        _observe(run, sent, observation)
    windows.mark_mined(run.db, sent)
    for transcript in {stored.transcript for stored in sent}:
        run.db.transcripts.reset_attempts(transcript)
        live.record_call(run.db, transcript)
    run.summary.dropped += dropped
    for lesson in lessons:
        _note(run, lesson)


def _note(run: Run, lesson: Lesson) -> None:
    """Notes are logged, so they name a card by its id, and hold none of its words."""
    window = lesson.evidence.window
    for derived in run.db.evidence.derived_from(window):
        if lesson.draft.note:
            run.summary.note(f"{derived.card}: {lesson.draft.note}")
        card = run.db.cards.get(derived.card)
        if card and run.db.deliveries.is_repeat(card.id, window):
            run.summary.note(f"{card.id}: {recurrence.advice(run.db, card)}")


def _observe(run: Run, sent: list[StoredWindow], observation: Observation) -> None:
    text = safe_text(observation.text, sent)
    matches = quotes.find(observation.quote, sent)
    if not matches or not 0 < len(text) <= MAX_CARD_CHARS:
        return
    stored, evidence = matches[0]
    if evidence.source != "typed" or foreign(text, stored.window):
        return
    if run.db.observations.add(stored.project, text, evidence):
        run.summary.style_obs += 1
