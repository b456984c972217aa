"""The instruction file that the sections go into, and what its owner already wrote there."""

from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.hosts import registry
from culi_learn.hosts.files import AGENTS_IMPORT
from culi_learn.hosts.host import Host
from culi_learn.redaction.redact import redact

BLOCK = "gen"


def default_host(root: str) -> Host:
    for host in registry.hosts():
        if host.files.context_file(root).is_file():
            return host
    return registry.default()


def handwritten_lines(root: str, host: Host) -> list[str]:
    """What the host is told already, redacted and without our blocks.

    Private files are no part of it, since their words could end up in a file that is committed.
    """
    lines = _outside_blocks(host.files.context_file(root))
    for file in host.files.loaded_with_context(root):
        lines += _outside_blocks(file)
    return [line for line in dict.fromkeys(lines) if line not in ("", AGENTS_IMPORT)]


def others_with_sections(root: str, host: Host) -> list[Path]:
    """The files with generated sections that the host would read beside its own."""
    others = host.files.loaded_with_context(root)
    return [file for file in others if marked_block.read(file, BLOCK) is not None]


def _outside_blocks(path: Path) -> list[str]:
    file = marked_block.load(path)
    for marker in marked_block.MARKER.finditer(file.text):
        file = file.with_block(marker[2].lower(), "")
    # Redacted whole: once repeated lines are dropped, a second key has lost its first line.
    text = redact(file.text.removeprefix("\ufeff"))
    return [line.strip() for line in text.splitlines()]
