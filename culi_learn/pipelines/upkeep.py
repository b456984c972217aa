"""Free housekeeping: decay, expiry and purging, at most once a day."""

import time
from dataclasses import replace
from pathlib import Path

from culi_learn.cards import table
from culi_learn.cards.card import Card
from culi_learn.cards.lifecycle import set_status
from culi_learn.pipelines.run import Run
from culi_learn.queue import cursors

_DAY_SECS = 86_400
_KEPT_SECS = 30 * _DAY_SECS  # candidates, mined windows and sessions' records
_OBSERVATIONS_KEPT_SECS = 90 * _DAY_SECS
_RECEIPTS_KEPT_SECS = 400 * _DAY_SECS
_GRACE_SECS = 14 * _DAY_SECS
_HALF_LIFE_SECS = 120 * _DAY_SECS
_LEAST_CONFIDENCE = 0.4


def upkeep(run: Run) -> None:
    db, now = run.db, time.time()
    with db.transaction():
        last = db.get("upkeep_at", 0)
        if 0 <= now - last < _DAY_SECS:
            return
        for card in table.select(db, "status = 'active' AND NOT stated AND kind != 'pattern'"):
            if (idle := now - max(last, card.renewed_at + _GRACE_SECS)) > 0:
                confidence = round(card.confidence * 0.5 ** (idle / _HALF_LIFE_SECS), 4)
                card = table.save(db, replace(card, confidence=confidence))
                if confidence < _LEAST_CONFIDENCE:
                    _retire(run, card, "It faded for want of new evidence.")
        for card in table.select(db, "status = 'candidate' AND renewed_at < ?", now - _KEPT_SECS):
            _retire(run, card, "It expired after 30 days without new evidence.")
        _purge(run, now)
        db.put("upkeep_at", now)
    for folder, names in (("sessions", "*"), ("inbox", "*.tmp"), ("spool", "*.tmp")):
        for file in Path(run.home.root, folder).glob(names):
            if file.stat().st_mtime < now - _KEPT_SECS:
                file.unlink(missing_ok=True)


def _retire(run: Run, card: Card, why: str) -> None:
    set_status(run.db, replace(card, note=why), "retired")
    run.summary.retired += 1


def _purge(run: Run, now: float) -> None:
    db = run.db
    mined_before = "SELECT id FROM windows WHERE mined_at < ?"
    db.run(
        f"DELETE FROM observations WHERE window IN ({mined_before})", now - _OBSERVATIONS_KEPT_SECS
    )
    db.run(
        "UPDATE windows SET status = 'purged', body = '' WHERE status = 'mined' AND mined_at < ?",
        now - _KEPT_SECS,
    )
    # A cursor's state holds the agent's last words, which go with the windows.
    wordless = "SELECT transcript FROM windows GROUP BY transcript HAVING max(body != '') = 0"
    cursors.drop_agent_words(db, f"path IN ({wordless})")
    oldest_day = time.strftime("%Y-%m-%d", time.gmtime(now - _RECEIPTS_KEPT_SECS))
    db.run("DELETE FROM calls WHERE day < ?", oldest_day)
