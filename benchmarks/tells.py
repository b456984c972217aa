"""When would checks have told the agent? It draws firings for a model to judge.

    python -m benchmarks.tells TRANSCRIPTS SHARED STAND_IN_FOLDER

Each labelled rule becomes a card in the project that taught it, and so does each bullet of the
instruction files that Codex's sessions hold. The stand-in's placing answers draft the checks, the
back-test chooses those that tell, and `culi audit` replays them.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import BIN, scratch
from benchmarks.stand_in import StandIn, environment_for
from culi_learn.cards import creation
from culi_learn.cards.admission import Intake
from culi_learn.cards.dictation import MAX_CARD_CHARS
from culi_learn.cards.view import iso
from culi_learn.documents import markdown
from culi_learn.redaction.redact import redact
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database, open_database
from culi_learn.system import quick_json
from culi_learn.system.digest import digest
from culi_learn.system.home import Home

OPENER = "# AGENTS.md instructions"
DRAWN = 40
SAID_CHARS = 600


class Firing(NamedTuple):
    key: str
    shown: dict[str, Any]  # to the judge
    is_first_in_session: bool


def add_rules(db: Database, transcripts: Path, labels: Path) -> None:
    sessions = {window.transcript: window.session for window in db.windows.with_words()}
    with db.transaction():
        for label in map(json.loads, labels.read_text().splitlines()):
            path = str(transcripts / label["file"])
            if label.get("lesson") and path in sessions:
                text = label["lesson"]
                project = db.transcripts.cursor(path).project
                card_id = creation.unused_id(db, text)
                card = Card(text, id=card_id, project=project, status="active", stated=True)
                creation.create(db, card, [Evidence(text, sessions[path], 0)])


def add_instructions(db: Database, transcripts: Path) -> None:
    intake = Intake(db)
    with db.transaction():
        for path in sorted(transcripts.glob("codex/*.jsonl")):
            project = db.transcripts.cursor(str(path)).project
            for bullet in markdown.bullets(instructions_in(path)):
                if project and len(bullet.text) <= MAX_CARD_CHARS:
                    intake.admit(Card(redact(bullet.text), project=project, status="active"))


def instructions_in(transcript: Path) -> str:
    for line in transcript.read_bytes().splitlines():
        if OPENER.encode() in line:
            for part in json.loads(line).get("payload", {}).get("content") or ():
                if part.get("text", "").startswith(OPENER):
                    return part["text"]
    return ""


def firings(db: Database, audit: dict[str, Any]) -> list[Firing]:
    turns = defaultdict(list)
    for window in db.windows.with_words():
        body = json.loads(window.body)
        if body["said"]:
            turns[window.session].append((iso(body["at"]), body["said"][:SAID_CHARS]))
    found: dict[str, Firing] = {}
    for card in audit["cards"]:
        told = set()
        for breach in card["breaches"]:
            session = breach["session"]
            key = digest(card["text"], session, breach["excerpt"])[:8]
            if card["strength"] == "tell" and key not in found:
                before = [said for at, said in sorted(turns[session]) if at <= breach["at"]]
                shown = {"rule": card["text"], "said": before[-2:], "action": breach["excerpt"]}
                found[key] = Firing(key, shown, is_first_in_session=session not in told)
                told.add(session)
    return [found[key] for key in sorted(found)]


def report(found: list[Firing], answers: Path) -> None:
    """The hook tells of a card once between compactions, so the first ones are what agents get."""
    drawn = random.Random(1).sample(found, min(DRAWN, len(found)))
    first = [firing for firing in found if firing.is_first_in_session]
    to_judge = {firing.key: firing.shown for firing in drawn + first}
    (answers / "firings.json").write_text(json.dumps(to_judge, indent=1, ensure_ascii=False))
    welcome = quick_json.read(str(answers / "welcome.json"))
    if not welcome.keys() >= to_judge.keys():
        print(f"Judge each of {answers / 'firings.json'} as true or false, in welcome.json.")
        return
    for name, chosen in (("drawn", drawn), ("that are the first in a session", first)):
        print(f"Welcome: {sum(welcome[firing.key] for firing in chosen)} of {len(chosen)} {name}.")


def main(transcripts: Path, shared: Path, answers: Path) -> None:
    with scratch() as (_, env), StandIn(answers) as model:
        env |= environment_for(model)
        home = Home(env["CULI_HOME"])

        def culi(*arguments: str | Path) -> Any:
            return json.loads(
                subprocess.check_output([BIN / "culi", *arguments, "--json"], env=env)
            )

        culi("learn", transcripts, "--ignore-caps")
        with open_database(home) as db:
            add_rules(db, transcripts, shared / "corpus" / "labels.jsonl")
            add_instructions(db, transcripts)
        culi("learn", "--ignore-caps")
        if model.unanswered:
            print(f"{model.unanswered} placing requests in {answers} wait for a stand-in model.")
            return
        audit = culi("audit", transcripts)
        with open_database(home) as db:
            found = firings(db, audit)
    telling = [card for card in audit["cards"] if card["strength"] == "tell"]
    print(f"{len(audit['cards'])} checks, of which {len(telling)} tell; {len(found)} firings.")
    report(found, answers)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
