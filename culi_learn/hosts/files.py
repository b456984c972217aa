"""The files that a host gives its agent: instructions, rules, memory, skills and the like.

A `folder` is a project's, or "" for the user's profile.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.host import Host
from culi_learn.system.errors import UsageError

# What several hosts read.
AGENTS_FILE = "AGENTS.md"
AGENTS_IMPORT = "@AGENTS.md"
AGENTS_FOLDER = ".agents"
SKILLS = "skills/*/SKILL.md"


@dataclass(frozen=True)
class Format:
    """How a host keeps one kind of extension: a skill, a slash command or a subagent."""

    pattern: str  # below a project; in the profile, the config folder stands for its first part
    has_name: bool = True  # if not, the file's name is the extension's
    toml_body_key: str = ""  # empty for Markdown
    fields: tuple[tuple[str, str], ...] = ()  # that every such file needs


class Files:
    # The first that exists is the one to write to; failing that, the last.
    context_names: tuple[str, ...]
    # In the user's profile, if they differ. Empty if it loads no file of the user's.
    profile_context_names: tuple[str, ...] | None = None
    # Its instructions in a project, also those that wait for a matching file.
    instruction_patterns: tuple[str, ...]
    # The names of its memory files, wherever they are.
    memory_names: tuple[str, ...] = ()
    # Its folders in a project.
    project_folders: tuple[str, ...]
    # By kind, for every kind.
    formats: Mapping[str, Format]
    # Where else it finds skills.
    other_skill_patterns: tuple[str, ...] = ()

    def __init__(self, host: Host) -> None:
        self.host = host

    def top(self, folder: str | Path) -> Path:
        return Path(folder or self.host.config_folder)

    def context_file(self, folder: str | Path) -> Path:
        """The instruction file that it loads in a folder, or would once it exists."""
        names = self._context_names_in(folder)
        if not names:
            raise UsageError(
                f"{self.host.title} loads no file of instructions for all projects. "
                "Export to a project, or leave those cards to the hooks."
            )
        files = [self.top(folder) / name for name in names]
        return next((file for file in files if file.is_file()), files[-1])

    def _context_names_in(self, folder: str | Path) -> tuple[str, ...]:
        if folder or self.profile_context_names is None:
            return self.context_names
        return self.profile_context_names

    def rules_file(self, folder: str) -> Path | None:
        """A file for our cards alone, if it loads a folder of rules."""
        return None

    def memory_file(self, root: str) -> Path | None:
        """The memory that its agent keeps for a repository, if it has one that we can find."""
        return None

    def loaded_with_context(self, folder: str) -> list[Path]:
        """The project's other shared files that it will load once its context file is written."""
        return []

    def context_change(self, folder: str | Path, blocks: Mapping[str, str]) -> FileChange:
        """Set blocks (name -> body) in its instruction file, so that it loads them and all that
        it loaded before."""
        change = marked_block.load(self.context_file(folder))
        if change.old is None and any(blocks.values()):
            opening = self.new_context_opening(folder)
            if opening:
                change = replace(change, new=opening.encode())
        for name, body in blocks.items():
            change = change.with_block(name, body)
        return change

    def new_context_opening(self, folder: str | Path) -> str:
        """What a new instruction file must start with."""
        return ""

    def loaded(self, folder: str) -> dict[Path, str]:
        """The text that a session gets from each file, without asking."""
        from culi_learn.documents import markdown  # slow, and few commands need it

        texts = {}
        for file in self.loaded_files(folder):
            try:
                data = self.loaded_part(file, marked_block.load(file).old or b"", folder)
                fields, body = markdown.split(marked_block.decoded(file, data))
            except (UsageError, ValueError, OSError):
                continue
            waits_for_a_matching_file = "paths" in fields
            if body and not waits_for_a_matching_file:
                texts[file] = body
        return texts

    def loaded_files(self, folder: str) -> list[Path]:
        if not self._context_names_in(folder):
            return []
        return [self.context_file(folder)]

    def loaded_part(self, file: Path, data: bytes, folder: str) -> bytes:
        """As much of a file as it reads."""
        return data

    def inert(self, body: str, kind: str) -> str:
        """Break what it would run, read or fill in as it loads an extension of this kind."""
        return marked_block.inert(body)


def whole_lines(data: bytes, most_bytes: int) -> bytes:
    if len(data) <= most_bytes:
        return data
    return data[:most_bytes].rpartition(b"\n")[0]


def imports_agents_file(file: Path) -> bool:
    try:
        text = marked_block.load(file).text.lstrip("\ufeff")
    except (UsageError, OSError):
        return False
    return re.search(r"(?<!\S)@(?:\./)?AGENTS\.md(?!\S)", text) is not None
