"""One run of evolve: a draft for each group of cards, and the file that each would become."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from itertools import count

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import FileChange
from culi_learn.evolve import call
from culi_learn.evolve.clusters import PURPOSE, Cluster, clusters_of, drafted
from culi_learn.hosts import extensions
from culi_learn.hosts.extensions import Extension
from culi_learn.hosts.host import Host
from culi_learn.llm.choose import NoBackend
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Question, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.privacy.checkout import Checkout
from culi_learn.store.database import Database
from culi_learn.store.drafts import Draft
from culi_learn.system.errors import UsageError


@dataclass
class Evolved:
    drafts: list[tuple[Extension, FileChange]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    capped: bool = False


class Evolution:
    def __init__(self, db: Database, checkout: Checkout, host: Host) -> None:
        self._db, self._checkout, self._host = db, checkout, host
        self._installed = list(extensions.installed(host, checkout.folder))
        self._clusters = clusters_of(db, checkout.project)
        self._result = Evolved()

    def run(self, model: Callable[[], MeteredModel], *, limit: int, redo: bool) -> Evolved:
        """`model` is called only if a draft is due, so stored drafts need no backend."""
        result, stored = self._result, self._stored()
        due = [cluster for cluster in self._clusters if redo or cluster.input_hash not in stored]
        try:
            for cluster in due[:limit]:
                self._draft(model(), cluster)
        except CapReached as error:
            result.capped = True
            result.notes.append(f"{error} Run this again tomorrow, or with --ignore-caps.")
        except (BackendDown, NoBackend) as error:
            result.problems.append(str(error))
        if due[limit:]:
            result.notes.append(f"Groups still to draft: {len(due[limit:])}. See --limit.")
        stored = self._stored()
        for cluster in self._clusters:
            if isinstance(answer := stored.get(cluster.input_hash), Extension):
                self._place(answer)
            elif answer:
                result.notes.append(f'No draft on "{cluster.topic}": {answer}.')
        self._note_outdated()
        return result

    def _stored(self) -> dict[str, Extension | str]:
        """By the hash of a group's cards: its draft, or why it has none."""
        bodies = drafted(self._db, self._checkout.project).items()
        answers = {input_hash: json.loads(body) for input_hash, body in bodies}
        return {key: a if isinstance(a, str) else Extension(**a) for key, a in answers.items()}

    def _draft(self, model: MeteredModel, cluster: Cluster) -> None:
        earlier = self._earlier(cluster)
        name = earlier.name if earlier else ""
        existing = [i.extension for i in self._installed if i.extension.name != name]

        def is_current() -> bool:
            """Whether no card was forgotten or edited, and the project is not ignored by now."""
            if self._checkout.project in self._db.exclusions.ignored_projects():
                return False
            found = filter(None, (self._db.cards.get(card) for card in cluster.cards))
            return {card.id: card.text for card in found} == cluster.cards

        def store(answer: call.Answer) -> None:
            if not is_current():
                return
            if any(extension.name == answer.covered_by for extension in existing):
                self._keep(cluster, f"your `{answer.covered_by}` covers it")
            elif not (draft := call.verified(answer, cluster)):
                self._keep(cluster, "the cards do not serve one task")
            elif earlier:
                self._keep(cluster, replace(draft, kind=earlier.kind, name=earlier.name))
            else:
                self._keep(cluster, replace(draft, name=self._unused(draft.name)))

        request = call.request_for(cluster, existing, earlier)
        try:
            parse = call.Answer.parse
            model.ask(Question(PURPOSE, request, parse, store, "strong", may_send=is_current))
        except Withdrawn:
            self._result.notes.append(f'The cards on "{cluster.topic}" changed meanwhile.')
        except CallFailed as error:
            self._result.problems.append(f'The draft on "{cluster.topic}" failed: {error}')

    def _keep(self, cluster: Cluster, answer: Extension | str) -> None:
        project = self._checkout.project
        for old in self._db.drafts.of(project, PURPOSE):
            if old.input_hash == cluster.input_hash:
                self._db.drafts.delete(project, PURPOSE, old.name)
        name = answer.name if isinstance(answer, Extension) else cluster.input_hash
        body = json.dumps(answer, default=asdict, ensure_ascii=False)
        self._db.drafts.save(Draft(project, PURPOSE, name, cluster.input_hash, body))

    def _earlier(self, cluster: Cluster) -> Extension | None:
        """Our draft that shares most cards with this group, unless another group has it."""
        stored = {key: a for key, a in self._stored().items() if isinstance(a, Extension)}
        others = {other.input_hash for other in self._clusters if other is not cluster}
        taken = {draft.name for key, draft in stored.items() if key in others}
        ours = [*stored.values(), *(installed.extension for installed in self._installed)]
        shared = [(len(cluster.cards.keys() & e.cards), e) for e in ours if e.name not in taken]
        most, draft = max(shared, key=lambda pair: pair[0], default=(0, None))
        return draft if most else None

    def _unused(self, name: str) -> str:
        taken = {draft.name for draft in self._stored().values() if isinstance(draft, Extension)}
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(name for name in names if name not in taken)

    def _place(self, draft: Extension) -> None:
        path = extensions.path_of(self._host, self._checkout.folder, draft)
        for other in self._installed:
            is_ours = other.untouched and set(other.extension.cards) & set(draft.cards)
            if other.extension.name.lower() == draft.name and not is_ours:
                why = "was edited" if other.extension.cards and not other.untouched else "is yours"
                self._result.notes.append(
                    f"{other.path} {why}, and is left alone. Rename it to get the draft."
                )
                return
        try:
            change = marked_block.whole_file(path, extensions.render(self._host, draft))
        except UsageError as error:
            self._result.problems.append(str(error))
        else:
            self._result.drafts.append((draft, change))

    def _note_outdated(self) -> None:
        rewritten = {change.path for _, change in self._result.drafts}
        for other in self._installed:
            cards = filter(None, (self._db.cards.get(card) for card in other.extension.cards))
            gone = [card.id for card in cards if card.status != "active"]
            if gone and other.path not in rewritten:
                self._result.notes.append(
                    f"{other.path} rests on withdrawn cards ({', '.join(gone)}). Edit or delete it."
                )
