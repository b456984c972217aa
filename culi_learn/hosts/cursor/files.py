"""The files that Cursor loads. Its user rules are no files."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.hosts.files import AGENTS_FILE, AGENTS_FOLDER, SKILLS, Files, Format

_RULES = ".cursor/rules/**/*.mdc"
# By pattern, since the `globs: *.ts` that Cursor writes is no valid YAML.
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_ALWAYS = re.compile(r"^alwaysApply:[ \t]*true\b", re.MULTILINE)


class CursorFiles(Files):
    context_names = (AGENTS_FILE,)
    profile_context_names = ()
    instruction_patterns = (AGENTS_FILE,)
    project_folders = (".cursor", AGENTS_FOLDER)
    formats: Mapping[str, Format] = {
        "skill": Format(f".cursor/{SKILLS}"),
        "command": Format(f".cursor/{SKILLS}"),  # a skill can be called by name
        "agent": Format(".cursor/agents/*.md"),
    }
    other_skill_patterns = (f"{AGENTS_FOLDER}/{SKILLS}",)

    def loaded_files(self, folder: str) -> list[Path]:
        """Not CLAUDE.md, which only its command line reads."""
        if not folder:
            return []
        return [self.context_file(folder), *sorted(Path(folder).glob(_RULES))]

    def loaded_part(self, file: Path, data: bytes, folder: str) -> bytes:
        if file.suffix != ".mdc":
            return data
        text = marked_block.decoded(file, data).removeprefix("\ufeff")
        front_matter = _FRONT_MATTER.match(text)
        if front_matter is None or not _ALWAYS.search(front_matter[1]):
            return b""  # it waits for a file, or for the agent to ask
        return text[front_matter.end() :].encode()


FILES = CursorFiles
