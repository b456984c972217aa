"""Each host's side of the contract: what it sends, what it reads in a reply, and its sessions."""

import json
import os
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from culi_learn.hosts.moment import HookLine, Kind, Payload
from culi_learn.system.command_lines import SH, shell_of
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.sessions import Session, iso
from tests.support.systems import HAS_HOOK_SHELL, needs


class Agent:
    """One session of a host. A call is an event's kind, and the payload's fields for it."""

    events: ClassVar[dict]
    shows_notices = True
    tool_key = "tool_name"  # in a payload

    def __init__(self, host, project):
        self.host = host
        self.project = project
        self.profile = Path(host.config_folder)

    def moment(self, kind, **fields):
        line = HookLine(["--host", self.host.name, "--event", self.events[kind]])
        return self.host.hook.moment(Payload(self.payload(kind, **fields), line))

    def fire(self, kind, **fields):
        """Run the installed line for the event, if there is one, and return the reply."""
        lines = self.lines(kind, fields.get(self.tool_key, ""))
        if not lines:
            return {}
        (line,) = lines
        return run_line(line, self.payload(kind, **fields))

    def lines(self, kind, tool):
        line = self.host.installation().commands.get(self.events[kind])
        if line is None:
            return []
        return [line]

    def call(self, fields):
        """A tool call that runs well unless it is denied. Returns the replies of its hooks."""
        before = self.fire(Kind.TOOL_USE, **fields)
        if self.denial(before):
            return [before]
        return [before, self.fire(Kind.TOOL_RESULT, **fields)]

    def processes(self, fields):
        """How many of our hooks such a call starts."""
        tool = fields.get(self.tool_key, "")
        return len(self.lines(Kind.TOOL_USE, tool) + self.lines(Kind.TOOL_RESULT, tool))

    def prompting(self, words):
        return {"prompt": words}


class PluginAgent(Agent):
    """A plugin of ours reads the hook's reply in our own words."""

    def context(self, reply):
        return reply.get("context", "")

    def notice(self, reply):
        return reply.get("notice", "")

    def denial(self, reply):
        return reply.get("denial", "")

    def answer(self, reply):
        return reply.get("answer", "")


def start_of(hook):
    """Its line, or its words if it needs no shell."""
    if "args" in hook:
        return [hook["command"], *hook["args"]]
    return hook["command"]


def _argv(start):
    if isinstance(start, list):
        return start
    shell = shell_of(start)
    if shell is SH:
        needs("sh")
        return ["sh", "-c", start]
    if not HAS_HOOK_SHELL:
        return shell.commands(start)[0]  # the one that PowerShell would run
    return shell.argv(start)


def run_line(start, payload):
    env = dict(os.environ)
    del env["CULI_HOME"]  # an installed line must name it
    done = subprocess.run(
        _argv(start), input=json.dumps(payload), env=env, capture_output=True, text=True
    )
    assert done.returncode == 0
    reply = {}
    for line in done.stdout.splitlines():
        reply |= json.loads(line)
    return reply


class Claude(Agent):
    events: ClassVar = {
        Kind.START: "SessionStart",
        Kind.PROMPT: "UserPromptSubmit",
        Kind.TOOL_USE: "PreToolUse",
        Kind.TOOL_RESULT: "PostToolUse",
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

    def lines(self, kind, tool):
        lines = []
        for entry in self.host.installation().entries(self.events[kind]):
            if re.fullmatch(entry.group.get("matcher", ".*"), tool):
                lines.append(start_of(entry.hook))
        return lines

    def reading(self, path):
        return {"tool_name": "Read", "tool_input": {"file_path": path}}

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

    def answer(self, reply):
        if reply.get("continue") is not False:
            return ""
        return reply["systemMessage"]


class Codex(Claude):
    events: ClassVar = {**Claude.events, Kind.FAILURE: "PostToolUse"}

    def new_session(self):
        day = self.profile / "sessions" / "2026" / "01" / "02"
        return CodexSession(day / "rollout-s1.jsonl", self.project)

    def reading(self, path):
        return {"tool_name": "view_image", "tool_input": {"path": path}}

    def writing(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def failing(self, output):
        return {"tool_response": output}

    def answer(self, reply):
        if reply.get("decision") != "block":
            return ""
        assert reply.keys() == {"decision", "reason"}  # it discards a reply with another's key
        return reply["reason"]


class Gemini(Claude):
    events: ClassVar = {
        **Claude.events,
        Kind.PROMPT: "BeforeAgent",
        Kind.TOOL_USE: "BeforeTool",
        Kind.TOOL_RESULT: "AfterTool",
        Kind.FAILURE: "AfterTool",
        Kind.TURN_END: "AfterAgent",
    }

    def new_session(self):
        return GeminiSession(self.profile / "tmp/shop/chats/session-s1.jsonl", self.project)

    def reading(self, path):
        return {"tool_name": "read_file", "tool_input": {"file_path": path}}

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

    answer = Codex.answer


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
        Kind.TOOL_RESULT: "acted",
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

    def reading(self, path):
        return {"file": path}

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

    def answer(self, reply):
        return reply.get("hush", "")
