"""Time whole processes in a scratch home. Only ratios within one run mean anything."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
Command = Sequence[str | Path]


@contextmanager
def scratch() -> Iterator[tuple[Path, dict[str, str]]]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        yield root, {"HOME": str(root), "CULI_HOME": str(root / "culi"), "PATH": str(root)}


def seconds(command: Command, env: dict[str, str], stdin: bytes = b"") -> float:
    started = time.perf_counter()
    subprocess.run(command, env=env, input=stdin, capture_output=True, check=True)
    return time.perf_counter() - started


def medians(runs: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The runs take turns, after one round to warm up, so that noise falls on all alike."""
    results = [{name: run() for name, run in runs.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(result[name] for result in results) for name in runs}


def peak_mb(command: Command, env: dict[str, str]) -> float:
    return seconds_and_peak_mb(command, env, every_secs=0.01)[1]


def seconds_and_peak_mb(
    command: Command, env: dict[str, str], every_secs: float = 0.05
) -> tuple[float, float]:
    """The most that the process and its children held together. Shared pages count once (PSS)."""
    peak, null, started = 0, subprocess.DEVNULL, time.perf_counter()
    with psutil.Popen(command, env=env, stdin=null, stdout=null, stderr=null) as root:
        while root.poll() is None:
            with suppress(psutil.Error):
                sizes = (p.memory_full_info() for p in (root, *root.children(recursive=True)))
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
            time.sleep(every_secs)
    assert root.returncode == 0, command
    return time.perf_counter() - started, peak / 1e6
