"""The instruction and memory files that the hosts already give their agents."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.folders import config_folder
from culi_learn.system.errors import UsageError

_IN_PROJECT = (
    *("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/*.md"),
    *("AGENTS.md", "AGENTS.override.md", "GEMINI.md"),
)
_MAX_FILE_BYTES = 200_000
CODEX_MAX_BYTES = 32_768  # Codex drops the rest of a project's instructions

# The first that exists is the one to write to; failing that, the last.
_CONTEXT_FILES = {
    "claude": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"),
    "codex": ("AGENTS.override.md", "AGENTS.md"),
    "gemini": ("GEMINI.md",),
}


def context_file(root: str | Path, host: str) -> Path:
    """The instruction file that a host loads in a folder, or would once it exists."""
    files = [Path(root, name) for name in _CONTEXT_FILES[host]]
    return next((file for file in files if file.is_file()), files[-1])


def context_change(root: str | Path, host: str, blocks: Mapping[str, str]) -> FileChange:
    """Set blocks (name -> body) in a host's instruction file, so that it loads them and all that
    it loaded before."""
    change = marked_block.load(context_file(root, host))
    hides_agents = host == "claude" and change.old is None and Path(root, "AGENTS.md").is_file()
    if hides_agents and any(blocks.values()):
        change = replace(change, new=b"@AGENTS.md\n")
    for name, body in blocks.items():
        change = change.with_block(name, body)
    size = len(change.new or b"")
    if host == "codex" and size > max(CODEX_MAX_BYTES, len(change.old or b"")):
        raise UsageError(
            f"{change.path} would have {size:,} bytes, but Codex reads only the first "
            f"{CODEX_MAX_BYTES:,}. Shorten the file and run this again."
        )
    return change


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
