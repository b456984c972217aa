"""What the database knows of cards in files: which a host loads, and which are ours to remove."""

from collections import defaultdict
from collections.abc import Iterable

from culi_learn.documents import markdown
from culi_learn.hosts import registry
from culi_learn.privacy.checkout import Checkout
from culi_learn.redaction.redact import redact
from culi_learn.store.database import Database
from culi_learn.store.exports import Export
from culi_learn.system.digest import digest


def bullet_texts(body: str) -> set[str]:
    """With and without their headings, since a card may have any of these texts."""
    texts: set[str] = set()
    for bullet in markdown.bullets(body):
        texts.update(map(redact, (bullet.text, bullet.below_first_heading, bullet.short_text)))
    return texts


def record(db: Database, checkout: Checkout) -> None:
    """Make `exports` say, from the files as they are now, which cards each host loads here."""
    if checkout.folder:
        cards = db.cards.visible_in(checkout.project)
    else:
        cards = db.cards.find()  # the user's profile is loaded in every project
    by_text = defaultdict(list)
    for card in cards:
        by_text[markdown.normalised(card.text)].append(card)
    rows = []
    for host in registry.hosts():
        for file, body in host.files.loaded(checkout.folder).items():
            for text in bullet_texts(body):
                for card in by_text[text]:
                    rows.append(Export(card.id, host.name, checkout.folder, str(file), card.text))
    db.exports.replace_folder(checkout.folder, rows)


class Written:
    """What this user has exported for a project. Only hashes are kept, so they outlive `forget`."""

    def __init__(self, db: Database, project: str) -> None:
        self._db = db
        self._project = project
        self._hashes = db.exports.written_hashes(project)

    def __contains__(self, text: str) -> bool:
        return digest(text) in self._hashes

    def add(self, texts: Iterable[str]) -> None:
        self._hashes.update(map(digest, texts))
        self._db.exports.add_written_hashes(self._project, self._hashes)
