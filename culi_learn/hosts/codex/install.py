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
        On("PostToolUse", "Bash"),
        On("Stop"),
        On("SessionEnd"),
    )
    guard_hooks = (On("PreToolUse", "Bash"),)
    timeout = 3  # seconds; it allows SessionEnd no more
    shipped_file = "codex.json"

    def switched_off(self) -> SwitchedOff | None:
        all_are_off = super().switched_off()
        if all_are_off:
            return all_are_off
        approvals = self._approvals()
        unapproved = 0
        for event in self.commands:
            for entry in self.entries(event):
                if not self._is_approved(event, entry, approvals):
                    unapproved += 1
        if not unapproved:
            return None
        cause = f"it skips {count(unapproved, 'hook')} of ours, not yet approved"
        return SwitchedOff(cause, _APPROVE)

    def _approvals(self) -> dict[str, object]:
        """The hash of each approved hook. Read for diagnosis only: approving is the user's step."""
        try:
            text = Path(self.path).with_name("config.toml").read_text("utf-8-sig")
            states = tomllib.loads(text)["hooks"]["state"]
            return {key: state.get("trusted_hash") for key, state in states.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}

    def _is_approved(self, event: str, entry: Entry, approvals: dict[str, object]) -> bool:
        snake_case_event = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        group_number, hook_number = entry.position
        approval = approvals.get(f"{self.path}:{snake_case_event}:{group_number}:{hook_number}")
        if not approval:
            return False
        # How a matcher enters the hash is not known, so there any approval counts.
        return "matcher" in entry.group or approval == approval_hash(snake_case_event, entry.hook)


def approval_hash(event: str, hook: dict[str, Any]) -> str:
    identity = {"event_name": event, "hooks": [{"async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


INSTALLATION = CodexSettings
