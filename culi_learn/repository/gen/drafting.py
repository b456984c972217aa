"""From the facts to instruction sections and cards, with a call only for what is not kept."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from culi_learn.cards import creation
from culi_learn.cards.holds import hold_reason
from culi_learn.cards.lifecycle import set_status
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Question, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.privacy import exclusions
from culi_learn.redaction.redact import redact
from culi_learn.repository.gen import prompt
from culi_learn.repository.gen.facts import Facts
from culi_learn.repository.gen.grounding import Grounds
from culi_learn.repository.gen.kept_answer import KeptAnswer
from culi_learn.run import Run
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.system.digest import digest
from culi_learn.system.errors import CuliError
from culi_learn.system.text import one_line

# Purposes, in the ledger and among the drafts.
_LINES = "gen"
_CARDS = "gen cards"

_CONFIDENCE = 0.6
_KNOWN_CARDS_SENT = 15
_FREE = "`culi gen --facts` needs no model."


class Line(NamedTuple):
    section: str
    text: str


@dataclass(frozen=True)
class Dropped:
    text: str
    why: str


@dataclass
class Draft:
    lines: list[Line] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)  # those that this run made

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def markdown(self) -> str:
        sections = []
        for name in prompt.SECTIONS:
            bullets = [f"- {line.text}" for line in self.lines if line.section == name]
            if bullets:
                sections.append("\n".join([f"## {name}", *bullets]))
        return "\n\n".join(sections)


def draft_from(run: Run, project: str, facts: Facts) -> Draft:
    """Raises CuliError if there can be no sections. Without cards there is only a note."""
    drafting = _Drafting(run, project, facts)
    drafting.draft_lines()
    try:
        drafting.extract_cards()
    except CuliError as error:
        run.summary.note(f"No cards were made; the next `culi gen` tries again. {error}")
    return drafting.draft


class _Drafting:
    def __init__(self, run: Run, project: str, facts: Facts) -> None:
        self.draft = Draft()
        self._run = run
        self._db = run.db
        self._project = project
        self._facts = facts
        self._grounds = Grounds(facts)
        self._ignored_at_start = self._ignored_folders()

    def draft_lines(self) -> None:
        request = prompt.lines_request(self._facts.data)
        kept = KeptAnswer(self._db, self._project, _LINES, digest(request.text))

        def store(answer: prompt.Lines) -> None:
            kept.save([Line(_section(line.section), _clean(line.text)) for line in answer.lines])

        if kept.load() is None:
            self._ask(Question(_LINES, request, prompt.Lines.parse, store, tier="strong"))
        for section, text in kept.load():
            if len(self.draft.lines) >= prompt.MAX_LINES:
                objection = f"only {prompt.MAX_LINES} lines are kept"
            else:
                objection = self._grounds.objection(text, self.draft.texts) or hold_reason(text)
            if objection:
                self.draft.dropped.append(Dropped(text, objection))
            else:
                self.draft.lines.append(Line(section, text))

    def extract_cards(self) -> None:
        # Only new facts are worth a call: the cards that this makes would change the full request.
        facts_alone = prompt.cards_request(self._facts.data, lines=[], cards=[])
        kept = KeptAnswer(self._db, self._project, _CARDS, digest(facts_alone.text))
        if kept.load() is not None:
            return

        def store(answer: prompt.Claims) -> None:
            kept.save([])  # the cards themselves are the answer
            self._retire_unfounded()
            for claim in answer.cards[: prompt.MAX_CARDS]:
                self._add_card(_clean(claim.text), claim.scope)

        known = [card.text for card in self._known_cards() if card.project]
        latest = known[-_KNOWN_CARDS_SENT:]
        request = prompt.cards_request(self._facts.data, lines=self.draft.texts, cards=latest)
        self._ask(Question(_CARDS, request, prompt.Claims.parse, store))

    def _add_card(self, text: str, scope: str) -> None:
        known = [card.text for card in self._known_cards()]
        objection = self._grounds.objection(text, self.draft.texts + known)
        if objection:
            self.draft.dropped.append(Dropped(text, objection))
            return
        now = time.time()
        card = Card(
            text,
            kind="lesson",
            project=self._project,
            confidence=_CONFIDENCE,
            origin=Origin.GEN,
            hold=hold_reason(text),
            id=creation.unused_id(self._db, self._project, text),
            said_at=now,
        )
        if scope == "branch" and self._facts.branch:
            card = replace(card, scope="branch", qualifier=self._facts.branch)
        evidence = Evidence("The repository's facts: `culi gen --facts`", "culi gen", now, "pasted")
        self.draft.cards.append(creation.create(self._db, card, [evidence]))

    def _retire_unfounded(self) -> None:
        """Only our own candidates: what the person approved is theirs."""
        ours = self._db.cards.find(project=self._project, status="candidate", origin=Origin.GEN)
        for card in ours:
            if card.scope == "project" and self._grounds.objection(card.text):
                set_status(self._db, card, "retired")

    def _known_cards(self) -> list[Card]:
        """Rejected and replaced cards too, so that they do not come back."""
        known = []
        for card in self._db.cards.visible_in(self._project):
            may_come_back = card.status == "retired" and not card.replaced_by
            if card.kind != "pattern" and not may_come_back:
                known.append(card)
        return known

    def _ignored_folders(self) -> list[str]:
        return exclusions.load(self._run.home, self._db).ignored.folders

    def _ask(self, question: Question[Any]) -> None:
        def may_send() -> bool:
            return self._ignored_folders() == self._ignored_at_start

        try:
            self._model.ask(replace(question, may_send=may_send))
        except Withdrawn:
            raise CuliError("The ignored folders changed meanwhile. Run this again.") from None
        except CapReached as error:
            fix = "Wait for the next UTC day, or raise `daily_usd` or `daily_calls` in the config."
            raise CuliError(f"{error} {fix}") from None
        except BackendDown as error:
            raise CuliError(f"The backend is down: {error}") from None
        except CallFailed as error:
            fix = "Run this again; `culi status --calls` has the details."
            raise CuliError(f"The model gave no usable answer: {error}. {fix}") from None

    @cached_property
    def _model(self) -> MeteredModel:
        run = self._run
        try:
            backend = choose(run.settings, automatic=False, home=run.home)
        except NoBackend as error:
            cause = str(error).replace(", so the queue is kept", "")
            raise CuliError(f"{cause}\n{_FREE}") from None
        if backend is None:
            raise CuliError(f"The backend is `offline`. Choose a model with --backend. {_FREE}")
        run.summary.backend = backend.name
        return MeteredModel(
            backend,
            run.db,
            run.settings,
            totals=run.summary.usage,
            on_heartbeat=run.progress.heartbeat,
        )


def _clean(text: str) -> str:
    return one_line(redact(text)).lstrip("-*# ")


def _section(given: str) -> str:
    name = given.capitalize()
    if name in prompt.SECTIONS:
        return name
    return prompt.SECTIONS[-1]
