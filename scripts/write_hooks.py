"""Write the files in hooks/ from the table that `culi install` uses."""

import json
from pathlib import Path

from culi_learn.hosts.hook_entries import EVENTS, PROGRAM, group, shell_line

FOLDER = Path(__file__).parents[1] / "hooks"
FILES = {"claude": "hooks.json", "codex": "codex.json", "gemini": "gemini.json"}


def content(host: str) -> str:
    command = shell_line(PROGRAM, host, *["--plugin"] * (host == "claude"))
    hooks = {event: [group(host, matcher, command)] for event, matcher in EVENTS[host].items()}
    return json.dumps({"hooks": hooks}, indent=2) + "\n"


if __name__ == "__main__":
    for name, file in FILES.items():
        (FOLDER / file).write_text(content(name))
