"""Cursor's side of the contract, from its documentation and from other projects' reports."""

import json
import re
from typing import ClassVar

from culi_learn.hosts.moment import Kind
from tests.hosts.agents import Agent
from tests.hosts.cursor.session import CursorSession, transcript_of


class Cursor(Agent):
    events: ClassVar = {
        Kind.START: "sessionStart",
        Kind.PROMPT: "beforeSubmitPrompt",
        Kind.TOOL_USE: "preToolUse",
        Kind.TOOL_RESULT: "postToolUse",
        Kind.FAILURE: "postToolUseFailure",
        Kind.COMPACTION: "preCompact",
        Kind.TURN_END: "stop",
        Kind.SESSION_END: "sessionEnd",
    }
    shows_notices = False

    def __init__(self, host, project, name="s1"):
        super().__init__(host, project)
        self.session = CursorSession(transcript_of(self.profile, project, name), project)

    def payload(self, kind, **fields):
        path = self.session.path
        return {
            "hook_event_name": self.events[kind],
            "conversation_id": self.session.id,
            "cursor_version": "3.20.17",
            "workspace_roots": [str(self.project)],
            "transcript_path": str(path) if path.exists() else None,
            **fields,
        }

    def lines(self, kind, tool):
        entries = self.host.installation().entries(self.events[kind])
        return [e.hook["command"] for e in entries if re.search(e.hook.get("matcher", ""), tool)]

    def reading(self, path):
        return {"tool_name": "Read", "tool_input": {"file_path": path}}

    def running(self, command):
        return {"tool_name": "Shell", "tool_input": {"command": command, "cwd": ""}}

    def writing(self, path, text):
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": text}}

    def failing(self, output):
        return {"error_message": output, "failure_type": "error", "is_interrupt": False}

    def exiting(self, code, output):
        return {"tool_output": json.dumps({"output": output, "exitCode": code})}

    def context(self, reply):
        return reply.get("additional_context", "")

    def notice(self, reply):
        return ""

    def denial(self, reply):
        if reply.get("permission") != "deny":
            return ""
        return reply["agent_message"]

    def answer(self, reply):
        if reply.get("continue") is not False:
            return ""
        return reply["user_message"]
