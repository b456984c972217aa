"""Groups of related active cards. Free and quick, since the worker asks after every run."""

import os
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from culi_learn.language.stems import stem
from culi_learn.language.stop_words import IN_ANY_RULE
from culi_learn.language.words import terms
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.text import count

PURPOSE = "evolve"
LEAST_CARDS = 3
MOST_CARDS = 20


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
        seen = {draft.input_hash for draft in db.drafts.of(project, PURPOSE)}
        new = [cluster for cluster in clusters_of(db, project) if cluster.input_hash not in seen]
        if not new:
            continue
        if not project:
            command = "`culi evolve --global`"
        elif _is_usable(db, project):
            command = "`culi evolve` there"
        else:
            continue
        where = db.projects.name_of(project) or "All projects"
        cards = count(len(new[0].cards), "card")
        lines.append(f'{where}: {cards} on "{new[0].topic}" could be a skill. Run {command}.')
    return lines


def clusters_of(db: Database, project: str) -> list[Cluster]:
    """Cards that share a topic word, the commonest word first. A card is in one group at most."""
    cards_with: dict[str, dict[str, str]] = defaultdict(dict)  # by stem
    first_spelling: dict[str, str] = {}
    for card in db.cards.find(project=project, status="active"):
        if card.kind == "pattern" or card.qualifier:
            continue
        for term in filter(_names_a_topic, terms(card.text)):
            topic = stem(term)
            cards_with[topic][card.id] = card.text
            first_spelling.setdefault(topic, term)

    clusters = []
    taken: set[str] = set()
    for topic in sorted(cards_with, key=lambda topic: (-len(cards_with[topic]), topic)):
        free = {card: text for card, text in cards_with[topic].items() if card not in taken}
        if len(free) >= LEAST_CARDS:
            cards = dict(islice(free.items(), MOST_CARDS))
            clusters.append(Cluster(first_spelling[topic], cards))
            taken.update(cards)
    return clusters


def _names_a_topic(term: str) -> bool:
    if term in IN_ANY_RULE or term.isdigit():
        return False
    if term.isascii():
        return len(term) >= 3
    return len(term) >= 2  # an unspaced script comes in pairs of characters


def _is_usable(db: Database, project: str) -> bool:
    root = db.projects.root_of(project)
    return os.path.isdir(root) and not db.exclusions.is_ignored(project, root)
