"""The installed hook lines, with many cards in one project, as multiples of a bare Python start."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks import installed
from benchmarks.measure import BIN, medians, scratch, seconds
from culi_learn.queue.lock import worker_lock
from culi_learn.store.card import Card
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.home import Home
from culi_learn.system.place import locate

ROUNDS = 31
WORDS = (
    "invoice cart schema migration logger cache token route handler fixture deploy cluster queue "
    "worker layout theme button query index session upload image retry timeout locale bundle"
).split()
PROMPT = "add a retry to the invoice upload handler"
IDLE = {"tool_name": "Bash", "tool_input": {"command": "ls -la docs | head"}, "tool_response": ""}
IDLE_IN_CURSOR = IDLE | {"tool_name": "Shell", "cursor_version": "3", "tool_output": "{}"}
IDLE_IN_A_PLUGIN = {"tool": "bash", "input": IDLE["tool_input"]}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "docs/a.txt", "new_string": "x"}}
COMMIT = {"tool_name": "Bash", "tool_input": {"command": "git status"}}
FAILURE = {"tool_name": "Bash", "tool_input": {"command": "tool7 -x"}, "error": "command not found"}
# name -> the host, each event that it fires for this moment, and the payload's fields
Moments = dict[str, tuple[str, list[str], dict[str, Any]]]
TURNS: Moments = {
    "session start": ("claude", ["SessionStart"], {"source": "startup"}),
    "prompt": ("claude", ["UserPromptSubmit"], {"prompt": PROMPT}),
}
IDLE_CALLS: Moments = {
    "no match, Claude Code": ("claude", ["PreToolUse", "PostToolUse"], IDLE),
    "no match, Codex": ("codex", ["PreToolUse", "PostToolUse"], IDLE),
    "no match, Gemini CLI": (
        "gemini",
        ["BeforeTool", "AfterTool"],
        IDLE | {"tool_name": "run_shell_command"},
    ),
    "no match, Cursor": ("cursor", ["preToolUse", "postToolUse"], IDLE_IN_CURSOR),
    "no match, Copilot CLI": ("copilot", ["PreToolUse", "PostToolUse"], IDLE),
    "no match, OpenCode": ("opencode", ["tool_use", "tool_result"], IDLE_IN_A_PLUGIN),
    "no match, pi": ("pi", ["tool_use", "tool_result"], IDLE_IN_A_PLUGIN),
}
OTHERS: Moments = {
    "no match, an edit": ("claude", ["PreToolUse", "PostToolUse"], EDIT),
    "a call that gets cards": ("claude", ["PreToolUse", "PostToolUse"], COMMIT),
    "tool failure": ("claude", ["PostToolUseFailure"], FAILURE),
    "subagent start": ("claude", ["SubagentStart"], {"agent_id": "a1"}),
    "remember:": ("claude", ["UserPromptSubmit"], {"prompt": "remember: use pnpm, not npm"}),
    "stop": ("claude", ["Stop"], {}),
}


def fill(home: Home, project_folder: Path, cards: int) -> None:
    """A tenth are fixes, a tenth are not placed, and a tenth have a check that tells."""
    chance = random.Random(1)
    with open_database(home) as db, db.transaction():
        project = db.projects.register(locate(str(project_folder)))
        for n in range(cards):
            words = chance.sample(WORDS, 5)
            text = "Keep the {} {} beside the {}, not in {} {}.".format(*words)
            command = chance.choice([f"tool{n} run", "git commit"])
            triggers = Triggers((command,), (f"src/{words[0]}{n % 40}/*.py",), tuple(words[:3]))
            fields: dict[str, Any] = {"triggers": triggers, "placed_by": PlacedBy.MODEL}
            if n % 10 == 7:
                fields = {"kind": "fix", "failed": f"tool{n}", "worked": f"uv run tool{n}"}
                fields["failure"] = "command not found"
            elif n % 10 == 8:
                fields = {}
            db.cards.save(Card(text, id=f"c{n:06}", project=project, status="active", **fields))
            if n % 10 == 9:
                db.checks.set(f"c{n:06}", Check(pattern=[f"tool{n} --force"]), Strength.TELL)


def share(project_folder: Path, files: int) -> None:
    chance = random.Random(2)
    (project_folder / ".culi").mkdir()
    for n in range(files):
        first, second = chance.sample(WORDS, 2)
        front = f"scope: project\nwhen:\n  commands:\n  - task{n}\n  words:\n  - {first}"
        text = f"---\n{front}\n---\n\nName each {first} of task{n} after its {second}.\n"
        (project_folder / ".culi" / f"{n}.md").write_text(text)


def measure(
    title: str, cards: int, moments: Moments, *, guard: bool = False, team_files: int = 0
) -> None:
    with scratch() as (root, env):
        home = Home(env["CULI_HOME"])
        project = root / "shop"
        sessions = count()
        subprocess.run(["git", "init", "-q", project], check=True)
        fill(home, project, cards)
        culi = partial(subprocess.run, env=env, cwd=project, check=True, capture_output=True)
        hosts = ",".join(installed.FILES)
        culi([BIN / "culi", "install", "--host", hosts, "--backend", "offline", "-y"])
        if guard:
            culi([BIN / "culi", "guard", "c000500", "--pattern", "npm"])
        if team_files:
            share(project, team_files)
            culi([BIN / "culi", "sync", "--yes"])

        def fire(host: str, events: list[str], fields: dict[str, Any]) -> float:
            payload = {"cwd": str(project), "transcript_path": str(root / "s.jsonl"), **fields}
            payload["workspace_roots"] = [str(project)]
            payload["session_id"] = f"s{next(sessions)}"
            took = 0.0
            for event in events:
                stdin = json.dumps(payload | {"hook_event_name": event}).encode()
                for command in installed.commands(root, host, event, fields.get("tool_name", "")):
                    took += seconds(command, env, stdin)
            if "Stop" in events:
                time.sleep(0.5)  # the worker that it started would slow the next
            for note in Path(home.spool).iterdir():
                note.unlink()
            return took

        def after_a_pull() -> float:
            (project / ".culi" / "0.md").touch()
            return fire(*TURNS["session start"])

        runs: dict[str, Callable[[], float]] = {}
        for name, moment in moments.items():
            runs[name] = partial(fire, *moment)
        if team_files:
            runs["the first after a pull"] = after_a_pull
        runs["bare Python"] = partial(seconds, [sys.executable, "-c", "pass"], env)
        with worker_lock(home):
            times = medians(runs, ROUNDS)
        assert not Path(home.logs, "culi.log").exists(), "a hook failed"
    print(title)
    for name, took in times.items():
        print(f"  {name:<26}{took * 1000:6.1f} ms {took / times['bare Python']:5.2f}x")


if __name__ == "__main__":
    measure("1,000 cards", 1000, TURNS | IDLE_CALLS | OTHERS)
    measure("1,000 cards and a guard", 1000, IDLE_CALLS, guard=True)
    in_claude = TURNS | {"no match, Claude Code": IDLE_CALLS["no match, Claude Code"]}
    measure("1,000 cards and 100 of a team", 1000, in_claude, team_files=100)
    measure("1,000 cards and 1,000 of a team", 1000, in_claude, team_files=1000)
    measure("10,000 cards", 10_000, TURNS | IDLE_CALLS)
