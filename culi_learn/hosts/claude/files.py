"""The files that Claude Code loads."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.hosts.claude.folders import slug_of
from culi_learn.hosts.files import (
    AGENTS_FILE,
    AGENTS_IMPORT,
    SKILLS,
    Files,
    Format,
    imports_agents_file,
    whole_lines,
)
from culi_learn.system.place import locate

_CONTEXT_FILE = "CLAUDE.md"
_PROJECT_FILES = (_CONTEXT_FILE, ".claude/CLAUDE.md", "CLAUDE.local.md")
_MEMORY_FILE = "MEMORY.md"
_MEMORY_MAX_LINES = 200
_MEMORY_MAX_BYTES = 25_000


class ClaudeFiles(Files):
    context_names = (_CONTEXT_FILE, ".claude/CLAUDE.md", _CONTEXT_FILE)
    instruction_patterns = (*_PROJECT_FILES, ".claude/rules/*.md")
    memory_names = (_MEMORY_FILE,)
    project_folders = (".claude",)
    formats: Mapping[str, Format] = {
        "skill": Format(f".claude/{SKILLS}"),
        "command": Format(".claude/commands/*.md", has_name=False),
        "agent": Format(".claude/agents/*.md"),
    }

    def rules_file(self, folder: str) -> Path:
        return self._rules_folder(folder) / "culi.md"

    def memory_file(self, root: str) -> Path | None:
        return Path(self.host.config_folder, "projects", slug_of(root), "memory", _MEMORY_FILE)

    def loaded_with_context(self, folder: str) -> list[Path]:
        file = self.context_file(folder)
        if not file.exists() or AGENTS_IMPORT in marked_block.load(file).text:
            return [self.top(folder) / AGENTS_FILE]
        return []

    def new_context_opening(self, folder: str | Path) -> str:
        """It loads AGENTS.md by itself only while there is no CLAUDE.md."""
        if (self.top(folder) / AGENTS_FILE).is_file():
            return AGENTS_IMPORT + "\n"
        return ""

    def loaded_files(self, folder: str) -> list[Path]:
        top = self.top(folder)
        files = sorted(self._rules_folder(folder).glob("**/*.md"))
        if folder:
            memory = self.memory_file(locate(folder).root)
            if memory:
                files.append(memory)
            files += [top / name for name in _PROJECT_FILES]
        else:
            files.append(top / _CONTEXT_FILE)
        falls_back = folder and not _has_own_instructions(top)
        if falls_back or imports_agents_file(top / _CONTEXT_FILE):
            files.append(top / AGENTS_FILE)
        return files

    def loaded_part(self, file: Path, data: bytes, folder: str) -> bytes:
        if file.name != _MEMORY_FILE:
            return data
        first_lines = data.splitlines(keepends=True)[:_MEMORY_MAX_LINES]
        return whole_lines(b"".join(first_lines), _MEMORY_MAX_BYTES)

    def inert(self, body: str, kind: str) -> str:
        body = super().inert(body, kind)
        body = re.sub(r"(?<=!)(?=`)|(?<=```)(?=!)", " ", body)  # commands that it would run
        if kind == "agent":
            return body
        return re.sub(r"\\*\$(?=\d|ARGUMENTS)", r"\\$", body)  # arguments that it would fill in

    def _rules_folder(self, folder: str) -> Path:
        if folder:
            return Path(folder, ".claude", "rules")
        return Path(self.host.config_folder, "rules")


def _has_own_instructions(project: Path) -> bool:
    files = [project / name for name in _PROJECT_FILES]
    files += [parent / _CONTEXT_FILE for parent in project.parents]
    return any(file.exists() for file in files)


FILES = ClaudeFiles
