"""The processes that each host starts for one event, read from what `culi install` wrote."""

import json
import re
from pathlib import Path

from culi_learn.hosts import registry

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".copilot/hooks/culi-learn.json",
    "opencode": ".config/opencode/plugins/culi.js",
    "pi": ".pi/agent/extensions/culi.js",
}


def commands(root: Path, host: str, event: str, tool: str) -> list[list[str]]:
    file = root / FILES[host]
    if file.suffix == ".js":
        return _of_a_plugin(file, host, event)
    lines = []
    for group in json.loads(file.read_text())["hooks"].get(event, ()):
        if re.fullmatch(group.get("matcher") or ".*", tool):
            hooks = group.get("hooks", [group])  # Cursor and Copilot CLI have no groups
            lines += [hook.get("command") or hook["bash"] for hook in hooks]
    return [["/bin/sh", "-c", line] for line in lines]


def _of_a_plugin(file: Path, host: str, event: str) -> list[list[str]]:
    """For a shell line that runs well."""
    plugin = registry.get(host).installation(str(file))
    if event == "tool_use" and not plugin.is_guarding:
        return []
    if event == "tool_result" and plugin.is_guarding and host == "pi":
        return []  # the call before it has brought the cards
    return [launch.argv for launch in plugin.launches]
