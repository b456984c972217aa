"""Mine the corpus with a stand-in model that answers each request as it comes.

    python -m benchmarks.live TRANSCRIPTS SHARED FOLDER tuning|held-out

Each request is written to FOLDER as `request-N.json`, and the run waits for `answer-N.json`. So
each call sees the cards of the last. The cards are then written to `cards.json`, to be read.
"""

import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.measure import BIN, scratch
from benchmarks.stand_in import environment_for
from culi_learn.store.database import Database, open_database
from culi_learn.system.home import Home
from tests.support.mock_anthropic import MockAnthropic

PATIENCE_SECS = 3600


class Live(MockAnthropic):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._numbers = count(1)

    def take(self, record: dict[str, Any], raw: str) -> dict[str, Any]:
        body = record["body"]
        data = json.loads(body["messages"][0]["content"].partition("\n")[2])
        if "observations" in data:  # style is no part of these figures
            return {"json": {"cards": []}}
        number = next(self._numbers)
        request = {"system": body["system"], "schema": body["output_config"]["format"]["schema"]}
        draft = self._folder / f"draft-{number}"
        draft.write_text(json.dumps(request | {"user": data}, ensure_ascii=False))
        draft.rename(self._folder / f"request-{number}.json")
        answer = self._folder / f"answer-{number}.json"
        while not answer.exists():
            time.sleep(0.5)
        time.sleep(0.5)  # it may still be being written
        return {"text": answer.read_text()}


def project_of(file: str | Path) -> str:
    return Path(file).name.rpartition("--")[0]


def half_of(files: list[Path], half: str) -> list[Path]:
    """Every other project, by name."""
    projects = sorted({project_of(file) for file in files}, key=str.lower)
    chosen = projects[["tuning", "held-out"].index(half) :: 2]
    return [file for file in files if project_of(file) in chosen]


def cards_in(db: Database) -> list[dict[str, Any]]:
    windows = {window.id: window for window in db.windows.with_words()}
    found = []
    for card in db.cards.find():
        turns = []
        for item in db.evidence.of(card.id):
            window = windows[item.window or 0]
            body = json.loads(window.body)
            turn = {key: body[key] for key in ("before", "said", "failed", "worked") if body[key]}
            turns.append({"file": Path(window.transcript).name, "quote": item.quote, **turn})
        facts = {"id": card.id, "status": card.status, "hold": card.hold, "note": card.note}
        found.append({**facts, "kind": card.kind, "text": card.text, "turns": turns})
    return found


def main(transcripts: Path, shared: Path, folder: Path, half: str) -> None:
    folder.mkdir(parents=True)
    files = half_of(sorted(transcripts.glob("*/*.jsonl")), half)
    labels = map(json.loads, (shared / "corpus" / "labels.jsonl").read_text().splitlines())
    rules = [row for row in labels if row["label"] == "rule" and transcripts / row["file"] in files]
    (folder / "rules.json").write_text(json.dumps(rules, indent=1, ensure_ascii=False))
    with scratch() as (_, env), Live(folder) as model:
        env |= environment_for(model)
        env |= dict.fromkeys(
            ("CULI_CLI_TIMEOUT_SECS", "CULI_CLI_IDLE_TIMEOUT_SECS"), str(PATIENCE_SECS)
        )
        subprocess.run([BIN / "culi", "learn", "--ignore-caps", *files], env=env, check=True)
        with open_database(Home(env["CULI_HOME"])) as db:
            cards = cards_in(db)
    (folder / "cards.json").write_text(json.dumps(cards, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:4]), sys.argv[4])
