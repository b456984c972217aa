"""Made-up Codex and Gemini CLI transcripts, with the same verbs as `Session`."""

import json

from tests.hosts.copilot.session import CopilotSession
from tests.hosts.cursor.session import CursorSession
from tests.hosts.pi.session import PiSession
from tests.support.sessions import Session, iso


class CodexSession(Session):
    def __init__(self, path, cwd, layout="envelope", **header):
        super().__init__(path, cwd)
        self.layout = layout
        header = {"id": self.id, "timestamp": iso(self.at), **header}
        if layout == "bare":
            self.write(header).write({"record_type": "state"})
        else:
            mode = "paginated" if layout == "paginated" else "legacy"
            self.line(
                "session_meta", {"cwd": self.cwd, "source": "cli", "history_mode": mode, **header}
            )
        self.message("user", f"<environment_context>\n<cwd>{cwd}</cwd>\n</environment_context>")

    def line(self, kind, payload):
        self.at += 1
        if self.layout == "bare":
            return self.write(payload) if kind == "response_item" else self
        ordinal = {"ordinal": len(self.records)} if self.layout == "paginated" else {}
        return self.write({"timestamp": iso(self.at), **ordinal, "type": kind, "payload": payload})

    def event(self, kind, **fields):
        return self.line("event_msg", {"type": kind, **fields})

    def completed(self, kind, **fields):
        item = {"type": kind, "id": self.new_id(), **fields}
        return self.event("item_completed", item=item) if self.layout == "paginated" else self

    def message(self, role, text):
        return self.line(
            "response_item", {"type": "message", "role": role, "content": [{"text": text}]}
        )

    def user(self, text):
        self.message("user", text).completed(
            "UserMessage", content=[{"type": "text", "text": text}]
        )
        return self.event("user_message", message=text) if self.layout == "envelope" else self

    def agent(self, text):
        return self.message("assistant", text).completed("AgentMessage", content=[{"text": text}])

    def tool(self, name, arguments, output):
        call = {"call_id": f"call_{self.new_id()}"}
        self.line(
            "response_item",
            {"type": "function_call", "name": name, "arguments": json.dumps(arguments), **call},
        )
        return self.line(
            "response_item", {"type": "function_call_output", "output": output, **call}
        )

    def ran(self, command, output="ok", code=0):
        if self.layout == "bare":
            old = json.dumps({"output": output, "metadata": {"exit_code": code}})
            return self.tool("shell", {"command": ["bash", "-lc", command]}, old)
        self.tool(
            "exec_command", {"cmd": command}, f"Process exited with code {code}\nOutput:\n{output}"
        )
        argv = ["/bin/bash", "-lc", command]
        return self.completed(
            "CommandExecution", command=argv, exit_code=code, aggregated_output=output
        )

    def failed(self, command, error):
        return self.ran(command, error, 1)

    def edited(self, path="src/app.py"):
        return self.tool("apply_patch", {"path": path}, "Success.").completed("FileChange")


class GeminiSession(Session):
    def __init__(self, path, cwd, **header):
        super().__init__(path, cwd)
        (self.path.parent / ".project_root").write_text(self.cwd)
        self.write({"sessionId": self.id, "projectHash": "ab12", "kind": "main", **header})

    def message(self, kind, content, **fields):
        self.at += 1
        return self.write(
            {
                "id": self.new_id(),
                "timestamp": iso(self.at),
                "type": kind,
                "content": content,
                **fields,
            }
        )

    def user(self, text):
        return self.message("user", [{"text": text}])

    def agent(self, text):
        return self.message("gemini", text, tokens={"input": 90, "output": 5, "thoughts": 2})

    def tool(self, name, arguments, response, status="success"):
        call = {"id": self.new_id(), "name": name, "args": arguments, "status": "executing"}
        self.message("gemini", "", toolCalls=[call])
        done = call | {"status": status, "result": [{"functionResponse": {"response": response}}]}
        return self.write(self.records[-1] | {"toolCalls": [done]})

    def ran(self, command, output="ok"):
        return self.tool("run_shell_command", {"command": command}, {"output": f"Output: {output}"})

    def failed(self, command, error):
        return self.ran(command, f"{error}\nExit Code: 1")

    def edited(self, path="src/app.py"):
        return self.tool("replace", {"file_path": path}, {"output": "Done."})


HOSTS = {
    "claude": Session,
    "codex": CodexSession,
    "codex-bare": lambda path, cwd: CodexSession(path, cwd, "bare"),
    "codex-paginated": lambda path, cwd: CodexSession(path, cwd, "paginated"),
    "gemini": GeminiSession,
    "cursor": CursorSession.beside,
    "pi": PiSession,
    "pi-format-1": lambda path, cwd: PiSession(path, cwd, version=1),
    "copilot": CopilotSession,
}
