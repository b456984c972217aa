"""Cards put straight into a world's database."""

from dataclasses import replace
from pathlib import Path

from culi_learn.cards import creation
from culi_learn.cards.delivery.selection import Selection
from culi_learn.cli.state import snapshot
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.system.place import locate

RELEASE = [
    "Bump the version in `pyproject.toml` before a release.",
    "Tag each release with `git tag -s`.",
    "Release notes go in CHANGES.md.",
]


def stock(*texts, folder=".", **fields):
    """Active cards of the project in `folder`. Returns their ids."""
    with open_database(Home()) as db, db.transaction():
        project = db.projects.register(locate(str(Path(folder).resolve())))
        wide = fields.get("scope") in ("global", "language")
        fields = {"status": "active", "project": "" if wide else project, **fields}
        ids = []
        for text in texts:
            ids.append(db.cards.save(Card(text, id=creation.unused_id(db, text), **fields)).id)
            db.evidence.add(ids[-1], Evidence("my private words", "s1", 1.0))
        return ids


def alter(card_id, **fields):
    with open_database(Home()) as db:
        db.cards.save(replace(db.cards.get(card_id), **fields))


def sql(statement, *values):
    with open_database(Home()) as db:
        db._sql.run(statement, *values)


def left_to_hooks(host, folder="."):
    with snapshot(Home()) as db:
        selection = Selection(db.index(), str(Path(folder).resolve()), host)
        return sorted(card.text for card in selection.holding() if not selection.is_in_files(card))


def drafted(ids, texts=RELEASE, kind="skill", name="cut-release", **fields):
    """A script entry in which the model packages the cards, one step each."""
    steps = [{"text": text, "cards": [card]} for card, text in zip(ids, texts, strict=True)]
    answer = {"kind": kind, "name": name, "description": f"Use for {name}.", "covered_by": None}
    return {"json": {**answer, "steps": steps, **fields}, "match": ids[0]}
