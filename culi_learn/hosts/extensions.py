"""Skills, slash commands and subagents, in each host's format."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts.folders import config_folder
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError

KINDS = ("skill", "command", "agent")
_SKILL = "skills/*/SKILL.md"
# Below a project. Codex has no commands of a project's own, but a skill can be called by name.
_PLACES = {
    "claude": (f".claude/{_SKILL}", ".claude/commands/*.md", ".claude/agents/*.md"),
    "codex": (f".agents/{_SKILL}", f".agents/{_SKILL}", ".codex/agents/*.toml"),
    "gemini": (f".gemini/{_SKILL}", ".gemini/commands/*.toml", ".gemini/agents/*.md"),
}
# A comment in YAML and in TOML: the checksum of the rest of the file, and the cards behind it.
_STAMP = re.compile(r"(?m)^# culi evolve (\w+) from ([\w ]+)\n")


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


def path_of(host: str, folder: str, extension: Extension) -> Path:
    """Where it goes in a project, or ('') in the user's profile."""
    top, pattern = _place(host, folder, _PLACES[host][KINDS.index(extension.kind)])
    return top / pattern.replace("*", extension.name)


def render(host: str, extension: Extension) -> str:
    fields = {"name": extension.name, "description": extension.description}
    body = _inert(extension.body, host, extension.kind)
    if extension.kind == "command" and host != "codex":
        del fields["name"]  # the file's name is the command's
    if path_of(host, "", extension).suffix == ".toml":
        key = "prompt" if host == "gemini" else "developer_instructions"
        opening = ""
        rest = tomlkit.dumps({**fields, key: tomlkit.string(body + "\n", multiline=True)})
    else:
        opening, rest = "---\n", markdown.joined(fields, body).removeprefix("---\n")
    stamp = f"# culi evolve {digest(opening + rest)[:12]} from {' '.join(extension.cards)}\n"
    return opening + stamp + rest


def installed(host: str, folder: str) -> Iterator[Installed]:
    """What a session in that folder has: the project's, then the user's."""
    places = dict(reversed(list(zip(_PLACES[host], KINDS, strict=True))))
    if host != "claude":
        places |= {f".agents/{_SKILL}": "skill", f".{host}/{_SKILL}": "skill"}
    for level in dict.fromkeys((folder, "")):
        for place, kind in places.items():
            top, pattern = _place(host, level, place)
            for path in sorted(top.glob(pattern)):
                yield _read(path, kind)


def _place(host: str, folder: str, place: str) -> tuple[Path, str]:
    first, _, pattern = place.partition("/")
    if not folder and first != ".agents":
        return Path(config_folder(host)), pattern
    return Path(folder or Path.home(), first), pattern


def _read(path: Path, kind: str) -> Installed:
    text, fields = "", {}
    with suppress(UsageError, ValueError, OSError):  # unreadable, but its name is still taken
        text = marked_block.load(path).text.lstrip("\ufeff").replace("\r\n", "\n")
        fields = tomllib.loads(text) if path.suffix == ".toml" else markdown.split(text)[0]
    stamp, description = _STAMP.search(text), fields.get("description")
    extension = Extension(
        kind,
        path.parent.name if path.name == "SKILL.md" else path.stem,
        description if isinstance(description, str) else "",
        cards=tuple(stamp[2].split()) if stamp else (),
    )
    untouched = stamp is not None and digest(text.replace(stamp[0], "", 1)).startswith(stamp[1])
    return Installed(extension, path, untouched)


def _inert(body: str, host: str, kind: str) -> str:
    """Break what a host would run, read or fill in as it loads the file."""
    body = marked_block.inert(body)
    if host == "claude":
        body = re.sub(r"(?<=!)(?=`)|(?<=```)(?=!)", " ", body)
        return body if kind == "agent" else re.sub(r"\\*\$(?=\d|ARGUMENTS)", r"\\$", body)
    if host == "gemini" and kind != "skill":
        return re.sub(r"(?<=[!@{])\{" if kind == "command" else r"(?<=\$)\{", r"\\{", body)
    return body
