"""Each hook with 1,000 active cards, as a multiple of a bare Python start."""

import json
import random
import subprocess
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.measure import BIN, medians, scratch, seconds
from culi_learn.queue.lock import worker_lock
from culi_learn.store.card import Card
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.system.place import locate

WORDS = (
    "invoice cart schema migration logger cache token route handler fixture deploy cluster queue "
    "worker layout theme button query index session upload image retry timeout locale bundle"
).split()
FAILURE = {"tool_input": {"command": "tool7 -x"}, "error": "bash: tool7: command not found"}
EVENTS = {
    "session start": ("SessionStart", {"source": "startup"}),
    "subagent start": ("SubagentStart", {"agent_id": "a1"}),
    "prompt": ("UserPromptSubmit", {"prompt": "add a retry to the invoice upload handler"}),
    "remember:": ("UserPromptSubmit", {"prompt": "remember: use pnpm, not npm"}),
    "before a tool": ("PreToolUse", {"tool_input": {"command": "cd web && npm ci"}}),
    "tool failure": ("PostToolUseFailure", FAILURE),
    "stop": ("Stop", {}),
}


def fill(home: Home, project_folder: Path) -> None:
    chance = random.Random(1)
    with open_database(home) as db, db.transaction():
        project = db.projects.register(locate(str(project_folder)))
        for n in range(1000):
            text = "Keep the {} {} beside the {}, not in {} {}.".format(*chance.sample(WORDS, 5))
            fix = {"kind": "fix", "failed": f"tool{n}", "worked": f"uv run tool{n}"}
            fields = fix | {"failure": "command not found"} if n < 100 else {}
            db.cards.save(Card(text, id=f"c{n:06}", project=project, status="active", **fields))
        db.guards.replace("c000500", ["npm"])


def main() -> None:
    with scratch() as (root, env):
        home, project, sessions = Home(env["CULI_HOME"]), root / "shop", count()
        subprocess.run(["git", "init", "-q", project], check=True)
        fill(home, project)

        def fire(event: str, fields: dict[str, object]) -> float:
            where = {"cwd": str(project), "transcript_path": str(root / "s.jsonl")}
            payload = {"hook_event_name": event, "session_id": f"s{next(sessions)}", **where}
            took = seconds([BIN / "culi-hook"], env, json.dumps(payload | fields).encode())
            time.sleep(0.5 * (event == "Stop"))  # the worker that it started would slow the next
            for note in Path(home.spool).iterdir():
                note.unlink()
            return took

        runs = {name: partial(fire, *event) for name, event in EVENTS.items()}
        runs["bare Python"] = partial(seconds, [sys.executable, "-c", "pass"], env)
        with worker_lock(home):
            times = medians(runs, 31)
        assert not Path(home.logs, "culi.log").exists(), "a hook failed"
    for name, took in times.items():
        print(f"{name:<24}{took * 1000:6.1f} ms {took / times['bare Python']:5.2f}x")


if __name__ == "__main__":
    main()
