"""The whole loop on a copy of `state.example`: the real hook and worker, no key and no model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from culi_learn.queue.lock import worker_lock
from culi_learn.system.home import Home

EXAMPLE = Path(__file__).parent.parent / "state.example"
BIN = Path(sys.executable).parent
PROJECT = "/work/shop"  # as in the example's transcripts


def wait_for_worker(home: Path) -> None:
    deadline = time.monotonic() + 60
    while any((home / "inbox").glob("*.json")):
        if time.monotonic() > deadline:
            sys.exit("The worker did not finish:\n" + (home / "logs" / "culi.log").read_text())
        time.sleep(0.1)
    while True:
        with worker_lock(Home(home)) as free:
            if free:
                return
        time.sleep(0.1)


def tell(text: str) -> None:
    print(f"\n{text}", flush=True)


def culi(env: dict[str, str], *arguments: str) -> None:
    tell(f"$ culi {' '.join(arguments)}")
    subprocess.run([BIN / "culi", *arguments], env=env, stdin=subprocess.DEVNULL, check=True)


def fire(env: dict[str, str], event: str, **fields: object) -> dict[str, str]:
    """Run the hook as Claude Code would, and show what the agent is told."""
    payload = {"hook_event_name": event, "session_id": "shop-thursday", "cwd": PROJECT, **fields}
    output = subprocess.check_output(
        [BIN / "culi-hook"], input=json.dumps(payload).encode(), env=env
    )
    reply = json.loads(output or "{}").get("hookSpecificOutput", {})
    if "additionalContext" in reply:
        print(reply["additionalContext"], flush=True)
    if "permissionDecisionReason" in reply:
        print(f"Denied: {reply['permissionDecisionReason']}", flush=True)
    return reply


def learn(home: Path, env: dict[str, str]) -> dict[str, str]:
    """Returns the id of each new card, by its text."""
    tell("1. Two jobs are waiting. A third session ends, and the hook starts the worker.")
    transcript = str(home / "transcripts" / "shop-wednesday.jsonl")
    fire(env, "SessionEnd", session_id="shop-wednesday", transcript_path=transcript)
    wait_for_worker(home)
    culi(env, "cards")
    cards = json.loads(subprocess.check_output([BIN / "culi", "cards", "--json"], env=env))
    return {card["text"]: card["id"] for card in cards}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(shutil.copytree(EXAMPLE, Path(scratch, "culi")))
        env = {"HOME": scratch, "CULI_HOME": str(home), "PATH": str(BIN)}
        env |= {name: os.environ[name] for name in ("TERM", "LANG") if name in os.environ}
        call = partial(fire, env, "PreToolUse")
        cards = learn(home, env)

        tell("2. With no model, cards wait for you. Approve them, and guard the one about dist/.")
        culi(env, "approve", *cards.values())
        culi(env, "guard", next(card for text, card in cards.items() if "dist/" in text), "--yes")

        tell("3. The next session starts.")
        fire(env, "SessionStart", source="startup")

        tell("4. Much later, the agent runs `npm install zod`. The card for that comes again.")
        told = call(tool_name="Bash", tool_input={"command": "npm install zod"})

        tell("5. The agent tries to edit dist/bundle.js.")
        edit = {"file_path": f"{PROJECT}/dist/bundle.js", "old_string": "Buy", "new_string": "Pay"}
        stopped = call(tool_name="Edit", tool_input=edit)

        culi(env, "why", "--session")
        if "pnpm" not in told.get("additionalContext", "") or "permissionDecision" not in stopped:
            sys.exit("The card did not come, or the guard did not stop the edit.")


if __name__ == "__main__":
    main()
