"""Erase a card, and its words wherever the home holds them. Only hashes stay."""

import json
import re
from pathlib import Path
from typing import Any

from culi_learn.base.digest import digest
from culi_learn.base.home import Home, remove, write_atomic
from culi_learn.cards import table
from culi_learn.cards.card import Card
from culi_learn.queue import cursors
from culi_learn.store import exclusions
from culi_learn.store.database import Database

_GAP = "[forgotten]"
_SHORTEST_PHRASE = 6  # "no" occurs everywhere, and gives nothing away
_JSON_COLUMNS = {"windows": "body", "transcripts": "state", "meta": "value", "calls": "receipt"}


def forget(home: Home, db: Database, card: Card) -> None:
    evidence = table.evidence_of(db, card.id)
    phrases = [card.text.rstrip(".。"), *(e.quote for e in evidence), card.failed, card.worked]
    spelled = (p.split() for p in phrases if len(p.encode()) >= _SHORTEST_PHRASE)
    words = re.compile("|".join(r"\s+".join(map(re.escape, p)) for p in spelled) or "(?!)", re.I)
    with db.transaction():
        db.run(
            "DELETE FROM cards WHERE id = ?1 OR origin = 'promotion' AND status != 'active' "
            "AND id IN (SELECT copy.card FROM evidence own JOIN evidence copy "
            "USING (window, quote) WHERE own.card = ?1)",
            card.id,
        )
        db.run("DELETE FROM drafts WHERE ? IN ('', project) AND body != ''", card.project)
        for item in evidence:
            if item.window is None:  # a `remember:` prompt, which may not have been read yet
                exclusions.add(db, "dictation", digest(item.session, item.quote))
                for window in _turns_saying(db, item.session, words):
                    _erase_window(db, window, words)
            else:
                _erase_window(db, item.window, words)
        for name, column in _JSON_COLUMNS.items():
            for row, stored in db.rows(f"SELECT rowid, {column} FROM {name} WHERE {column} != ''"):
                value = json.loads(stored)
                if (scrubbed := _scrubbed(value, words)) != value:
                    sql = f"UPDATE {name} SET {column} = ? WHERE rowid = ?"
                    db.run(sql, json.dumps(scrubbed), row)
        db.run("INSERT INTO card_terms (card_terms) VALUES ('rebuild')")
    db.wipe_free_space()
    remove(home.report)
    for log in Path(home.logs).glob("culi.log*"):
        write_atomic(str(log), words.sub(_GAP, log.read_text("utf-8", "replace")).encode())


def _turns_saying(db: Database, session: str, words: re.Pattern[str]) -> list[int]:
    sql = "SELECT id, body FROM windows WHERE session = ? AND kind = 'turn' AND body != ''"
    return [id_ for id_, body in db.rows(sql, session) if words.search(json.loads(body)["said"])]


def _erase_window(db: Database, window: int, words: re.Pattern[str]) -> None:
    # A turn that no model has seen loses only the phrases: it may teach something else too.
    db.run(
        "UPDATE windows SET status = 'forgotten', body = '' "
        "WHERE id = ? AND NOT (status = 'pending' AND kind = 'turn')",
        window,
    )
    db.run("DELETE FROM observations WHERE window = ?", window)
    for row, quote in db.rows("SELECT rowid, quote FROM evidence WHERE window = ?", window):
        db.run("UPDATE evidence SET quote = ? WHERE rowid = ?", words.sub(_GAP, quote), row)
    # The agent's reply often repeats the words in its own way.
    transcript = db.value("SELECT transcript FROM windows WHERE id = ?", window)
    db.run(
        "UPDATE windows SET body = json_set(body, '$.before', '') WHERE body != '' AND id = "
        "(SELECT min(id) FROM windows WHERE transcript = ? AND id > ? AND kind = 'turn')",
        *(transcript, window),
    )
    cursors.drop_agent_words(db, "path = ?", transcript)


def _scrubbed(value: Any, words: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(item, words) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item, words) for item in value]
    return words.sub(_GAP, value) if isinstance(value, str) else value
