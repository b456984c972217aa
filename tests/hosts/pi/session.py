"""Made-up pi sessions, with the same verbs as `Session`."""

import uuid

from tests.support.sessions import Session, iso

USAGE = {"input": 10, "output": 5, "cacheRead": 80, "cacheWrite": 10, "cost": {"total": 0}}


class PiSession(Session):
    """`leaf` is the parent of the next entry. Setting it to an earlier one is what `/tree` does."""

    def __init__(self, path, cwd, at=None, version=3, **header):
        super().__init__(path, cwd, at)
        self.version = version
        self.leaf = None
        if version > 1:
            header["version"] = version
        own = {"id": self.id, "timestamp": iso(self.at), "cwd": self.cwd}
        self.write({"type": "session", **own, **header})

    def new_id(self):
        return uuid.uuid4().hex[:8]

    def entry(self, kind, **fields):
        self.at += 1
        if self.version > 1:
            fields = {"id": self.new_id(), "parentId": self.leaf, **fields}
            self.leaf = fields["id"]
        return self.write({"type": kind, "timestamp": iso(self.at), **fields})

    def message(self, role, content, **fields):
        return self.entry("message", message={"role": role, "content": content, **fields})

    def user(self, text):
        return self.message("user", [{"type": "text", "text": text}])

    def template(self, arguments, text):
        self.entry("custom", customType="culi-template", data={"arguments": arguments})
        return self.user(text)

    def agent(self, text, stop="stop"):
        return self.reply({"type": "text", "text": text}, stop)

    def reply(self, block, stop):
        return self.message("assistant", [block], stopReason=stop, usage=USAGE)

    def tool(self, name, arguments, output="", failed=False, call=None, **fields):
        call = call or f"toolu_{self.new_id()}"
        block = {"type": "toolCall", "id": call, "name": name, "arguments": arguments}
        self.reply(block, "toolUse")
        fields |= {"toolCallId": call, "toolName": name, "isError": failed}
        return self.message("toolResult", [{"type": "text", "text": output}], **fields)

    def ran(self, command, output="ok"):
        return self.tool("bash", {"command": command}, output)

    def failed(self, command, error):
        output = f"{error}\n\nCommand exited with code 1"
        return self.tool("bash", {"command": command}, output, failed=True)

    def edited(self, path="src/app.py"):
        edits = [{"oldText": "a", "newText": "b"}]
        return self.tool("edit", {"path": path, "edits": edits}, "Replaced.")

    def fork(self, path, cwd=None):
        """As `/clone`, `/fork` and `--fork` do: the same entries, below a later header."""
        parent_key = "parentSession"
        if self.version == 1:
            parent_key = "branchedFrom"
        header = {parent_key: str(self.path)}
        fork = PiSession(path, cwd or self.cwd, self.at + 1, self.version, **header)
        for record in self.records[1:]:
            fork.write(record)
        fork.leaf = self.leaf
        return fork

    def migrate(self):
        """pi rewrites a file of format 1 when it opens it."""
        header, *entries = self.records
        self.path.unlink()
        self.records = []
        self.version = 3
        self.write(header | {"version": self.version})
        for entry in entries:
            self.write(entry | {"id": self.new_id(), "parentId": self.leaf})
            self.leaf = self.records[-1]["id"]
        return self
