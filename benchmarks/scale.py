"""How time and memory grow with the history, the queue, a transcript, and text to redact."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import BIN, medians, scratch, seconds, seconds_and_peak_mb
from culi_learn.queue import inbox
from culi_learn.redaction.redact import redact
from culi_learn.system.home import Home
from tests.support.mock_anthropic import MockAnthropic
from tests.support.sessions import Session

LEARN = [BIN / "culi", "learn", "--ignore-caps"]
# Each is a hint of some rule, repeated so that a careless pattern would backtrack.
AWKWARD = ["password", "token=", "://a:", "eyJ", "-----BEGIN PRIVATE KEY", "bearer ", "sk-", "M-t"]
AWKWARD += ["mysql ", 'secret: "', "cookie: a=", "1:aa", " -u a:curl", "password is "]


def copy_corpus(corpus: Path, folder: Path, copies: int) -> None:
    """With new ids and years, or the copies would be skipped as duplicates."""
    for copy in range(copies):
        for source in corpus.glob("*/*.jsonl"):
            data = source.read_bytes().replace(b'"timestamp":"202', b'"timestamp":"19%d' % copy)
            for key in (b"uuid", b"sessionId", b"id", b"tool_use_id", b"call_id"):
                data = data.replace(b'"%s":"' % key, b'"%s":"%d' % (key, copy))
            (folder / f"{copy}-{source.name}").write_bytes(data)


def queue_jobs(folder: Path, home: Home, jobs: int) -> None:
    for n in range(jobs):
        session = Session(folder / f"{n}.jsonl", folder / f"project-{n % 50}")
        inbox.add(home, inbox.Job(str(session.corrected(f"no, use option {n}").path)))


def growth(name: str, prepare: Callable[[Path, Home, int], list[str]]) -> None:
    """`prepare` takes a folder, a home and 1 or 10, and gives the arguments of `culi learn`."""
    results: dict[str, list[tuple[float, float]]] = {}
    for factor in (1, 10):
        with scratch() as (root, env), MockAnthropic() as model:
            env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "made-up-key"}
            (folder := root / "transcripts").mkdir()
            paths = prepare(folder, Home(env["CULI_HOME"]), factor)
            commands = {"scan": [BIN / "culi", "scan", folder], "learn": [*LEARN, *paths]}
            for label, command in commands.items():
                results.setdefault(label, []).append(seconds_and_peak_mb(command, env))
    for label, ((small, _), (large, mb)) in results.items():
        print(f"{name}, {label:<6}{large:7.1f} s {large / small:5.1f}x a tenth {mb:5.0f} MB")


def append_to_a_huge_file() -> None:
    with scratch() as (root, env):
        session = Session(root / "huge.jsonl", root).ran("ls", "x" * 50_000)
        chunk = session.path.read_bytes()
        for _ in range(500_000_000 // len(chunk)):
            session.raw(chunk)
        command = [*LEARN, "--backend", "offline"]
        seconds([*command, session.path], env)

        def appended() -> float:
            session.user("no, make it " + "very " * 200 + "blue")
            return seconds([*command, session.path], env)

        times = medians({"idle": partial(seconds, command, env), "append": appended}, 7)
    print(f"1 kB appended to 500 MB: {times['append'] / times['idle']:.2f}x an idle run")


def redaction() -> None:
    def took(piece: str, size: int) -> float:
        text, started = piece * (size // len(piece)), time.perf_counter()
        redact(text)
        return time.perf_counter() - started

    runs = {(p, n): min(took(p, n) for _ in range(3)) for p in AWKWARD for n in (10**5, 10**6)}
    ratio, piece = max((runs[p, 10**6] / runs[p, 10**5], p) for p in AWKWARD)
    print(
        f"redaction of 1 MB: at worst {ratio:.1f}x a tenth ({piece!r}), {max(runs.values()):.2f} s"
    )


def main(corpus: str) -> None:
    def history(folder: Path, _: Home, factor: int) -> list[str]:
        copy_corpus(Path(corpus), folder, factor)
        return [str(folder)]

    def backlog(folder: Path, home: Home, factor: int) -> list[str]:
        queue_jobs(folder, home, 1000 * factor)
        return []

    redaction()
    append_to_a_huge_file()
    growth("10 times the corpus", history)
    growth("10,000 queued jobs ", backlog)


if __name__ == "__main__":
    main(*sys.argv[1:])
