"""Homes side by side, steered in this process."""

import time
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from culi_learn.cards import steering
from culi_learn.cards.dictation import remembered_id
from culi_learn.cli.backup import write_backup
from culi_learn.cli.state import editable, snapshot
from culi_learn.privacy import consent, forget, ignore
from culi_learn.share.backup import collecting, file, restoring
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.system.home import Home
from culi_learn.system.place import locate


def clone(folder, name):
    """As much of a repository as the product reads."""
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\nurl = git@example.com:acme/{name}\n')
    return folder


class Machine:
    def __init__(self, world, name):
        self.root = world.root / name
        self.home = Home(self.root / "culi")
        self.env = {"CULI_HOME": self.home.root}
        self.shop = clone(self.root / "shop", "shop")
        self.blog = clone(self.root / "blog", "blog")
        self._backups = 0

    @contextmanager
    def card(self, card_id):
        with editable(self.home) as db:
            yield db, steering.find(db, card_id)

    def remember(self, text, folder=None, hold=""):
        folder = str(folder or self.shop)
        with editable(self.home) as db:
            project = db.projects.register(locate(folder))
            draft = Card(text, project=project, id=remembered_id(text, folder), hold=hold)
            return steering.remember(db, draft, "session", time.time()).id

    def edit(self, card_id, text):
        with self.card(card_id) as (db, card):
            steering.edit(db, replace(card, text=text))

    def change(self, card_id, **values):
        with self.card(card_id) as (db, card):
            db.cards.save(replace(card, **values))

    def approve(self, card_id):
        with self.card(card_id) as (db, card):
            steering.approve(db, card)

    def reject(self, card_id):
        with self.card(card_id) as (db, card):
            steering.reject(db, card)

    def guard(self, card_id, strength="block"):
        with self.card(card_id) as (db, card):
            db.checks.set(card.id, Check(pattern=["npm"]), strength)

    def unguard(self, card_id):
        self.guard(card_id, "off")

    def forget(self, card_id):
        with self.card(card_id) as (db, card):
            forget.forget(self.home, db, card)

    def ignore(self, folder):
        with editable(self.home) as db:
            ignore.ignore(self.home, db, str(folder))

    def ignores(self, folder):
        with snapshot(self.home) as db:
            return consent.is_ignored(self.home, db, str(folder))

    def backup(self):
        self._backups += 1
        path = self.root / f"backup-{self._backups}.json"
        write_backup(self.home, path)
        return path

    def restore(self, path):
        with editable(self.home) as db:
            return restoring.restore(self.home, db, file.read(path), apply=True)

    def cards(self):
        """By id, with each project's name in the place of its id."""
        with snapshot(self.home) as db:
            return {
                card.id: msgspec.structs.replace(card, project=db.projects.name_of(card.project))
                for card in collecting.cards_of(db)
            }

    def only_card(self):
        (card,) = self.cards().values()
        return card


def exchange(one, other):
    first = one.backup()
    one.restore(other.backup())
    other.restore(first)
    assert one.cards() == other.cards()
