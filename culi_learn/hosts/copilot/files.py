"""The files that Copilot CLI loads. In a project, that includes those of other hosts."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts.files import AGENTS_FILE, AGENTS_FOLDER, SKILLS, Files, Format

_CONTEXT_FILE = "copilot-instructions.md"
_INSTRUCTIONS = "instructions/**/*.instructions.md"
_OWN = (f".github/{_CONTEXT_FILE}", f".github/{_INSTRUCTIONS}")
_OTHER_HOSTS = (AGENTS_FILE, "CLAUDE.md", "GEMINI.md", ".claude/rules/**/*.md")
_EVERY_FILE = ("**", "**/*")


class CopilotFiles(Files):
    context_names = (f".github/{_CONTEXT_FILE}",)
    profile_context_names = (_CONTEXT_FILE,)
    instruction_patterns = context_names
    # Not all of .github, which also holds a project's workflows.
    project_folders = (
        ".github/agents",
        ".github/copilot",
        ".github/hooks",
        ".github/instructions",
        ".github/skills",
        AGENTS_FOLDER,
    )
    formats: Mapping[str, Format] = {
        "skill": Format(f".github/{SKILLS}"),
        "command": Format(f".github/{SKILLS}"),  # a skill can be called by name
        "agent": Format(".github/agents/*.md"),
    }
    other_skill_patterns = (f"{AGENTS_FOLDER}/{SKILLS}",)

    def loaded_with_context(self, folder: str) -> list[Path]:
        return [self.top(folder) / name for name in _OTHER_HOSTS if "*" not in name]

    def loaded_files(self, folder: str) -> list[Path]:
        patterns: tuple[str, ...] = (_CONTEXT_FILE, _INSTRUCTIONS)
        if folder:
            patterns = _OWN + _OTHER_HOSTS
        return [file for pattern in patterns for file in sorted(self.top(folder).glob(pattern))]

    def loaded_part(self, file: Path, data: bytes, folder: str) -> bytes:
        fields, _body = markdown.split(marked_block.decoded(file, data))
        if fields.get("applyto", "**") not in _EVERY_FILE:
            return b""  # it waits for a matching file
        return data

    def inert(self, body: str, kind: str) -> str:
        body = super().inert(body, kind)
        if kind == "agent":
            return body
        return re.sub(r"\\*\$(?=\d|ARGUMENTS)", r"\\$", body)  # arguments that it would fill in


FILES = CopilotFiles
