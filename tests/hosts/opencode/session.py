"""Made-up sessions in OpenCode's database, in each version's tables."""

import itertools
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from culi_learn.hosts.opencode import data_folder

_SESSION = """id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT NOT NULL, revert TEXT,
    permission TEXT, time_created INTEGER NOT NULL, time_updated INTEGER NOT NULL"""
_ROW = """id TEXT PRIMARY KEY, session_id TEXT NOT NULL, time_created INTEGER NOT NULL,
    time_updated INTEGER NOT NULL, data TEXT NOT NULL"""
_SESSION_MESSAGE = f"session_message ({_ROW}, type TEXT NOT NULL, seq INTEGER NOT NULL)"
_TOKENS = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 80, "write": 10}}
# Later ids sort first, as they did when the client's clock for them wrapped around.
_IDS = itertools.count(10**12, -1)


def new_id(kind):
    return f"{kind}_{next(_IDS):020}"


class Session:
    """Each verb writes rows as the client does, in several steps, and returns the session.

    `after_write` is called after each step.
    """

    def __init__(self, folder, *, file=None, parent=None, at=None, session_id=None):
        self.file = Path(file or Path(data_folder(), "opencode.db"))
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.folder = str(folder)
        self.id = session_id or new_id("ses")
        self.key = self.path = f"{self.file}#{self.id}"
        self.at = at  # None for the clock's time
        self.after_write = lambda: None
        self.prompts = []  # their messages' ids
        self._last_ms = 0
        self._undone = None
        self.client = None
        self.sql("PRAGMA journal_mode = WAL")
        for table in self.tables:
            self.sql(f"CREATE TABLE IF NOT EXISTS {table}")
        now = self.now()
        row = {"id": self.id, "directory": self.folder, "time_created": now, "time_updated": now}
        self.insert(self.sessions, row | {"parent_id": parent and parent.id})

    def connect(self):
        connection = sqlite3.connect(self.file, isolation_level=None)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    def sql(self, statement, *values):
        if self.client:
            return self.client.execute(statement, values).fetchall()
        with closing(self.connect()) as connection:
            return connection.execute(statement, values).fetchall()

    def running(self):
        """For a `with` block, in which the client keeps the database open."""
        self.client = self.connect()
        self.sql("SELECT 1 FROM sqlite_master")
        return closing(self)

    def close(self):
        self.client.close()
        self.client = None

    def insert(self, table, row):
        marks = ", ".join("?" * len(row))
        self.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())
        self.after_write()

    def add(self, table, data, **columns):
        now = self.now()
        row = {"id": new_id("msg"), "session_id": self.id, "time_created": now, "time_updated": now}
        self.insert(table, row | {"data": json.dumps(data)} | columns)
        return row["id"]

    def change(self, table, row_id, data):
        statement = f"UPDATE {table} SET data = ?, time_updated = ? WHERE id = ?"
        self.sql(statement, json.dumps(data), self.now(), row_id)
        self.after_write()

    def set(self, column, value):
        statement = f"UPDATE {self.sessions} SET {column} = ?, time_updated = ? WHERE id = ?"
        self.sql(statement, value, self.now(), self.id)
        self.after_write()
        return self

    def now(self):
        """In milliseconds: later than all that has happened, and earlier than all that will."""
        self._last_ms = max(self._last_ms, int((self.at or time.time()) * 1000)) + 1
        while self.at is None and time.time() * 1000 <= self._last_ms:
            time.sleep(0.0005)
        return self._last_ms

    def undo(self):
        self._undone = self.prompts[-1]
        return self.set("revert", json.dumps({"messageID": self._undone}))

    def redo(self):
        self._undone = None
        return self.set("revert", None)

    def user(self, text, **details):
        if self._undone:
            self.sql(
                f"DELETE FROM {self.messages} WHERE session_id = ? "
                f"AND rowid >= (SELECT rowid FROM {self.messages} WHERE id = ?)",
                self.id,
                self.prompts.pop(),
            )
            self.redo()
        self.prompts.append(self._prompt(text, **details))
        return self

    def agent(self, text, **fields):
        return self.reply({"type": "text", "text": text}, **fields)

    def ran(self, command, output="ok", code=0):
        return self.tool(self.shell, {"command": command}, output, {"exit": code})

    def failed(self, command, error):
        return self.ran(command, error, 1)

    def edited(self, path="src/app.py"):
        return self.tool("edit", {self.path_key: path, "oldString": "a", "newString": "b"}, "Done.")

    def corrected(self, words="no, we use pnpm here"):
        return self.user("add a date picker").ran("npm install dayjs").user(words)

    def fork(self):
        """New ids, and the same times."""
        fork = type(self)(self.folder, file=self.file, at=self.at)
        fork._last_ms = max(fork._last_ms, self._last_ms)
        for table in self.copied_tables:
            names = [column[1] for column in self.sql(f"PRAGMA table_info({table})")]
            for values in self.sql(f"SELECT * FROM {table} WHERE session_id = ?", self.id):
                row = dict(zip(names, values, strict=True)) | {"session_id": fork.id}
                for name in row.keys() & {"id", "message_id"}:
                    row[name] += fork.id
                fork.insert(table, row)
        return fork


class Session1(Session):
    generation = 1
    sessions = "session"
    messages = "message"
    copied_tables = ("message", "part")
    tables = (
        f"session ({_SESSION})",
        f"message ({_ROW})",
        f"part ({_ROW}, message_id TEXT NOT NULL)",
        _SESSION_MESSAGE,
    )
    shell = "bash"
    path_key = "filePath"

    def by_run(self):
        rules = [{"permission": "question", "pattern": "*", "action": "deny"}]
        return self.set("permission", json.dumps(rules))

    def _prompt(self, text, before=()):
        return self._users_message(*before, {"type": "text", "text": text})

    def _users_message(self, *parts):
        data = {"role": "user", "time": {"created": self.now()}}
        message = self.add("message", data)
        for part in parts:
            self.add("part", part, message_id=message)
        self.change("message", message, data | {"summary": {"diffs": []}})
        return message

    def synthetic(self, text):
        self._users_message({"type": "text", "text": text, "synthetic": True})
        return self

    def reply(self, part, begun=None, is_finished=True, meanwhile=None, **fields):
        data = {"role": "assistant", "time": {"created": self.now()}, "path": {"cwd": self.folder}}
        message = self.add("message", data)
        row = self.add("part", begun or part | {"text": "I"}, message_id=message)
        if meanwhile:
            meanwhile()
        if is_finished:
            self.change("part", row, part)
            data["time"]["completed"] = self.now()
            self.change("message", message, data | {"tokens": _TOKENS} | fields)
        return self

    def tool(self, name, arguments, output="", metadata=None, error=None, **fields):
        call = {"type": "tool", "tool": name, "callID": new_id("toolu")}
        state = {"status": "completed", "output": output, "metadata": metadata or {}}
        if error:
            state = {"status": "error", "error": error}
        state |= {"input": arguments, "time": {"end": self.now()}}
        begun = call | {"state": {"status": "running", "input": arguments}}
        return self.reply(call | {"state": state}, begun, **fields)

    def rejected(self, command, feedback=""):
        error = "The user rejected permission to use this specific tool call"
        if feedback:
            error += f" with the following feedback: {feedback}"
        return self.tool("bash", {"command": command}, error=error)

    def rejected_by_run(self, command):
        return self.rejected(command)

    def interrupted(self, command):
        output = "(no output)\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>"
        call = {"type": "tool", "tool": "bash", "callID": new_id("toolu")}
        state = {"status": "completed", "input": {"command": command}, "output": output}
        state["metadata"] = {"exit": None}
        return self.reply(call | {"state": state}, error={"name": "MessageAbortedError"})

    def compacted(self, summary, overflow=False):
        self._users_message({"type": "compaction", "auto": True, "overflow": overflow})
        self.agent(summary, summary=True)
        if not overflow:
            self.synthetic("Go on if there is more to do.")
        return self

    def moved(self, folder):
        self.folder = str(folder)
        return self.set("directory", self.folder)


class Session2(Session):
    generation = 2
    sessions = "session_v2"
    messages = "session_message"
    copied_tables = ("session_message",)
    tables = (f"session_v2 ({_SESSION})", _SESSION_MESSAGE)
    shell = "shell"
    path_key = "path"

    def by_run(self):
        return self

    def record(self, kind, **fields):
        data = {"time": {"created": self.now()}} | fields
        return self.add("session_message", data, type=kind, seq=self.now())

    def _prompt(self, text, before=()):
        for part in before:
            self.synthetic(part["text"])
        return self.record("user", text=text, files=[], agents=[])

    def synthetic(self, text):
        self.record("synthetic", text=text)
        return self

    def reply(self, part, begun=None, is_finished=True, meanwhile=None, **fields):
        times = {"created": self.now()}
        row = self.record("assistant", time=times, content=[begun or part | {"text": "I"}])
        if meanwhile:
            meanwhile()
        if is_finished:
            data = {"time": times | {"completed": self.now()}, "content": [part], "tokens": _TOKENS}
            self.change("session_message", row, data | fields)
        return self

    def tool(self, name, arguments, output="", metadata=None, error=None, kind="", **fields):
        call = {"type": "tool", "name": name, "id": new_id("toolu")}
        content = [{"type": "text", "text": output}]
        state = {"status": "completed", "content": content, "metadata": metadata or {}}
        if error:
            state = {"status": "error", "error": {"type": kind or "tool.execution"}}
            state["error"]["message"] = error
        done = call | {"state": state | {"input": arguments}, "time": {"completed": self.now()}}
        return self.reply(done, call | {"state": {"status": "streaming", "input": "{"}}, **fields)

    def rejected(self, command, feedback=""):
        if feedback:
            return self.tool(
                "shell", {"command": command}, error=feedback, kind="permission.rejected"
            )
        error = "The user declined this tool call"
        return self.tool("shell", {"command": command}, error=error, kind="aborted")

    def rejected_by_run(self, command):
        return self.rejected(command, "This non-interactive run cannot ask for permission.")

    def interrupted(self, command):
        self.tool("shell", {"command": command}, error="Tool execution interrupted", kind="aborted")
        self.record("idle", outcome="interrupted")
        return self

    def compacted(self, summary):
        self.record("compaction", status="completed", summary=summary)
        return self

    def moved(self, folder):
        previous = {"location": {"directory": self.folder}}
        self.folder = str(folder)
        self.record("location-switched", location={"directory": self.folder}, previous=previous)
        return self.set("directory", self.folder)


def imported(old):
    """Version 2's copy of a session that has only texts: the same ids and times."""
    new = Session2(old.folder, file=old.file, session_id=old.id)
    rows = old.sql(
        "SELECT message.id, message.data, part.data FROM message JOIN part "
        "ON message_id = message.id WHERE message.session_id = ? ORDER BY message.time_created",
        old.id,
    )
    for seq, (message_id, message, part) in enumerate(rows):
        message = json.loads(message)
        part = json.loads(part)
        data = {"time": message["time"], "content": [part]}
        if message["role"] == "user":
            lost = "[Attachment unavailable after migration: a.txt (text/plain)]"
            data = {"time": message["time"], "text": f"{part['text']}\n\n{lost}"}
        columns = {"id": message_id, "type": message["role"], "seq": seq}
        new.add("session_message", data, time_updated=message["time"]["created"], **columns)
    old.sql(
        "UPDATE session_v2 SET time_updated = (SELECT time_updated FROM session WHERE id = ?1) "
        "WHERE id = ?1",
        old.id,
    )
    return new
