"""A repository's dependencies, and its build and test commands, each with the file that says so."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import yaml

from culi_learn.repository.gen import scripts
from culi_learn.repository.gen.manifests import READERS, Manifest
from culi_learn.system.git import Git

_MAX_FILES = 12
_MAX_FILE_BYTES = 300_000
_MAX_COMMANDS = 40
_SIDE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|samples?)_*/")
_EVERYDAY = re.compile(r"\b(?:test|unit|build|lint|(?:type)?check|format|fmt|gen|setup|dev)")
# What a file of the right syntax but the wrong shape raises in a reader.
_MALFORMED = (ValueError, TypeError, AttributeError, KeyError, RecursionError, yaml.YAMLError)


@dataclass
class Tooling:
    dependencies: list[dict[str, Any]] = field(default_factory=list)
    commands: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_command(self, command: str, source: str, folder: str, runs: str = "") -> None:
        row = {"command": command, "in": folder, "runs": runs, "source": source}
        is_new = all((c["command"], c.get("in", "")) != (command, folder) for c in self.commands)
        if is_new and len(command) <= 160:
            self.commands.append({key: value for key, value in row.items() if value})

    def add_manifest(self, path: str, manifest: Manifest) -> None:
        folder = posixpath.dirname(path)
        row = {
            "manager": manifest.manager,
            "requires": manifest.requires,
            "needs": _some(manifest.dependencies, 8 if folder else 25),
            "optional_or_dev": _some(manifest.development, 8 if folder else 25),
        }
        if any(row.values()):
            self.dependencies.append({"file": path, **{k: v for k, v in row.items() if v}})
        everyday_first = sorted(manifest.scripts, key=lambda c: (not _EVERYDAY.search(c), ":" in c))
        for command in everyday_first[: 4 if folder else 16]:
            self.add_command(command, path, folder, manifest.scripts[command])
        usual = {command.split()[0] for command in manifest.implied}
        if not folder or usual.isdisjoint(c["command"].split()[0] for c in self.commands):
            for command in manifest.implied:
                self.add_command(command, f"usual for {path}", folder)


def read(git: Git, commit: str, paths: Collection[str]) -> Tooling:
    named = (p for p in paths if posixpath.basename(p) in READERS and not _SIDE_FOLDER.search(p))
    manifests = sorted(named, key=lambda path: (path.count("/"), path))[:_MAX_FILES]
    others = sorted(filter(scripts.SOURCES.fullmatch, paths))[:_MAX_FILES]
    at_top = sum("/" not in path for path in manifests)
    ordered = [*manifests[:at_top], *others, *manifests[at_top:]]
    tooling, texts = Tooling(), git.blobs(commit, ordered, _MAX_FILE_BYTES)
    for path in ordered:
        if path not in texts:
            tooling.notes.append(f"{path} is left out: it is over 300 kB, or not in this clone.")
            continue
        text, (folder, name) = texts[path].replace("\r\n", "\n"), posixpath.split(path)
        try:
            if path in others:
                for command, where in list(dict.fromkeys(scripts.commands(path, text)))[:10]:
                    tooling.add_command(command, path, where)
            else:
                near = [*_files_in(folder, paths), *_files_in("", paths)]
                tooling.add_manifest(path, READERS[name](text, near))
        except _MALFORMED:
            tooling.notes.append(f"{path} is left out: it is not valid, or not of the usual shape.")
    del tooling.commands[_MAX_COMMANDS:]
    return tooling


def _files_in(folder: str, paths: Collection[str]) -> list[str]:
    split = (path.rpartition("/") for path in paths)
    return sorted(name for parent, _, name in split if parent == folder)


def _some(names: list[str], most: int) -> list[str]:
    names = list(dict.fromkeys(map(str, names)))
    return names if len(names) <= most else [*names[:most], f"and {len(names) - most} more"]
