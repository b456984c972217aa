"""The files that OpenCode loads."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.hosts.files import AGENTS_FILE, AGENTS_FOLDER, SKILLS, Files, Format

# Only version 1 loads it, and only while there is no AGENTS.md. So a card in it is still delivered.
_FALLBACK_FILE = "CLAUDE.md"


class OpenCodeFiles(Files):
    context_names = (AGENTS_FILE,)
    instruction_patterns = (AGENTS_FILE,)
    project_folders = (".opencode", AGENTS_FOLDER)
    formats: Mapping[str, Format] = {
        "skill": Format(f".opencode/{SKILLS}"),
        "command": Format(".opencode/commands/*.md", has_name=False),
        # Without a mode, version 2 offers it to the person and not to the agent.
        "agent": Format(".opencode/agents/*.md", has_name=False, fields=(("mode", "subagent"),)),
    }
    other_skill_patterns = (f"{AGENTS_FOLDER}/{SKILLS}", f".claude/{SKILLS}")

    def new_context_opening(self, folder: str | Path) -> str:
        """It has no imports, so the agent is asked to read what this file displaces."""
        if folder and (self.top(folder) / _FALLBACK_FILE).is_file():
            return f"Also read and follow {_FALLBACK_FILE}.\n"
        return ""

    def inert(self, body: str, kind: str) -> str:
        """A skill can be called as a command too. No backslash escapes these, so a space does."""
        body = super().inert(body, kind)
        if kind == "agent":
            return body
        body = re.sub(r"(?<=!)(?=`)", " ", body)  # commands that it would run
        body = re.sub(r"(?<=\$)(?=\d|ARGUMENTS)", " ", body)  # arguments that it would fill in
        return re.sub(r"(?<![\w`])@(?=\S)", "@ ", body)  # files that it would attach


FILES = OpenCodeFiles
