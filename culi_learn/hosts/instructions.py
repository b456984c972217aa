"""The instruction and memory files of all hosts together."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from culi_learn.hosts import registry
from culi_learn.hosts.host import Host
from culi_learn.system.paths import is_same

_MAX_FILE_CHARS = 200_000


def hosts_by_line(root: str) -> dict[str, set[str]]:
    """Each line of instruction or memory in a project, and the hosts whose agent is told it."""
    project = Path(root)
    if not project.is_absolute():
        return {}
    told: dict[str, set[str]] = {}
    for host in registry.hosts():
        texts = list(_instructions_of(host, project).values())
        memory = host.files.memory_file(root)
        if memory:
            texts.append(_text_of(memory))
        for line in _bare_lines(texts):
            told.setdefault(line, set()).add(host.name)
    return told


def lines_by_file(root: str) -> dict[str, list[str]]:
    """The project's own instruction files, by their paths from its top."""
    project = Path(root)
    if not project.is_absolute():
        return {}
    found: dict[str, list[str]] = {}
    for host in registry.hosts():
        for file, text in _instructions_of(host, project).items():
            found.setdefault(file.relative_to(project).as_posix(), _bare_lines([text]))
    return found


def is_instruction_name(name: str) -> bool:
    """Whether a file of this name holds some host's instructions or memory, in any case."""
    stems = _instruction_stems()
    for host in registry.hosts():
        stems += [_stem(memory_name) for memory_name in host.files.memory_names]
    pattern = rf"(?:{_any_of(stems)})(?:\.local|\.override)?\.md"
    return re.fullmatch(pattern, name, re.IGNORECASE) is not None


def is_in_a_profile(file: Path) -> bool:
    """Whether a file holds the user's instructions for every project."""
    for host in registry.hosts():
        profile = Path(host.config_folder)
        if any(is_same(str(file.parent), str(folder)) for folder in (profile, profile / "rules")):
            return True
    return False


def is_for_an_agent(path: str) -> bool:
    """Whether a path in a repository, as git gives it, is an instruction file or in a host's
    folder."""
    return _agents_paths().search(path) is not None


@cache
def _agents_paths() -> re.Pattern[str]:
    folders: list[str] = []
    for host in registry.hosts():
        folders += host.files.project_folders
    file = rf"(?:{_any_of(_instruction_stems())})(?:\.\w+)?\.md$"
    return re.compile(rf"(?:^|/)(?:{file}|(?:{_any_of(folders)})/)")


def _instruction_stems() -> list[str]:
    stems = []
    for host in registry.hosts():
        stems += [_stem(name) for name in host.files.context_names]
        stems += [_stem(name) for name in host.files.profile_context_names or ()]
    return stems


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def _any_of(texts: list[str]) -> str:
    return "|".join(map(re.escape, texts))


def _instructions_of(host: Host, project: Path) -> dict[Path, str]:
    """Its own files, and those that it also loads there, as through an import."""
    texts = {}
    for pattern in host.files.instruction_patterns:
        for file in sorted(project.glob(pattern)):
            if _is_part_of(project, file):
                texts[file] = _text_of(file)
    try:
        loaded = host.files.loaded(str(project))
    except OSError:
        return texts
    for file, text in loaded.items():
        if _is_part_of(project, file) and file.name not in host.files.memory_names:
            texts.setdefault(file, text[:_MAX_FILE_CHARS])
    return texts


def _is_part_of(project: Path, file: Path) -> bool:
    """A cloned repository could link its instruction file to any private file, git's included."""
    top = os.path.realpath(project)
    target = Path(os.path.realpath(file))
    if not (file.is_relative_to(project) and target.is_relative_to(top)):
        return False
    return ".git" not in target.relative_to(top).parts


def _bare_lines(texts: Iterable[str]) -> list[str]:
    lines = [line.strip(" \t-*") for text in texts for line in text.splitlines()]
    return [line for line in dict.fromkeys(lines) if line]


def _text_of(file: Path) -> str:
    try:
        if not file.is_file():
            return ""
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(_MAX_FILE_CHARS)
    except OSError:
        return ""
