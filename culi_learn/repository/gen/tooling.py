"""A repository's dependencies, and its build and test commands, each with the file that says so."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import yaml

from culi_learn.language.developer_tools import EVERYDAY_TASKS
from culi_learn.repository.gen import scripts
from culi_learn.repository.gen.manifests import READERS, Manifest
from culi_learn.system import shell
from culi_learn.system.git import Git

_MAX_FILES = 12
_MAX_FILE_BYTES = 300_000
_MAX_COMMANDS = 40
_MAX_COMMANDS_OF_A_SCRIPT = 10
_MAX_COMMAND_CHARS = 160
_SIDE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|samples?)_*/")
_EVERYDAY = re.compile(rf"\b(?:{'|'.join(EVERYDAY_TASKS)})")
# What a reader raises for a file of the wrong syntax or the wrong shape.
_MALFORMED = (
    ValueError,
    TypeError,
    AttributeError,
    KeyError,
    RecursionError,
    yaml.YAMLError,
    ParseError,
)


class _Room(NamedTuple):
    """How much of a manifest is reported."""

    dependencies: int
    scripts: int


_ROOM_AT_TOP = _Room(dependencies=25, scripts=16)
_ROOM_IN_A_FOLDER = _Room(dependencies=8, scripts=4)


@dataclass
class Tooling:
    dependencies: list[dict[str, Any]] = field(default_factory=list)
    commands: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_script(self, path: str, text: str) -> None:
        distinct = list(dict.fromkeys(scripts.commands(path, text)))
        for command, folder in distinct[:_MAX_COMMANDS_OF_A_SCRIPT]:
            self._add_command(command, source=path, folder=folder)

    def add_manifest(self, path: str, manifest: Manifest) -> None:
        folder = posixpath.dirname(path)
        room = _ROOM_AT_TOP
        if folder:
            room = _ROOM_IN_A_FOLDER
        row = {
            "manager": manifest.manager,
            "requires": manifest.requires,
            "needs": _first_few(manifest.dependencies, room.dependencies),
            "optional_or_dev": _first_few(manifest.development, room.dependencies),
        }
        if any(row.values()):
            self.dependencies.append({"file": path, **_without_empty(row)})

        for command in sorted(manifest.scripts, key=_everyday_first)[: room.scripts]:
            self._add_command(command, source=path, folder=folder, runs=manifest.scripts[command])

        if folder and self._has_a_program_of(manifest.implied):
            return  # each sub-project would repeat the same usual commands
        for command in manifest.implied:
            self._add_command(command, source=f"usual for {path}", folder=folder)

    def _has_a_program_of(self, commands: list[str]) -> bool:
        programs = set(map(shell.first_word, commands))
        return any(shell.first_word(row["command"]) in programs for row in self.commands)

    def _add_command(self, command: str, *, source: str, folder: str, runs: str = "") -> None:
        if len(command) > _MAX_COMMAND_CHARS:
            return
        for row in self.commands:
            if row["command"] == command and row.get("in", "") == folder:
                return
        row = {"command": command, "in": folder, "runs": runs, "source": source}
        self.commands.append(_without_empty(row))


def read(git: Git, commit: str, paths: Collection[str]) -> Tooling:
    manifests = sorted(filter(_is_manifest, paths), key=lambda path: (path.count("/"), path))
    del manifests[_MAX_FILES:]
    script_files = sorted(filter(scripts.SOURCES.fullmatch, paths))[:_MAX_FILES]
    at_top = [path for path in manifests if "/" not in path]
    in_folders = manifests[len(at_top) :]
    ordered = [*at_top, *script_files, *in_folders]  # the last lose their commands first

    texts = git.blobs(commit, ordered, _MAX_FILE_BYTES)
    tooling = Tooling()
    for path in ordered:
        if path not in texts:
            tooling.notes.append(f"{path} is left out: it is over 300 kB, or not in this clone.")
            continue
        text = texts[path].replace("\r\n", "\n")
        try:
            if path in script_files:
                tooling.add_script(path, text)
            else:
                folder, name = posixpath.split(path)
                near = _files_in(folder, paths) + _files_in("", paths)
                tooling.add_manifest(path, READERS[name](text, near))
        except _MALFORMED:
            tooling.notes.append(f"{path} is left out: it is not valid, or not of the usual shape.")
    del tooling.commands[_MAX_COMMANDS:]
    return tooling


def _is_manifest(path: str) -> bool:
    return posixpath.basename(path) in READERS and not _SIDE_FOLDER.search(path)


def _files_in(folder: str, paths: Collection[str]) -> list[str]:
    names = []
    for path in paths:
        parent, _, name = path.rpartition("/")
        if parent == folder:
            names.append(name)
    return sorted(names)


def _everyday_first(command: str) -> tuple[bool, bool]:
    is_rare = not _EVERYDAY.search(command)
    is_a_variant = ":" in command  # as `test:watch` is of `test`
    return is_rare, is_a_variant


def _first_few(names: list[str], most: int) -> list[str]:
    names = list(dict.fromkeys(map(str, names)))
    if len(names) <= most:
        return names
    return [*names[:most], f"and {len(names) - most} more"]


def _without_empty(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value}
