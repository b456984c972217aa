"""Draft one project's groups of cards. Every answer is stored, so that it is paid for once."""

import json
from dataclasses import asdict, dataclass, field, replace

from culi_learn.evolve import call
from culi_learn.evolve.clusters import PURPOSE, Cluster
from culi_learn.hosts.extensions import Extension
from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.store.database import Database
from culi_learn.store.drafts import Draft


@dataclass
class Answers:
    """Each under the hash of its group's cards."""

    drafts: dict[str, Extension] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # why a group has no draft

    def cover(self, cluster: Cluster) -> bool:
        return cluster.input_hash in self.drafts or cluster.input_hash in self.refusals


@dataclass(frozen=True)
class Drafter:
    db: Database
    project: str
    clusters: list[Cluster]
    installed: list[Extension]

    def answers(self) -> Answers:
        answers = Answers()
        for stored in self.db.drafts.of(self.project, PURPOSE):
            body = json.loads(stored.body)
            if isinstance(body, str):
                answers.refusals[stored.input_hash] = body
            else:
                answers.drafts[stored.input_hash] = Extension(**body)
        return answers

    def draft(self, model: MeteredModel, cluster: Cluster) -> None:
        """Raises what `MeteredModel.ask` raises."""
        earlier = self._earlier(cluster)
        existing = self.installed
        if earlier:
            existing = [extension for extension in existing if extension.name != earlier.name]

        def is_current() -> bool:
            return self._is_current(cluster)

        def store(answer: call.Answer) -> None:
            if not is_current():
                return
            if any(extension.name == answer.covered_by for extension in existing):
                self._keep_refusal(cluster, f"your `{answer.covered_by}` covers it")
                return
            draft = call.verified(answer, cluster)
            if draft is None:
                self._keep_refusal(cluster, "the cards do not serve one task")
            elif earlier:
                self._keep_draft(cluster, replace(draft, kind=earlier.kind, name=earlier.name))
            else:
                self._keep_draft(cluster, replace(draft, name=self._unused(draft.name)))

        request = call.request_for(cluster, existing, earlier)
        model.ask(
            Question(PURPOSE, request, call.Answer.parse, store, tier="strong", may_send=is_current)
        )

    def _is_current(self, cluster: Cluster) -> bool:
        """Whether no card was forgotten or edited, and the project is not ignored by now."""
        if self.project in self.db.exclusions.ignored_projects():
            return False
        for card_id, text in cluster.cards.items():
            card = self.db.cards.get(card_id)
            if card is None or card.text != text:
                return False
        return True

    def _keep_draft(self, cluster: Cluster, draft: Extension) -> None:
        self._keep(cluster, name=draft.name, answer=asdict(draft))

    def _keep_refusal(self, cluster: Cluster, why: str) -> None:
        self._keep(cluster, name=cluster.input_hash, answer=why)

    def _keep(self, cluster: Cluster, *, name: str, answer: object) -> None:
        for old in self.db.drafts.of(self.project, PURPOSE):
            if old.input_hash == cluster.input_hash:
                self.db.drafts.delete(self.project, PURPOSE, old.name)
        body = json.dumps(answer, ensure_ascii=False)
        self.db.drafts.save(Draft(self.project, PURPOSE, name, cluster.input_hash, body))

    def _earlier(self, cluster: Cluster) -> Extension | None:
        """Our draft that shares most cards with this group, unless another group has it."""
        drafts = self.answers().drafts
        taken = set()
        for other in self.clusters:
            if other is not cluster and other.input_hash in drafts:
                taken.add(drafts[other.input_hash].name)
        closest = None
        most_shared = 0
        for draft in (*drafts.values(), *self.installed):
            shared = len(cluster.cards.keys() & draft.cards)
            if draft.name not in taken and shared > most_shared:
                closest = draft
                most_shared = shared
        return closest

    def _unused(self, wanted: str) -> str:
        taken = {draft.name for draft in self.answers().drafts.values()}
        name = wanted
        number = 1
        while name in taken:
            number += 1
            name = f"{wanted}-{number}"
        return name
