"""Run the real hook and worker on a copy of `state.example`, with no key and no model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from culi_learn.queue.lock import worker_lock
from culi_learn.system.home import Home

EXAMPLE = Path(__file__).parent.parent / "state.example"
BIN = Path(sys.executable).parent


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


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(shutil.copytree(EXAMPLE, Path(scratch, "culi")))
        env = {"HOME": scratch, "CULI_HOME": str(home), "PATH": str(BIN)}
        env |= {name: os.environ[name] for name in ("TERM", "LANG") if name in os.environ}
        payload = {
            "hook_event_name": "SessionEnd",
            "session_id": "shop-wednesday",
            "transcript_path": str(home / "transcripts" / "shop-wednesday.jsonl"),
            "cwd": "/work/shop",
        }
        print(
            "Two jobs are waiting. A third session ends, and the hook starts the worker.",
            flush=True,
        )
        subprocess.run([BIN / "culi-hook"], input=json.dumps(payload).encode(), env=env, check=True)
        wait_for_worker(home)
        for command in ("cards", "status"):
            print(f"\n$ culi {command}", flush=True)
            subprocess.run([BIN / "culi", command], env=env, check=True)


if __name__ == "__main__":
    main()
