"""Write a report from made-up data, for the picture in the README: example_report.py OUT.html"""

import json
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from culi_learn.cards import creation
from culi_learn.cards.view import iso
from culi_learn.reports.audit import audit
from culi_learn.reports.page.figures import figures
from culi_learn.reports.page.html_page import render
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database, open_database
from culi_learn.store.windows import Loop, NewWindow
from culi_learn.system.config import Settings
from culi_learn.system.home import Home
from culi_learn.system.place import Place

DAY = 86_400
# text, quote, project, status, deliveries
CARDS = [
    ("Never push unless asked.", "don't push unless I ask", "", "active", 58),
    ("Use pnpm, not npm.", "no, we use pnpm here", "shop", "active", 41),
    ("Run tests with `uv run pytest`.", "uv run pytest -x", "billing", "active", 17),
    ("Keep money in integer cents.", "never floats for money, cents", "billing", "active", 16),
    ("Put new endpoints under api/v2.", "v1 is frozen, use api/v2", "shop", "candidate", 0),
]
LOOPS = [
    Loop("billing", "pytest -x", "uv run pytest -x", "command not found", 7, 18_400),
    Loop("shop", "docker-compose up db", "docker compose up db", "command not found", 4, 6_900),
]
# command, and how many days ago
PUSHES = [("git push", 41), ("git push -u origin checkout", 27.1), ("git push origin main", 4.1)]


def add_window(db: Database, kind: str, at: float, cue: str, project: str, body: str = "") -> None:
    window = db.windows.add(NewWindow("", project, "", "", kind, at, cue, False, 0, body))
    db.windows.mark_mined(window, at)


def add_days(db: Database, project: str, now: float) -> None:
    """Twelve weeks with ever fewer corrections, and one dear day."""
    chance = random.Random(3)
    for back in range(84):
        at = now - back * DAY
        for _ in range(chance.randint(0, 2) + back // 16):
            add_window(db, "turn", at, "correction", project)
        if back == 27:
            usd = 0.43
        else:
            usd = chance.uniform(0.01, 0.09)
        day = time.strftime("%Y-%m-%d", time.gmtime(at))
        db.calls.add(day, "mine", usd, {})


def add_loops(db: Database, projects: dict[str, str], now: float) -> None:
    for loop in LOOPS:
        body = {
            "failed": loop.failed,
            "worked": loop.worked,
            "failure": loop.failure,
            "repeats": loop.times,
            "wasted_tokens": loop.wasted_tokens,
        }
        add_window(db, "loop", now, "loop", projects[loop.project], json.dumps(body))


def add_cards(db: Database, projects: dict[str, str], now: float) -> None:
    for text, quote, project, status, deliveries in CARDS:
        card_id = creation.unused_id(db, text)
        card = Card(text, scope="global", status=status, confidence=0.9, id=card_id)
        card = replace(card, created_at=now - 27 * DAY)
        if project:
            card = replace(card, scope="project", project=projects[project])
        db.cards.save(card)
        db.evidence.add(card.id, Evidence(quote, "first", now - 27 * DAY))
        for session in range(deliveries):
            db.deliveries.record([card.id], str(session), now - 20 * DAY)
    again = Evidence("again: no pushing until I say so", "1", now - 4 * DAY, window=1)
    db.evidence.add(db.cards.find()[0].id, again)


def fill(db: Database) -> None:
    now = time.time()
    projects = {}
    for name in ("shop", "billing"):
        projects[name] = db.projects.register(Place("", [f"remote:example.com/acme/{name}"]))
    add_days(db, projects["shop"], now)
    add_loops(db, projects, now)
    add_cards(db, projects, now)


def write_session(file: Path) -> None:
    records = []
    for command, days in PUSHES:
        common = {"sessionId": "1", "cwd": "/shop", "timestamp": iso(time.time() - days * DAY)}
        call = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": command}
        records.append({"type": "assistant", "message": {"content": [call]}, **common})
        records.append({"type": "user", "message": {"content": [result]}, **common})
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, open_database(Home(folder)) as database:
        with database.transaction():
            fill(database)
        session = Path(folder, "session.jsonl")
        write_session(session)
        audited = audit(Home(folder), database, lambda *_: None, paths=[str(session)])
        page = render(figures(database, Settings(), audited))
        Path(sys.argv[1]).write_text(page, encoding="utf-8")
