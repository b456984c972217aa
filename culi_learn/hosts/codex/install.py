"""Our hooks in Codex's `hooks.json`, and whether the user has approved them."""

import hashlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from culi_learn.hosts.installation import SwitchedOff
from culi_learn.hosts.nested_entries import Entry
from culi_learn.hosts.nested_settings import NestedSettings, On
from culi_learn.system.text import count

_APPROVE = "Start Codex, and approve the new hooks at its “Hooks need review” prompt."


class CodexSettings(NestedSettings):
    file_name = "hooks.json"
    hooks = (
        On("SessionStart"),
        On("UserPromptSubmit"),
        On("SubagentStart"),
        On("PostToolUse", "Bash"),  # on its own, as it was first approved
        On("PostToolUse", "apply_patch|view_image"),
        On("Stop"),
        On("SessionEnd"),
    )
    guard_hooks = (On("PreToolUse", "Bash"), On("PreToolUse", "apply_patch"))
    first_tool_hooks = (On("PostToolUse", "Bash"),)
    first_guard_hooks = (On("PreToolUse", "Bash"),)
    approves_lines = True
    timeout = 3  # seconds; it allows SessionEnd no more
    shipped_file = "codex.json"

    def switched_off(self) -> SwitchedOff | None:
        return self._switched_off(list(self.commands))

    def guards_switched_off(self) -> SwitchedOff | None:
        return self._switched_off(sorted({on.event for on in self.guard_hooks}))

    def _switched_off(self, events: list[str]) -> SwitchedOff | None:
        all_are_off = super().switched_off()
        if all_are_off:
            return all_are_off
        config = self._config()
        if _table(config, "features").get("hooks") is False:
            fix = f"Remove `hooks = false` from `[features]` in {self._config_file}."
            return SwitchedOff("all hooks are switched off", fix)
        states = _table(_table(config, "hooks"), "state")
        unapproved = 0
        for event in events:
            snake_case_event = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
            for entry in self.entries(event):
                group, hook = entry.position
                state = _table(states, f"{self.path}:{snake_case_event}:{group}:{hook}")
                if state.get("enabled") is False:
                    fix = "Switch it on with /hooks in Codex."
                    return SwitchedOff(f"our {event} hook is switched off", fix)
                if not _is_approved(snake_case_event, entry, state.get("trusted_hash")):
                    unapproved += 1
        if not unapproved:
            return None
        cause = f"it skips {count(unapproved, 'hook')} of ours, not yet approved"
        return SwitchedOff(cause, _APPROVE)

    @property
    def _config_file(self) -> Path:
        return Path(self.path).with_name("config.toml")

    def _config(self) -> dict[str, Any]:
        """Read for diagnosis only: approving is the user's step."""
        try:
            return tomllib.loads(self._config_file.read_text("utf-8-sig"))
        except (OSError, ValueError):
            return {}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    table = parent.get(key)
    if isinstance(table, dict):
        return table
    return {}


def _is_approved(event: str, entry: Entry, approval: object) -> bool:
    if not approval:
        return False
    # How a matcher enters the hash is not known, so there any approval counts.
    return "matcher" in entry.group or approval == approval_hash(event, entry.hook)


def approval_hash(event: str, hook: dict[str, Any]) -> str:
    identity = {"event_name": event, "hooks": [{"async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


INSTALLATION = CodexSettings
