"""Copilot CLI's side of the contract, as at a terminal."""

import json
import os
import re
from typing import ClassVar
from unittest.mock import patch

from culi_learn.hosts.moment import Kind
from tests.hosts.agents import Agent, Claude
from tests.hosts.copilot.session import CopilotSession
from tests.support.systems import IS_WINDOWS


class Copilot(Agent):
    events: ClassVar = {
        **Claude.events,
        Kind.SUBAGENT_START: "SubagentStart",
        Kind.COMPACTION: "PreCompact",
    }

    def __init__(self, host, project):
        super().__init__(host, project)
        self.session = CopilotSession.in_profile(self.profile, project)
        self.open_sessions = self.profile / "open-sessions-state.json"
        self.open_sessions.write_text(json.dumps({self.session.id: {}}))
        self.variables = {"COPILOT_LOADER_PID": "1"}

    def moment(self, kind, **fields):
        with patch.dict(os.environ, self.variables):
            return super().moment(kind, **fields)

    def fire(self, kind, **fields):
        with patch.dict(os.environ, self.variables):
            return super().fire(kind, **fields)

    def payload(self, kind, **fields):
        common = {"timestamp": "2026-01-02T03:04:05.000Z", "cwd": str(self.project)}
        if kind == Kind.SUBAGENT_START:
            return {**common, "agentName": "explore", **self.subagent(), **fields}
        own = {"hook_event_name": self.events[kind], "session_id": self.session.id}
        if kind == Kind.START:
            own["source"] = "new"
        return {**own, **common, **fields}

    def subagent(self, kind="explore"):
        return {"agent_id": "a1", "agent_type": kind, "parent_agent_id": self.session.id}

    def lines(self, kind, tool):
        lines = []
        for hook in self.host.installation().entries(self.events[kind]):
            if re.fullmatch(hook.get("matcher", ".*"), tool):
                lines.append(hook["powershell" if IS_WINDOWS else "bash"])
        return lines

    def reading(self, path):
        return {"tool_name": "Read", "tool_input": {"path": path}}

    def running(self, command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def writing(self, path, text):
        return {"tool_name": "Write", "tool_input": {"path": path, "file_text": text}}

    def failing(self, output):
        return {"error": output}

    def exiting(self, output, code):
        text = f"{output}\n<shellId: 3 completed with exit code {code}>"
        return {"tool_result": {"result_type": "success", "text_result_for_llm": text}}

    def context(self, reply):
        return reply.get("additionalContext", "")

    def notice(self, reply):
        if reply.get("type") != "progress":
            return ""
        return reply["message"]

    def denial(self, reply):
        if reply.get("permissionDecision") != "deny":
            return ""
        return reply["permissionDecisionReason"]

    def answer(self, reply):
        if reply.get("decision") != "block":
            return ""
        return reply["reason"]
