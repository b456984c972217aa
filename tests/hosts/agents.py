"""Each host's side of the contract: what it sends, what it reads in a reply, and its sessions."""

import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from culi_learn.hosts.moment import HookLine, Kind, Payload
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.sessions import Session, iso


class Agent:
    """One session of a host. A call is an event's kind, and the payload's fields for it."""

    events: ClassVar[dict]

    def __init__(self, host, project):
        self.host = host
        self.project = project
        self.profile = Path(host.config_folder)

    def moment(self, kind, **fields):
        line = HookLine(["--host", self.host.name, "--event", self.events[kind]])
        return self.host.hook.moment(Payload(self.payload(kind, **fields), line))

    def fire(self, kind, **fields):
        """Run the installed line for the event, if there is one, and return the reply."""
        command = self.host.installation().commands.get(self.events[kind])
        if command is None:
            return {}
        return run_line(command, self.payload(kind, **fields))

    def prompting(self, words):
        return {"prompt": words}


def run_line(command, payload):
    env = dict(os.environ)
    del env["CULI_HOME"]  # an installed line must name it
    done = subprocess.run(
        command, shell=True, input=json.dumps(payload), env=env, capture_output=True, text=True
    )
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


class Claude(Agent):
    events: ClassVar = {
        Kind.START: "SessionStart",
        Kind.PROMPT: "UserPromptSubmit",
        Kind.TOOL_USE: "PreToolUse",
        Kind.FAILURE: "PostToolUseFailure",
        Kind.TURN_END: "Stop",
        Kind.SESSION_END: "SessionEnd",
    }

    def __init__(self, host, project):
        super().__init__(host, project)
        self.session = self.new_session()

    def new_session(self):
        return Session(self.profile / "projects" / "shop" / "s1.jsonl", self.project)

    def payload(self, kind, **fields):
        return self.session.payload(self.events[kind], **fields)

    def running(self, command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def writing(self, path, text):
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": text}}

    def failing(self, output):
        return {"error": f"Exit code 127\n{output}"}

    def context(self, reply):
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def notice(self, reply):
        return reply.get("systemMessage", "")

    def denial(self, reply):
        decision = reply.get("hookSpecificOutput", {})
        if decision.get("permissionDecision") != "deny":
            return ""
        return decision["permissionDecisionReason"]


class Codex(Claude):
    events: ClassVar = {**Claude.events, Kind.FAILURE: "PostToolUse"}

    def new_session(self):
        day = self.profile / "sessions" / "2026" / "01" / "02"
        return CodexSession(day / "rollout-s1.jsonl", self.project)

    def writing(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def failing(self, output):
        return {"tool_response": output}


class Gemini(Claude):
    events: ClassVar = {
        **Claude.events,
        Kind.PROMPT: "BeforeAgent",
        Kind.TOOL_USE: "BeforeTool",
        Kind.FAILURE: "AfterTool",
        Kind.TURN_END: "AfterAgent",
    }

    def new_session(self):
        return GeminiSession(self.profile / "tmp/shop/chats/session-s1.jsonl", self.project)

    def running(self, command):
        return {"tool_name": "run_shell_command", "tool_input": {"command": command}}

    def writing(self, path, text):
        return {"tool_name": "write_file", "tool_input": {"file_path": path, "content": text}}

    def failing(self, output):
        return {"tool_response": {"llmContent": f"Output: {output}\nExit Code: 127"}}

    def denial(self, reply):
        if reply.get("decision") != "deny":
            return ""
        return reply["reason"]


class QuillSession:
    id = "s1"

    def __init__(self, database, folder):
        self.database = database
        self.folder = str(folder)
        database.parent.mkdir(exist_ok=True)

    def user(self, words):
        return self._add("person", words)

    def agent(self, words):
        return self._add("agent", words)

    def _add(self, speaker, words):
        row = (self.id, self.folder, iso(time.time()), speaker, words)
        with closing(sqlite3.connect(self.database, isolation_level=None)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS lines (chat, folder, at, speaker, words)")
            db.execute("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", row)
        return self


class Quill(Agent):
    events: ClassVar = {
        Kind.START: "open",
        Kind.PROMPT: "say",
        Kind.TOOL_USE: "act",
        Kind.FAILURE: "stumble",
        Kind.TURN_END: "rest",
        Kind.SESSION_END: "close",
    }

    def __init__(self, host, project):
        super().__init__(host, project)
        self.session = QuillSession(self.profile / "quill.db", project)

    def payload(self, kind, **fields):
        return {"quill_version": 1, "chat": self.session.id, "folder": str(self.project), **fields}

    def prompting(self, words):
        return {"words": words}

    def running(self, command):
        return {"shell": command}

    def writing(self, path, text):
        return {"file": path, "ink": text}

    def failing(self, output):
        return {"complaint": output}

    def context(self, reply):
        return reply.get("tell", "")

    def notice(self, reply):
        return reply.get("toast", "")

    def denial(self, reply):
        return reply.get("refuse", "")


AGENTS = {"claude": Claude, "codex": Codex, "gemini": Gemini, "quill": Quill}
