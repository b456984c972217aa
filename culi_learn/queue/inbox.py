"""Jobs: requests to read a transcript."""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from culi_learn.queue.publish import publish_job
from culi_learn.system import paths
from culi_learn.system.home import Home, json_names, read_bytes, remove, rename

_MAX_JOB_BYTES = 1_000_000


@dataclass(frozen=True)
class Job:
    transcript_path: str  # a relative path starts at the home
    session_id: str = ""
    cwd: str = ""
    # The repository as an earlier release's hook saw it. Today's hook leaves a sighting.
    root: str = ""
    aliases: list[str] = field(default_factory=list)
    live: bool = False  # the session may still be going
    automatic: bool = False  # nobody asked, so only what the hook has seen is read
    parent: str = ""  # for a subagent, the transcript of its session
    backend: str = ""  # the one that the person chose for this job; no other may take it
    remine_at: float = 0.0  # when the `--from-start` run that this belongs to began
    name: str = ""  # the file in the inbox

    @property
    def key(self) -> str:
        """The transcript's identity, which survives compression."""
        return self.transcript_path.removesuffix(".zst")


_DEFAULTS = asdict(Job(""))


@dataclass(frozen=True)
class Listing:
    jobs: list[Job]
    corrupt: list[str]


def add(home: Home, job: Job) -> Job:
    content = {key: value for key, value in asdict(job).items() if value and key != "name"}
    return replace(job, name=publish_job(home, content))


def read(home: Home, folder: str, names: Iterable[str] | None = None) -> Listing:
    if names is None:
        names = json_names(folder)
    listing = Listing([], [])
    for name in names:
        try:
            listing.jobs.append(_load(home, Path(folder, name)))
        except FileNotFoundError:
            continue
        except (OSError, ValueError, RecursionError):
            listing.corrupt.append(name)
    return listing


def read_all(home: Home) -> list[Job]:
    """The queued jobs and the parked ones."""
    return read(home, home.inbox).jobs + read(home, home.parked).jobs


def _load(home: Home, file: Path) -> Job:
    if file.stat().st_size > _MAX_JOB_BYTES or not file.is_file():
        raise ValueError("not a job")
    content = json.loads(read_bytes(file))
    if not isinstance(content, dict) or not content.get("transcript_path"):
        raise ValueError("not a job")
    if content.get("swept"):  # an earlier release's word for it
        content["automatic"] = True
    job = Job(**_known_values(content))
    if not all(isinstance(alias, str) for alias in job.aliases):
        raise ValueError("not a job")
    if "\0" in job.transcript_path:  # which `realpath` refuses, but not on Windows
        raise ValueError("not a job")
    path = os.path.realpath(home.path(job.transcript_path))
    return replace(job, transcript_path=path, name=file.name)


def _known_values(content: dict[str, Any]) -> dict[str, Any]:
    """Keys of a later release are passed over, so that its hook can feed this worker."""
    known = {}
    for key, default in _DEFAULTS.items():
        value = content.get(key)
        if not value:
            continue
        if type(value) is not type(default):
            raise ValueError("not a job")
        known[key] = value
    json.dumps(known, ensure_ascii=False).encode()  # fails on lone surrogates, as SQLite would
    return known


def merged(jobs: Iterable[Job]) -> list[Job]:
    """One job per transcript, asking for all that its jobs asked. It has no name if it is new."""
    by_transcript: dict[str, Job] = {}
    for job in jobs:
        key = paths.key(job.key)
        if key in by_transcript:
            job = _joined(by_transcript[key], job)
        by_transcript[key] = job
    return list(by_transcript.values())


def _joined(first: Job, second: Job) -> Job:
    better_placed = second
    if first.aliases or (first.cwd and not second.aliases):
        better_placed = first
    joined = replace(
        better_placed,
        session_id=first.session_id or second.session_id,
        live=first.live and second.live,
        automatic=first.automatic and second.automatic,
        parent=first.parent or second.parent,
        backend=second.backend or first.backend,
        remine_at=second.remine_at or first.remine_at,
        name=first.name,
    )
    if joined == first:
        return first
    return replace(joined, name="")


def compact(home: Home, jobs: list[Job]) -> list[Job]:
    """Leave one file per transcript. The merged job is published before the others go."""
    kept = []
    for job in merged(jobs):
        if not job.name:
            job = add(home, job)
        kept.append(job)
    names = {job.name for job in kept}
    for job in jobs:
        if job.name not in names:
            finish(home, job)
    return kept


def waited_secs(home: Home, job: Job) -> float:
    return time.time() - os.path.getmtime(os.path.join(home.inbox, job.name))


def finish(home: Home, job: Job) -> None:
    remove(os.path.join(home.inbox, job.name))


def park(home: Home, name: str) -> None:
    rename(os.path.join(home.inbox, name), os.path.join(home.parked, name))


def unpark(home: Home, name: str) -> None:
    rename(os.path.join(home.parked, name), os.path.join(home.inbox, name))
