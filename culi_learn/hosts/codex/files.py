"""The files that Codex loads."""

from collections.abc import Mapping
from pathlib import Path

from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.files import AGENTS_FILE, AGENTS_FOLDER, SKILLS, Files, Format, whole_lines
from culi_learn.system.errors import UsageError

_OVERRIDE_FILE = "AGENTS.override.md"
_MAX_BYTES = 32_768  # it drops the rest of a project's instructions


class CodexFiles(Files):
    context_names = (_OVERRIDE_FILE, AGENTS_FILE)
    instruction_patterns = (AGENTS_FILE, _OVERRIDE_FILE)
    project_folders = (".codex", AGENTS_FOLDER)
    formats: Mapping[str, Format] = {
        "skill": Format(f"{AGENTS_FOLDER}/{SKILLS}"),
        # It has no commands of a project's own, but a skill can be called by name.
        "command": Format(f"{AGENTS_FOLDER}/{SKILLS}"),
        "agent": Format(".codex/agents/*.toml", toml_body_key="developer_instructions"),
    }
    other_skill_patterns = (f".codex/{SKILLS}",)

    def context_change(self, folder: str | Path, blocks: Mapping[str, str]) -> FileChange:
        change = super().context_change(folder, blocks)
        size = len(change.new or b"")
        has_grown = size > len(change.old or b"")
        if has_grown and size > _MAX_BYTES:
            raise UsageError(
                f"{change.path} would have {size:,} bytes, but Codex reads only the first "
                f"{_MAX_BYTES:,}. Shorten the file and run this again."
            )
        return change

    def loaded_part(self, file: Path, data: bytes, folder: str) -> bytes:
        if folder:
            return whole_lines(data, _MAX_BYTES)
        return data


FILES = CodexFiles
