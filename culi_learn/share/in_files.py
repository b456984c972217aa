"""What the database knows of cards in files: which a host loads, and which are ours to remove."""

from collections import defaultdict
from collections.abc import Iterable

from culi_learn.cards import table
from culi_learn.documents import markdown
from culi_learn.hosts.folders import HOST_NAMES
from culi_learn.hosts.loading import loaded
from culi_learn.privacy.checkout import Checkout
from culi_learn.redaction.redact import redact
from culi_learn.store.database import Database
from culi_learn.system.digest import digest


def bullet_texts(body: str) -> set[str]:
    return {redact(bullet.text) for bullet in markdown.bullets(body)}


def record(db: Database, checkout: Checkout) -> None:
    """Make `exports` say, from the files as they are now, which cards each host loads here."""
    by_text = defaultdict(list)
    for card in table.visible_in(db, checkout.project) if checkout.folder else table.select(db):
        by_text[markdown.normalised(card.text)].append(card)
    rows = [
        {
            "card": card.id,
            "host": host,
            "folder": checkout.folder,
            "file": str(file),
            "text": card.text,
        }
        for host in HOST_NAMES
        for file, body in loaded(host, checkout.folder).items()
        for text in bullet_texts(body)
        for card in by_text.get(text, ())
    ]
    with db.transaction():
        db.run("DELETE FROM exports WHERE folder = ?", checkout.folder)
        for row in rows:
            if db.value("SELECT 1 FROM cards WHERE id = ?", row["card"]):  # not just forgotten
                db.upsert("exports", row)


class Written:
    """What this user has exported for a project. Only hashes are kept, so they outlive `forget`."""

    def __init__(self, db: Database, project: str) -> None:
        self._db, self._key = db, f"exported:{project}"
        self._hashes = set(db.get(self._key, []))

    def __contains__(self, text: str) -> bool:
        return digest(text) in self._hashes

    def add(self, texts: Iterable[str]) -> None:
        with self._db.transaction():
            self._hashes.update(self._db.get(self._key, []), map(digest, texts))
            self._db.put(self._key, sorted(self._hashes))
