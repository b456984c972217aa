"""The instruction and memory files that the hosts already give their agents."""

import re
from pathlib import Path

from culi_learn.hosts.folders import config_folder

_IN_PROJECT = (
    *("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/*.md"),
    *("AGENTS.md", "AGENTS.override.md", "GEMINI.md"),
)
_MAX_FILE_BYTES = 200_000


def memory_file(root: str) -> Path:
    """Claude Code's automatic memory for a repository."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", root)
    return Path(config_folder("claude"), "projects", slug, "memory", "MEMORY.md")


def instruction_lines(root: str) -> list[str]:
    project = Path(root)
    if not project.is_absolute():
        return []
    found = (file for pattern in _IN_PROJECT for file in sorted(project.glob(pattern)))
    # A cloned repository could link its instruction file to any private file.
    files = [file for file in found if file.resolve().is_relative_to(project.resolve())]
    lines: list[str] = []
    for file in (*files, memory_file(root)):
        try:
            if file.is_file():
                with file.open(encoding="utf-8-sig", errors="replace") as text:
                    lines += text.read(_MAX_FILE_BYTES).splitlines()
        except OSError:
            continue
    return list(dict.fromkeys(filter(None, (line.strip(" \t-*") for line in lines))))
