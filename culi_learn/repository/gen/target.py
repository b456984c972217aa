"""The instruction file that the sections go into, and what its owner already wrote there."""

from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.hosts import registry
from culi_learn.hosts.folders import HOST_NAMES

BLOCK = "gen"
_IMPORT = "@AGENTS.md"


def context_file(root: str, host: str) -> Path:
    return registry.get(host).files.context_file(root)


def default_host(root: str) -> str:
    return next((host for host in HOST_NAMES if context_file(root, host).is_file()), "claude")


def handwritten_lines(root: str, host: str) -> list[str]:
    """What the host is told already, without our blocks. Private files are no part of it, since
    their words could end up in a file that is committed."""
    lines = _outside_blocks(context_file(root, host))
    if _also_loads_agents(root, host):
        lines += _outside_blocks(Path(root, "AGENTS.md"))
    return [line for line in dict.fromkeys(lines) if line not in ("", _IMPORT)]


def would_load_twice(root: str, host: str) -> bool:
    agents = Path(root, "AGENTS.md")
    return _also_loads_agents(root, host) and marked_block.read(agents, BLOCK) is not None


def _also_loads_agents(root: str, host: str) -> bool:
    file = context_file(root, host)
    return host == "claude" and (not file.exists() or _IMPORT in marked_block.load(file).text)


def _outside_blocks(path: Path) -> list[str]:
    file = marked_block.load(path)
    for marker in marked_block.MARKER.finditer(file.text):
        file = file.with_block(marker[2].lower(), "")
    return [line.strip() for line in file.text.removeprefix("\ufeff").splitlines()]
