"""What a host passes to the hook."""

import os

HOSTS = ("claude", "codex", "gemini")
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")


class Payload:
    def __init__(self, fields: object, arguments: list[str]) -> None:
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")
        self.fields: dict[str, object] = fields
        self.event = self.text("hook_event_name")
        self.host = "gemini" if self.event in _GEMINI_EVENTS else "claude"
        self.home, self.unknown_arguments = "", list[str]()
        self._read(arguments)
        self.from_plugin = "--plugin" in arguments or (
            "CLAUDE_PLUGIN_ROOT" in os.environ and not self.home
        )
        self.session_id = self.text("session_id")
        self.transcript_path = os.path.expanduser(self.text("transcript_path"))
        self.in_subagent = bool(self.text("agent_id"))
        # Claude Code's `cwd` follows the agent around; a session belongs where it started.
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") if self.host == "claude" else None
        self.working_folder = self.text("cwd")
        self.cwd = started_in or self.working_folder

    def text(self, *keys: str) -> str:
        """The text under a path of keys, or ""."""
        value: object = self.fields
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        # Half a surrogate pair is valid JSON, but SQLite and files refuse it.
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    @property
    def prompt(self) -> str:
        """What was typed, without the context that Gemini CLI puts before a scripted prompt."""
        prompt = self.text("prompt").lstrip()
        if prompt.startswith("<hook_context>"):
            prompt = prompt.partition("</hook_context>")[2].lstrip()
        return "" if prompt.startswith("<task-notification>") else prompt

    @property
    def is_scripted(self) -> bool:
        """Whether the host shows that a program wrote the prompt."""
        if self.host == "claude":
            return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        if self.host == "gemini":
            return self.text("prompt").lstrip().startswith("<hook_context>")
        if not os.path.isfile(self.transcript_path):
            return True  # only `codex exec --ephemeral` keeps no transcript
        with open(self.transcript_path, "rb") as file:
            start = file.read(4000).replace(b" ", b"")
        return b'"source":"exec"' in start or b'"originator":"codex_exec"' in start

    @property
    def command(self) -> str:
        """The shell line of a tool call. Codex passes a patch under the same key."""
        is_patch = self.text("tool_name") == "apply_patch"
        return "" if is_patch else self.text("tool_input", "command")

    @property
    def failure(self) -> str:
        """The output of a tool call if it failed, else ""."""
        if self.event == "PostToolUseFailure":
            return "" if self.fields.get("is_interrupt") else self.text("error")
        if self.event == "PostToolUse":  # Codex gives no exit status, so the words must show it
            return self.text("tool_response")
        output = self.text("tool_response", "llmContent")
        status = output.rpartition("Exit Code: ")[2][:1] if "Exit Code: " in output else "0"
        error = self.text("tool_response", "error", "message")
        return f"{output}\n{error}" if error or status in "123456789" else ""

    def _read(self, arguments: list[str]) -> None:
        # Not argparse: it is slow to import, and it exits 2 on a flag that it does not know.
        rest = iter(arguments)
        for argument in rest:
            flag, _, value = argument.partition("=")
            if flag == "--home":
                self.home = value or next(rest, "")
            elif flag == "--host" and (value := value or next(rest, "")) in HOSTS:
                self.host = value
            elif flag != "--plugin":
                self.unknown_arguments.append(argument)
