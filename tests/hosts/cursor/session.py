"""Made-up Cursor transcripts, with the same verbs as `Session`."""

import json
import re
from datetime import UTC, datetime

from tests.support.sessions import Session


def transcript_of(profile, folder, name):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")
    return profile / "projects" / slug / "agent-transcripts" / name / f"{name}.jsonl"


class CursorSession(Session):
    has_results = False
    _ending = 0  # the bytes of the line that the next turn overwrites

    @classmethod
    def beside(cls, path, cwd):
        """In a workspace whose folder Cursor's command line has noted."""
        workspace = path.parent / "workspace"
        session = cls(workspace / "agent-transcripts" / path.stem / path.name, cwd)
        (workspace / ".workspace-trusted").write_text(json.dumps({"workspacePath": str(cwd)}))
        return session

    def row(self, role, *blocks):
        if self._ending:
            self.path.write_bytes(self.path.read_bytes()[: -self._ending])
            self._ending = 0
        return self.write({"role": role, "message": {"content": list(blocks)}})

    def user(self, text, attached=""):
        stamp = datetime.fromtimestamp(self.at, UTC).strftime("%A, %b %d, %Y, %I:%M %p (UTC)")
        text = f"{attached}<timestamp>{stamp}</timestamp>\n<user_query>\n{text}\n</user_query>"
        return self.row("user", {"type": "text", "text": text})

    def agent(self, text):
        return self.row("assistant", {"type": "text", "text": text})

    def tool(self, name, arguments):
        return self.row("assistant", {"type": "tool_use", "name": name, "input": arguments})

    def ran(self, command, output=""):
        return self.tool("Shell", {"command": command})

    failed = ran

    def edited(self, path="src/app.py"):
        return self.tool("StrReplace", {"path": path, "old_string": "a", "new_string": "b"})

    def ended(self, **fields):
        size = self.path.stat().st_size
        self.write({"type": "turn_ended", "status": "success", **fields})
        self._ending = self.path.stat().st_size - size
        return self
