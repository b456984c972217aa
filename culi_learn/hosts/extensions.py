"""Skills, slash commands and subagents, in the format that a host's `Files` describes."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts.files import AGENTS_FOLDER
from culi_learn.hosts.host import Host
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError

KINDS = ("skill", "command", "agent")
# A comment in YAML and in TOML: the checksum of the rest of the file, and the cards behind it.
_STAMP = re.compile(r"(?m)^# culi evolve (?P<checksum>\w+) from (?P<cards>[\w ]+)\n")


@dataclass(frozen=True)
class Extension:
    kind: str
    name: str
    description: str = ""
    body: str = ""
    cards: tuple[str, ...] = ()  # empty for the user's own


@dataclass(frozen=True)
class Installed:
    extension: Extension
    path: Path
    untouched: bool  # we wrote it, and nobody has edited it since


def path_of(host: Host, folder: str, extension: Extension) -> Path:
    """Where it goes in a project, or ('') in the user's profile."""
    top, pattern = _place(host, folder, host.files.formats[extension.kind].pattern)
    return top / pattern.replace("*", extension.name)


def render(host: Host, extension: Extension) -> str:
    file_format = host.files.formats[extension.kind]
    body = host.files.inert(extension.body, extension.kind)
    fields: dict[str, object] = {}
    if file_format.has_name:
        fields["name"] = extension.name
    fields["description"] = extension.description
    fields.update(file_format.fields)
    if file_format.toml_body_key:
        fields[file_format.toml_body_key] = tomlkit.string(body + "\n", multiline=True)
        opening = ""
        rest = tomlkit.dumps(fields)
    else:
        opening = "---\n"
        rest = markdown.joined(fields, body).removeprefix(opening)
    stamp = f"# culi evolve {digest(opening + rest)[:12]} from {' '.join(extension.cards)}\n"
    return opening + stamp + rest


def installed(host: Host, folder: str) -> Iterator[Installed]:
    """What a session in that folder has: the project's, then the user's."""
    kind_by_place = {}
    for kind in reversed(KINDS):  # where commands are kept as skills, they are read as skills
        kind_by_place[host.files.formats[kind].pattern] = kind
    for place in host.files.other_skill_patterns:
        kind_by_place[place] = "skill"
    for level in dict.fromkeys((folder, "")):
        for place, kind in kind_by_place.items():
            top, pattern = _place(host, level, place)
            for path in sorted(top.glob(pattern)):
                yield _read(path, kind)


def _place(host: Host, folder: str, place: str) -> tuple[Path, str]:
    """The folder to look in, and the pattern below it."""
    first, _, pattern = place.partition("/")
    if folder:
        return Path(folder, first), pattern
    if first == AGENTS_FOLDER:  # it belongs to no one host
        return Path.home() / first, pattern
    return Path(host.config_folder), pattern


def _read(path: Path, kind: str) -> Installed:
    text = ""
    description = ""
    with suppress(UsageError, ValueError, OSError):  # unreadable, but its name is still taken
        text = marked_block.load(path).text.lstrip("\ufeff").replace("\r\n", "\n")
        described = _fields(path, text).get("description")
        if isinstance(described, str):
            description = described
    name = path.stem
    if path.name == "SKILL.md":
        name = path.parent.name
    stamp = _STAMP.search(text)
    if not stamp:
        return Installed(Extension(kind, name, description), path, untouched=False)
    extension = Extension(kind, name, description, cards=tuple(stamp["cards"].split()))
    checksum = digest(text.replace(stamp[0], "", 1))
    return Installed(extension, path, untouched=checksum.startswith(stamp["checksum"]))


def _fields(path: Path, text: str) -> dict[str, Any]:
    if path.suffix == ".toml":
        return tomllib.loads(text)
    fields, _body = markdown.split(text)
    return fields
