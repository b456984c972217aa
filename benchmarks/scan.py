"""`culi scan` over the corpus, beside a bare parse of every line and headroom's scanner."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import BIN, Command, medians, peak_mb, scratch, seconds


def main(corpus: str, shared: str, headroom_python: str) -> None:
    commands: dict[str, Command] = {
        "parse_floor.py": [sys.executable, Path(shared, "tools", "parse_floor.py"), corpus],
        "culi scan": [BIN / "culi", "scan", corpus],
        "culi scan --json": [BIN / "culi", "scan", "--json", corpus],
        "headroom, scanner only": [
            headroom_python,
            Path(__file__).parent / "headroom_scan.py",
            corpus,
        ],
    }
    with scratch() as (_, env):
        times = medians({name: partial(seconds, c, env) for name, c in commands.items()}, 11)
        for name, command in commands.items():
            ratio = times[name] / times["parse_floor.py"]
            print(f"{name:<24}{times[name]:6.2f} s {ratio:5.2f}x {peak_mb(command, env):5.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
