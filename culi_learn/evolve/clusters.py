"""Groups of related active cards. Free and quick, since the worker asks after every run."""

import os
from collections import defaultdict
from dataclasses import dataclass

from culi_learn.language.words import terms
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.text import count

PURPOSE = "evolve"
LEAST_CARDS, MOST_CARDS = 3, 20
# Words that rules on any subject share.
_NO_TOPIC = frozenset(
    terms(
        "not never don doesn didn isn avoid stop only rather over without before after first "
        "last every each both one two new old same other more less run running keep put add write "
        "call set get take give change check edit ask say start need want work file folder "
        "directory line name user via through under out off unless until while where which what "
        "how why because once again even already still yet like such own directly exist "
        "der die das den dem und nicht nie immer mit für statt ein eine bitte vor nach "
        "les des une pas pour dans avec toujours jamais los las del con para por que siempre nunca "
        "使用 不要 不是 必须 总是 项目 文件 して する ない こと ます くだ ださ さい 사용 세요 하세"
    )
)


@dataclass(frozen=True)
class Cluster:
    topic: str
    cards: dict[str, str]  # id -> text

    @property
    def input_hash(self) -> str:
        return digest(*sorted(self.cards.items()))


def possible(db: Database) -> list[str]:
    """One line for each project that has a group of cards which no draft has seen."""
    lines = []
    for project in db.cards.projects_with_active_cards():
        seen = drafted(db, project)
        new = [c for c in clusters_of(db, project) if c.input_hash not in seen]
        if new and (not project or _is_usable(db, project)):
            where = db.projects.name_of(project) or "All projects"
            cards = count(len(new[0].cards), "card")
            command = "`culi evolve` there" if project else "`culi evolve --global`"
            lines.append(f'{where}: {cards} on "{new[0].topic}" could be a skill. Run {command}.')
    return lines


def drafted(db: Database, project: str) -> dict[str, str]:
    """The stored answers, by the hash of their cards."""
    return {draft.input_hash: draft.body for draft in db.drafts.of(project, PURPOSE)}


def clusters_of(db: Database, project: str) -> list[Cluster]:
    """Cards that share a topic word, the commonest word first. A card is in one group at most."""
    holders: dict[str, dict[str, str]] = defaultdict(dict)
    spelling: dict[str, str] = {}
    for card in db.cards.find(project=project, status="active"):
        if card.kind == "pattern" or card.qualifier:
            continue
        for term in terms(card.text):
            if term not in _NO_TOPIC and not term.isdigit() and len(term) > 1 + term.isascii():
                holders[stem := _stem(term)][card.id] = card.text
                spelling.setdefault(stem, term)
    clusters, taken = [], set[str]()
    for stem in sorted(holders, key=lambda stem: (-len(holders[stem]), stem)):
        free = [item for item in holders[stem].items() if item[0] not in taken][:MOST_CARDS]
        if len(free) >= LEAST_CARDS:
            clusters.append(Cluster(spelling[stem], dict(free)))
            taken.update(clusters[-1].cards)
    return clusters


def _stem(term: str) -> str:
    """Enough to join "migrate", "migrating" and "migration"."""
    for ending in ("ment", "ing", "ion", "ed", "e"):
        if term.endswith(ending) and len(term) - len(ending) >= 4:
            return term.removesuffix(ending)
    return term


def _is_usable(db: Database, project: str) -> bool:
    root = db.projects.root_of(project)
    return os.path.isdir(root) and not db.lookup.any_ignored([project], [root])
