"""Install the package outside the checkout in each supported way, and run the main job with it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
UV = Path(sys.executable).with_name("uv")


def run(*command: object, **options: object) -> str:
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def with_pip(source: str, folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--no-compile", source)
    return folder / "venv/bin/culi"


def with_uv(source: str, folder: Path) -> Path:
    env = os.environ | {"UV_TOOL_DIR": f"{folder}/tools", "UV_TOOL_BIN_DIR": f"{folder}/bin"}
    run(UV, "tool", "install", "--system-certs", "--python", sys.executable, source, env=env)
    return folder / "bin/culi"


def main_job(culi: Path, folder: Path) -> None:
    """Install, end a session through the registered hook, and get its card in the next."""
    here = {"env": {"HOME": str(folder), "PATH": str(folder / "nothing")}, "cwd": folder}
    assert run(culi, "--version", **here).startswith("culi-learn ")
    run(culi, "install", "--host", "claude", "--backend", "offline", "--yes", **here)
    hooks = json.loads((folder / ".claude/settings.json").read_text())["hooks"]
    transcript = shutil.copy(CHECKOUT / "state.example/transcripts/shop-monday.jsonl", folder)
    records = map(json.loads, Path(transcript).read_text().splitlines())
    project = next(record["cwd"] for record in records if "cwd" in record)

    def fire(event: str) -> str:
        payload = {"hook_event_name": event, "transcript_path": str(transcript), "cwd": project}
        line = hooks[event][0]["hooks"][0]["command"]
        quick_half = line.partition(" || ")[0]  # which must need no help from the launcher
        return run("/bin/sh", "-c", quick_half, input=json.dumps(payload), **here)

    fire("SessionEnd")
    deadline = time.monotonic() + 120
    while not (cards := json.loads(run(culi, "cards", "--json", **here))):
        assert time.monotonic() < deadline, "no card was learned"
        time.sleep(0.5)
    run(culi, "approve", cards[0]["id"], **here)
    assert cards[0]["id"] in fire("SessionStart")
    assert "slowly" not in run(culi, "doctor", **here)
    for command in ("report", "uninstall"):
        run(culi, command, **here)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run(UV, "build", "--system-certs", "--out-dir", scratch, CHECKOUT)
        wheel = str(next(Path(scratch).glob("*.whl")))
        for kind, source in (("wheel", wheel), ("git URL", f"git+{CHECKOUT.as_uri()}")):
            for install in (with_pip, with_uv):
                folder = Path(tempfile.mkdtemp(dir=scratch))
                main_job(install(source, folder), folder)
                print(f"{kind}, {install.__name__.replace('_', ' ')}: the main job runs")


if __name__ == "__main__":
    main()
