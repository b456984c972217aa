"""One run of evolve: a draft for each group of cards, and the file that each would become."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import FileChange
from culi_learn.evolve.clusters import Cluster, clusters_of
from culi_learn.evolve.drafting import Drafter
from culi_learn.hosts import extensions
from culi_learn.hosts.extensions import Extension, Installed
from culi_learn.hosts.host import Host
from culi_learn.llm.backend import Backend
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Totals, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.privacy.checkout import EVERYWHERE, checkout_at
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home

OnBackend = Callable[[Backend], None]


@dataclass(frozen=True)
class Options:
    host: Host
    everywhere: bool  # from the global cards, and not the working directory's project
    limit: int  # the most new drafts
    redo: bool
    ignore_caps: bool
    apply: bool


class Placed(NamedTuple):
    extension: Extension
    change: FileChange


@dataclass
class Evolved:
    drafts: list[Placed] = field(default_factory=list)
    usage: Totals = field(default_factory=Totals)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    capped: bool = False


def evolve(
    home: Home, db: Database, settings: Settings, options: Options, *, on_backend: OnBackend
) -> Evolved:
    """`on_backend` is told which one will draft. Stored drafts need none."""
    evolution = _Evolution(home, db, settings, options, on_backend)
    evolution.draft_what_is_due()
    evolution.place_drafts()
    evolution.note_outdated_files()
    if options.apply:
        for draft in evolution.result.drafts:
            draft.change.write()
    return evolution.result


class _Evolution:
    def __init__(
        self, home: Home, db: Database, settings: Settings, options: Options, on_backend: OnBackend
    ) -> None:
        self.result = Evolved()
        self._home = home
        self._db = db
        self._settings = settings
        self._options = options
        self._on_backend = on_backend

        if options.everywhere:
            checkout = EVERYWHERE
        else:
            checkout = checkout_at(home, db, ".")
        self._folder = checkout.folder
        self._installed = list(extensions.installed(options.host, checkout.folder))
        self._clusters = clusters_of(db, checkout.project)
        installed = [file.extension for file in self._installed]
        self._drafter = Drafter(db, checkout.project, self._clusters, installed)

    def draft_what_is_due(self) -> None:
        due = self._clusters
        if not self._options.redo:
            answers = self._drafter.answers()
            due = [cluster for cluster in due if not answers.cover(cluster)]
        try:
            for cluster in due[: self._options.limit]:
                self._draft(cluster)
        except CapReached as error:
            self.result.capped = True
            self.result.notes.append(f"{error} Run this again tomorrow, or with --ignore-caps.")
        except (BackendDown, NoBackend) as error:
            self.result.problems.append(str(error))
        left = len(due) - self._options.limit
        if left > 0:
            self.result.notes.append(f"Groups still to draft: {left}. See --limit.")

    def place_drafts(self) -> None:
        answers = self._drafter.answers()
        for cluster in self._clusters:
            if cluster.input_hash in answers.drafts:
                self._place(answers.drafts[cluster.input_hash])
            elif cluster.input_hash in answers.refusals:
                why = answers.refusals[cluster.input_hash]
                self.result.notes.append(f'No draft on "{cluster.topic}": {why}.')

    def note_outdated_files(self) -> None:
        rewritten = {draft.change.path for draft in self.result.drafts}
        for file in self._installed:
            withdrawn = []
            for card_id in file.extension.cards:
                card = self._db.cards.get(card_id)
                if card and card.status != "active":
                    withdrawn.append(card.id)
            if withdrawn and file.path not in rewritten:
                ids = ", ".join(withdrawn)
                self.result.notes.append(
                    f"{file.path} rests on withdrawn cards ({ids}). Edit or delete it."
                )

    def _draft(self, cluster: Cluster) -> None:
        try:
            self._drafter.draft(self._model, cluster)
        except Withdrawn:
            self.result.notes.append(f'The cards on "{cluster.topic}" changed meanwhile.')
        except CallFailed as error:
            self.result.problems.append(f'The draft on "{cluster.topic}" failed: {error}')

    @cached_property
    def _model(self) -> MeteredModel:
        backend = choose(self._settings, automatic=False, home=self._home)
        if backend is None:
            raise NoBackend("Drafting needs a model, but `backend` is `offline`. Choose another.")
        self._on_backend(backend)
        return MeteredModel(
            backend,
            self._db,
            self._settings,
            ignore_caps=self._options.ignore_caps,
            totals=self.result.usage,
        )

    def _place(self, draft: Extension) -> None:
        for file in self._installed:
            why = _why_in_the_way(file, draft)
            if why:
                self.result.notes.append(
                    f"{file.path} {why}, and is left alone. Rename it to get the draft."
                )
                return
        host = self._options.host
        path = extensions.path_of(host, self._folder, draft)
        try:
            change = marked_block.whole_file(path, extensions.render(host, draft))
        except UsageError as error:
            self.result.problems.append(str(error))
        else:
            self.result.drafts.append(Placed(draft, change))


def _why_in_the_way(file: Installed, draft: Extension) -> str:
    """Why a draft must not take a file's name, or ""."""
    if file.extension.name.lower() != draft.name:
        return ""
    cards = set(file.extension.cards)
    if file.untouched and cards.intersection(draft.cards):
        return ""  # it is our earlier draft of this group
    if cards and not file.untouched:
        return "was edited"
    return "is yours"
