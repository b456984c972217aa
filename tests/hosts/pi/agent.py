"""pi's side of the contract: the calls that our extension makes."""

from typing import ClassVar

from culi_learn.hosts.moment import Kind
from tests.hosts.agents import PluginAgent
from tests.hosts.pi.session import PiSession

TYPED = {"is_scripted": False, "is_in_doubt": False}
SCRIPTED = {"is_scripted": True, "is_in_doubt": False}
IN_DOUBT = {"is_scripted": True, "is_in_doubt": True}


class Pi(PluginAgent):
    tool_key = "tool"
    events: ClassVar = {
        Kind.START: "start",
        Kind.PROMPT: "prompt",
        Kind.TOOL_USE: "tool_use",
        Kind.TOOL_RESULT: "tool_result",
        Kind.FAILURE: "failure",
        Kind.TURN_END: "turn_end",
        Kind.SESSION_END: "session_end",
    }

    def __init__(self, host, project):
        super().__init__(host, project)
        self.session = PiSession(self.profile / "sessions/--shop--/s1.jsonl", project)

    def payload(self, kind, **fields):
        return {
            "hook_event_name": self.events[kind],
            "session_id": self.session.id,
            "transcript": str(self.session.path),
            "cwd": str(self.project),
            "shows_notices": True,
            **fields,
        }

    def lines(self, kind, tool):
        installation = self.host.installation()
        is_asked_before = tool == "write" or (installation.is_guarding and tool != "read")
        if kind == Kind.TOOL_USE and not is_asked_before:
            return []
        if kind == Kind.TOOL_RESULT and is_asked_before:
            return []
        return [launch.argv for launch in installation.launches]

    def prompting(self, words):
        return {"prompt": words, **TYPED}

    def reading(self, path):
        return {"tool": "read", "input": {"path": path}}

    def running(self, command):
        return {"tool": "bash", "input": {"command": command}}

    def writing(self, path, text):
        return {"tool": "write", "input": {"path": path, "content": text}}

    def failing(self, output):
        return {"output": f"{output}\n\nCommand exited with code 127"}
