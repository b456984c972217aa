"""Made-up Copilot CLI transcripts, with the same verbs as `Session`."""

from pathlib import Path

from tests.support.sessions import Session, iso

AT_A_TERMINAL = "You are a made-up assistant. You are an interactive tool."
NOBODY_THERE = (
    "You are running in non-interactive mode and have no way to communicate with the user."
)


class CopilotSession(Session):
    """As in the client, a run's system message follows its first prompt."""

    def __init__(self, path, cwd, scripted=False, **context):
        super().__init__(path, cwd)
        if self.path.name == "events.jsonl":
            self.id = self.path.parent.name
        self.context = {"cwd": self.cwd, "branch": "main", **context}
        self._begin("session.start", scripted, sessionId=self.id)
        if not scripted:
            self.event("session.model_change", source="startup")

    @classmethod
    def in_profile(cls, profile, cwd, name="s1", **options):
        return cls(Path(profile, "session-state", name, "events.jsonl"), cwd, **options)

    def _begin(self, kind, scripted, **data):
        self._system_message = NOBODY_THERE if scripted else AT_A_TERMINAL
        return self.event(kind, context=self.context, **data)

    def resumed(self, scripted=False):
        return self._begin("session.resume", scripted)

    def event(self, event_type, agent="", **data):
        self.at += 1
        record = {"type": event_type, "data": data, "id": self.new_id(), "timestamp": iso(self.at)}
        if agent:
            record["agentId"] = agent
        return self.write(record)

    def user(self, text, **data):
        sent = f"<current_datetime>now</current_datetime>\n\n{text}\n\nA hook's words."
        self.event("user.message", content=text, transformedContent=sent, **data)
        if self._system_message:
            self.event("system.message", content=self._system_message)
            self._system_message = ""
        return self

    def agent(self, text):
        usage = {"apiCallId": self.new_id(), "inputTokens": 100, "outputTokens": 5}
        self.event("session.usage_record", usage=usage | {"cacheReadTokens": 90})
        return self.event("assistant.message", content=text)

    def began(self, name, arguments, agent=""):
        """Returns the call's id."""
        call = f"toolu_{self.new_id()}"
        self.event(
            "tool.execution_start", agent, toolCallId=call, toolName=name, arguments=arguments
        )
        return call

    def tool(self, name, arguments, output="", agent="", **data):
        call = self.began(name, arguments, agent)
        outcome = {"success": True, "result": {"content": output}, **data}
        return self.event("tool.execution_complete", agent, toolCallId=call, **outcome)

    def ran(self, command, output="ok", code=0, agent=""):
        output = f"{output}\n<shellId: {len(self.records)} completed with exit code {code}>"
        return self.tool(
            "bash", {"command": command}, output, agent, shellExecution={"exitCode": code}
        )

    def failed(self, command, error):
        return self.ran(command, error, 1)

    def edited(self, path="src/app.py"):
        return self.tool("edit", {"path": path, "old_str": "a", "new_str": "b"}, "Updated.")

    def denied(self, command, **result):
        """With a `result`, it is the answer to a request for permission."""
        call = self.began("bash", {"command": command})
        if result:
            self.event("permission.completed", toolCallId=call, result=result)
        error = {"message": "It was denied.", "code": "denied"}
        return self.event("tool.execution_complete", toolCallId=call, success=False, error=error)

    def rejected(self, command, feedback):
        return self.denied(command, kind="denied-interactively-by-user", feedback=feedback)

    def rewound_to(self, count):
        """The client replaces the file with its first records."""
        kept = self.records[:count]
        self.records = []
        self.path.unlink()
        for record in kept:
            self.write(record)
        return self.event("session.info", infoType="rewind")

    def forked(self, name):
        fork = CopilotSession.in_profile(self.path.parents[2], self.cwd, name)
        fork.path.unlink()
        start, *rest = self.records
        fork.write(start | {"data": start["data"] | {"sessionId": name}})
        for record in rest:
            fork.write(record)
        fork.at = self.at
        return fork.resumed()
