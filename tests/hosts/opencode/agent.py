"""What our plugin sends from OpenCode's terminal interface, for the contract suite."""

from typing import ClassVar

from culi_learn.hosts.moment import Kind
from tests.hosts.agents import PluginAgent
from tests.hosts.opencode.session import Session1


class OpenCode(PluginAgent):
    events: ClassVar = {
        Kind.START: "start",
        Kind.PROMPT: "prompt",
        Kind.TOOL_USE: "tool_use",
        Kind.TOOL_RESULT: "tool_result",
        Kind.FAILURE: "failure",
        Kind.TURN_END: "turn_end",
        Kind.SESSION_END: "session_end",
    }

    def __init__(self, host, project, session=None):
        super().__init__(host, project)
        self.profile.parent.mkdir(exist_ok=True)
        self.session = session or Session1(project)

    def payload(self, kind, **fields):
        common = {
            "hook_event_name": self.events[kind],
            "generation": self.session.generation,
            "session_id": self.session.id,
            "cwd": str(self.project),
            "shows_notices": True,
        }
        if kind == Kind.START:
            common["start"] = "new"
        return common | fields

    def lines(self, kind, tool):
        installation = self.host.installation()
        if kind == Kind.TOOL_USE and not installation.is_guarding:
            return []
        return [launch.argv for launch in installation.launches]

    def prompting(self, words):
        return {"prompt": words, "is_scripted": False}

    def reading(self, path):
        return {"tool": "read", "input": {self.session.path_key: path}}

    def running(self, command):
        return {"tool": self.session.shell, "input": {"command": command}}

    def writing(self, path, text):
        return {"tool": "write", "input": {self.session.path_key: path, "content": text}}

    def failing(self, output):
        return {"output": output}
