"""The instruction and memory files of all hosts together."""

import re
from functools import cache
from pathlib import Path, PurePosixPath

from culi_learn.hosts import registry

_MAX_FILE_CHARS = 200_000


def instruction_lines(root: str) -> list[str]:
    """What any host already tells its agent in a project."""
    project = Path(root)
    if not project.is_absolute():
        return []
    lines = []
    for file in [*_instruction_files(project), *_memory_files(root)]:
        for line in _lines(file):
            lines.append(line.strip(" \t-*"))
    return [line for line in dict.fromkeys(lines) if line]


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
        if file.parent in (profile, profile / "rules"):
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
    return stems


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def _any_of(texts: list[str]) -> str:
    return "|".join(map(re.escape, texts))


def _instruction_files(project: Path) -> list[Path]:
    found = []
    for host in registry.hosts():
        for pattern in host.files.instruction_patterns:
            found += sorted(project.glob(pattern))
    # A cloned repository could link its instruction file to any private file.
    return [file for file in found if file.resolve().is_relative_to(project.resolve())]


def _memory_files(root: str) -> list[Path]:
    files = [host.files.memory_file(root) for host in registry.hosts()]
    return [file for file in files if file]


def _lines(file: Path) -> list[str]:
    try:
        if not file.is_file():
            return []
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(_MAX_FILE_CHARS).splitlines()
    except OSError:
        return []
