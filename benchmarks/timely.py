"""Was the card there when the agent made the mistake? The corpus's own scorer says.

python -m benchmarks.timely TRANSCRIPTS SHARED STAND_IN_FOLDER
"""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import BIN, scratch
from benchmarks.stand_in import StandIn, environment_for


def main(transcripts: Path, shared: Path, answers: Path) -> None:
    corpus = shared / "corpus"
    with scratch() as (root, env), StandIn(answers) as model:
        project = root / "shop"
        subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
        env |= {"PATH": str(BIN)} | environment_for(model)

        def run(*command: object) -> str:
            arguments = [str(word) for word in command]
            return subprocess.check_output(arguments, env=env, cwd=project, text=True)

        def score(title: str) -> None:
            files = (transcripts, corpus / "labels.jsonl", corpus / "offences.jsonl", project)
            lines = run(sys.executable, shared / "tools" / "timely.py", *files).splitlines()
            print(f"{title}: {lines[-1]}")

        run("culi", "import", corpus / "crowded-rules.md")
        waiting = json.loads(run("culi", "cards", "--status", "candidate", "--json"))
        run("culi", "approve", *(card["id"] for card in waiting))
        score("Triggers read off the text")
        run("culi", "learn")
        if model.unanswered:
            print(f"{model.unanswered} placing requests in {answers} wait for a stand-in model.")
        else:
            score("Triggers from the stand-in model")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
