"""Made-up Claude Code transcripts."""

import itertools
import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

# The same words at the same millisecond would be taken for a fork's copy.
_STARTS = itertools.cycle(range(0, 1000, 7))


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


class Session:
    """Each method appends records to the file and returns the session."""

    has_results = True  # of its tool calls

    def __init__(self, path, cwd, at=None, **common):
        self.path, self.cwd, self.id = Path(path), str(cwd), Path(path).stem
        self.at = time.time() + next(_STARTS) / 1000 if at is None else at
        self.common = {"sessionId": self.id, "cwd": self.cwd, "gitBranch": "main", **common}
        self.records = []
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def new_id(self):
        return uuid.uuid4().hex

    def write(self, record):
        self.records.append(record)
        return self.raw(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data if isinstance(data, bytes) else data.encode())
        return self

    def record(self, kind, **fields):
        self.at += 1
        stamp = {"uuid": self.new_id(), "timestamp": iso(self.at)}
        return self.write({"type": kind, **stamp, **self.common, **fields})

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def agent(self, text):
        return self.block({"type": "text", "text": text})

    def block(self, block):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
        message = {"id": f"msg_{self.new_id()}", "content": [block], "usage": usage}
        return self.record("assistant", message=message)

    def tool(self, name, arguments, output="", failed=False, **fields):
        call = f"toolu_{self.new_id()}"
        self.block({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.user([result], **fields)

    def ran(self, command, output="ok"):
        return self.tool("Bash", {"command": command}, output)

    def failed(self, command, error, **fields):
        return self.tool("Bash", {"command": command}, f"Exit code 1\n{error}", True, **fields)

    def edited(self, path="src/app.py"):
        return self.tool("Edit", {"file_path": path}, "Updated.")

    def queued(self, text):
        self.at += 1
        record = {"type": "queue-operation", "operation": "enqueue", "content": text}
        return self.write({**record, "timestamp": iso(self.at), "sessionId": self.id})

    def corrected(self, words="no, we use pnpm here"):
        return self.user("add a date picker").ran("npm install dayjs").user(words)

    def payload(self, event="SessionEnd", **fields):
        where = {"session_id": self.id, "transcript_path": str(self.path), "cwd": self.cwd}
        return {"hook_event_name": event, **where, **fields}
