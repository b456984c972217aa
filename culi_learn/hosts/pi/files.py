"""The files that pi loads."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.hosts.files import AGENTS_FILE, AGENTS_FOLDER, SKILLS, Files, Format

_OVERRIDE_FILE = "AGENTS.override.md"
# It loads the first that a folder has. A new AGENTS.md would hide the others from it.
_CONTEXT_FILES = (_OVERRIDE_FILE, AGENTS_FILE, "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_APPENDED_FILE = "APPEND_SYSTEM.md"
_ARGUMENT = re.compile(r"(?<=\$)(?=[\d@]|ARGUMENTS|\{(?:\d+|@|ARGUMENTS):)")


class PiFiles(Files):
    context_names = (_OVERRIDE_FILE, AGENTS_FILE)
    instruction_patterns = (_OVERRIDE_FILE, AGENTS_FILE)
    project_folders = (".pi", AGENTS_FOLDER)
    formats: Mapping[str, Format] = {
        "skill": Format(f".pi/{SKILLS}"),
        "command": Format(".pi/prompts/*.md", has_name=False),
        # It has no subagents, so the agent itself follows such instructions.
        "agent": Format(f".pi/{SKILLS}"),
    }
    other_skill_patterns = (f"{AGENTS_FOLDER}/{SKILLS}",)

    def context_file(self, folder: str | Path) -> Path:
        files = [self.top(folder) / name for name in _CONTEXT_FILES]
        return next((file for file in files if file.is_file()), self.top(folder) / AGENTS_FILE)

    def loaded_files(self, folder: str) -> list[Path]:
        """A project's `.pi` folder is loaded only once it is trusted, so it is not counted on."""
        if folder:
            return [self.context_file(folder)]
        return [self.context_file(folder), self.top(folder) / _APPENDED_FILE]

    def inert(self, body: str, kind: str) -> str:
        body = super().inert(body, kind)
        if kind == "command":
            return _ARGUMENT.sub(r"\\", body)  # it fills one in even after a backslash
        return body


FILES = PiFiles
