"""From the facts to instruction sections and cards, with a call only for what is not kept."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from culi_learn.cards import creation
from culi_learn.cards.holds import hold_reason
from culi_learn.cards.lifecycle import set_status
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Question, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.privacy import exclusions
from culi_learn.redaction.redact import redact
from culi_learn.repository.gen import drafts, prompt
from culi_learn.repository.gen.answer import Claims, Lines
from culi_learn.repository.gen.facts import Facts
from culi_learn.repository.gen.grounding import Grounds
from culi_learn.run import Run
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.system.digest import digest
from culi_learn.system.errors import CuliError
from culi_learn.system.text import one_line

_LINES, _CARDS = "gen", "gen cards"  # purposes, in the ledger and among the drafts
_CONFIDENCE = 0.6
_FREE = "`culi gen --facts` needs no model."


@dataclass
class Draft:
    lines: list[tuple[str, str]] = field(default_factory=list)  # each with its section
    dropped: list[dict[str, str]] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)  # those that this run made

    @property
    def markdown(self) -> str:
        sections = {
            name: "\n".join(f"- {text}" for section, text in self.lines if section == name)
            for name in prompt.SECTIONS
        }
        return "\n\n".join(f"## {name}\n{body}" for name, body in sections.items() if body)


def generate(run: Run, project: str, facts: Facts) -> Draft:
    """Raises CuliError if there can be no sections. Without cards there is only a note."""
    generation = _Generation(run, project, facts)
    generation.draft_lines()
    try:
        generation.extract_cards()
    except CuliError as error:
        run.summary.note(f"No cards were made; the next `culi gen` tries again. {error}")
    return generation.draft


class _Generation:
    def __init__(self, run: Run, project: str, facts: Facts) -> None:
        self.run, self.db, self.project, self.facts = run, run.db, project, facts
        self.grounds, self.draft = Grounds(facts), Draft()
        self._ignored_at_start = self._ignored_folders()

    def draft_lines(self) -> None:
        request = prompt.lines_request(self.facts.data)
        key = self.project, _LINES, digest(request.text)

        def store(answer: Lines) -> None:
            lines = [(line.section.capitalize(), _clean(line.text)) for line in answer.lines]
            drafts.save(self.db, *key, [(_section(name), text) for name, text in lines])

        if drafts.load(self.db, *key) is None:
            self._ask(Question(_LINES, request, Lines.parse, store, tier="strong"))
        for section, text in drafts.load(self.db, *key):
            objection = self.grounds.objection(text, self._told()) or hold_reason(text)
            if len(self.draft.lines) >= prompt.MAX_LINES:
                objection = f"only {prompt.MAX_LINES} lines are kept"
            if self._passes(text, objection):
                self.draft.lines.append((section, text))

    def extract_cards(self) -> None:
        key = self.project, _CARDS, digest(prompt.cards_request(self.facts.data, [], []).text)

        def store(answer: Claims) -> None:
            drafts.save(self.db, *key, [])
            self._retire_unfounded()
            for claim in answer.cards[: prompt.MAX_CARDS]:
                self._add_card(_clean(claim.text), claim.scope)

        if drafts.load(self.db, *key) is None:
            known = [card.text for card in self._known() if card.project][-15:]
            request = prompt.cards_request(self.facts.data, self._told(), known)
            self._ask(Question(_CARDS, request, Claims.parse, store))

    def _add_card(self, text: str, scope: str) -> None:
        said = [*self._told(), *(card.text for card in self._known())]
        if not self._passes(text, self.grounds.objection(text, said)):
            return
        now, branch = time.time(), self.facts.data.get("branch", {}).get("name")
        card = Card(
            text,
            kind="lesson",
            project=self.project,
            confidence=_CONFIDENCE,
            origin=Origin.GEN,
            hold=hold_reason(text),
            id=creation.unused_id(self.db, self.project, text),
            said_at=now,
        )
        if scope == "branch" and branch:
            card = replace(card, scope="branch", qualifier=branch)
        evidence = Evidence("The repository's facts: `culi gen --facts`", "culi gen", now, "pasted")
        self.draft.cards.append(creation.create(self.db, card, [evidence]))

    def _retire_unfounded(self) -> None:
        """Only our own candidates: what the person approved is theirs."""
        for card in self.db.cards.find(project=self.project, status="candidate", origin=Origin.GEN):
            if card.scope == "project" and self.grounds.objection(card.text):
                set_status(self.db, card, "retired")

    def _known(self) -> list[Card]:
        """Rejected cards too, so that they do not come back."""
        cards = self.db.cards.visible_in(self.project)
        return [
            c for c in cards if c.kind != "pattern" and (c.status != "retired" or c.replaced_by)
        ]

    def _ignored_folders(self) -> list[str]:
        return exclusions.load(self.run.home, self.db).ignored.folders

    def _told(self) -> list[str]:
        return [text for _, text in self.draft.lines]

    def _passes(self, text: str, objection: str) -> bool:
        if objection:
            self.draft.dropped.append({"text": text, "why": objection})
        return not objection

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
        run = self.run
        try:
            backend = choose(run.settings, automatic=False, home=run.home)
        except NoBackend as error:
            cause = str(error).replace(", so the queue is kept", "")
            raise CuliError(f"{cause}\n{_FREE}") from None
        if backend is None:
            raise CuliError(f"The backend is `offline`. Choose a model with --backend. {_FREE}")
        run.summary.backend = backend.name
        totals, heartbeat = run.summary.usage, run.progress.heartbeat
        return MeteredModel(backend, run.db, run.settings, totals=totals, on_heartbeat=heartbeat)


def _clean(text: str) -> str:
    return one_line(redact(text)).lstrip("-*# ")


def _section(name: str) -> str:
    return name if name in prompt.SECTIONS else prompt.SECTIONS[-1]
