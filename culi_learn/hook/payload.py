"""What a host passes to the hook."""

import json
import os

HOSTS = ("claude", "codex", "gemini")


class Payload:
    def __init__(self, raw: bytes, arguments: list[str]) -> None:
        fields = json.loads(raw)
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")
        self.fields: dict[str, object] = fields
        # Not argparse: it is slow to import, and it exits 2 on a flag that it does not know.
        words = [word for argument in arguments for word in argument.split("=")]
        self.host = next((word for word in words if word in HOSTS), "claude")
        self.unknown_arguments = [word for word in words if word not in ("--host", *HOSTS)]
        self.event = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        self.transcript_path = os.path.expanduser(self.text("transcript_path"))
        # Claude Code's `cwd` follows the agent around; a session belongs where it started.
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") if self.host == "claude" else None
        self.cwd = started_in or self.text("cwd")

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""
