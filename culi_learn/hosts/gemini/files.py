"""The files that Gemini CLI loads."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.hosts.files import (
    AGENTS_FILE,
    AGENTS_FOLDER,
    SKILLS,
    Files,
    Format,
    imports_agents_file,
)


class GeminiFiles(Files):
    context_names = ("GEMINI.md",)
    instruction_patterns = ("GEMINI.md",)
    project_folders = (".gemini", AGENTS_FOLDER)
    formats: Mapping[str, Format] = {
        "skill": Format(f".gemini/{SKILLS}"),
        "command": Format(".gemini/commands/*.toml", has_name=False, toml_body_key="prompt"),
        "agent": Format(".gemini/agents/*.md"),
    }
    other_skill_patterns = (f"{AGENTS_FOLDER}/{SKILLS}",)

    def loaded_files(self, folder: str) -> list[Path]:
        file = self.context_file(folder)
        if imports_agents_file(file):
            return [file, self.top(folder) / AGENTS_FILE]
        return [file]

    def inert(self, body: str, kind: str) -> str:
        body = super().inert(body, kind)
        if kind == "command":
            return re.sub(r"(?<=[!@{])\{", r"\\{", body)  # !{command}, @{file} and {{args}}
        if kind == "agent":
            return re.sub(r"(?<=\$)\{", r"\\{", body)  # ${variable}
        return body


FILES = GeminiFiles
