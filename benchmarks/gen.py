"""`culi gen --facts` on a repository of 50,000 commits, beside a plain `git log`."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial

from benchmarks.measure import BIN, Command, medians, peak_mb, scratch, seconds

COMMITS = 50_000
FILES = 5000


def history() -> Iterator[str]:
    """A stream for `git fast-import`. The first commit adds every file; the others change a few."""
    chance = random.Random(1)
    paths = [f"src/part{n % 25}/area{n % 200}/file{n}.py" for n in range(FILES)]
    for number in range(COMMITS):
        message = f"{chance.choice(('feat', 'fix', 'docs'))}: change {number}"
        yield f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + number * 600} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        changed = paths
        if number > 0:
            changed = chance.sample(paths, chance.randint(1, 4))
        for path in changed:
            text = f"value = {number}\n" * 40
            yield f"M 644 inline {path}\ndata {len(text)}\n{text}\n"


def main() -> None:
    with scratch() as (root, env):
        (root / "git").symlink_to(shutil.which("git") or "git")
        repo = root / "repo"
        git = ["git", "-C", str(repo)]
        subprocess.run(["git", "init", "-q", "-b", "main", repo], env=env, check=True)
        seconds([*git, "fast-import", "--quiet"], env, "".join(history()).encode())
        seconds([*git, "reset", "--hard"], env)
        commands: dict[str, Command] = {
            "git log": [*git, "log"],
            "culi gen --facts": [BIN / "culi", "gen", "--facts", repo],
        }
        runs = {name: partial(seconds, command, env) for name, command in commands.items()}
        times = medians(runs, 5)
        for name, command in commands.items():
            ratio = times[name] / times["git log"]
            print(f"{name:<20}{times[name]:6.2f} s {ratio:5.2f}x {peak_mb(command, env):5.0f} MB")


if __name__ == "__main__":
    main()
