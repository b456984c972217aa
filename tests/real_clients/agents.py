"""The three real clients, each against its mock."""

import json
import os
import subprocess

import pytest

from culi_learn.system.markers import REQUEST_OPENER

TRUSTED = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "NO_BROWSER": "true"}
every_host = pytest.mark.parametrize("host", ["claude", "codex", "gemini"])


def fake_programs(world, *names):
    """Returns the file in which each notes that it ran."""
    ran = world.root / "ran"
    for name in names:
        (world.bin / name).write_text(f"#!/bin/sh\necho {name} >> '{ran}'\n")
        (world.bin / name).chmod(0o755)
    return ran


class Agents:
    def __init__(self, world, claude, mocks):
        self.world, self.claude, self.mocks = world, claude, mocks

    def run(self, host, prompt, bypass=True):
        """One scripted session. Returns what the model was sent."""
        self.mocks[host].requests.clear()
        command = {
            "claude": ["claude", "-p", "--allowedTools", "Bash,Agent,Write"],
            "codex": "codex exec --dangerously-bypass-hook-trust -s danger-full-access -".split(),
            "gemini": ["gemini", "-m", "gemini-3.5-flash-lite", "--yolo"],
        }[host]
        command = [word for word in command if bypass or "bypass" not in word]
        env = os.environ | TRUSTED | {"GEMINI_API_KEY": "made-up-login"}
        env["GOOGLE_GEMINI_BASE_URL"] = self.mocks["gemini"].url
        done = subprocess.run(command, input=prompt, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return self.mocks[host].sent

    def will_run(self, host, line):
        script = f"text(await tools.exec_command({json.dumps({'cmd': line})}))"
        calls = {
            "claude": ("Bash", {"command": line}),
            "codex": ("exec", script),
            "gemini": ("run_shell_command", {"command": line}),
        }
        self.will_call(host, *calls[host])

    def will_write(self, host, path):
        content = {"file_path": str(self.world.project / path), "content": "x = 1\n"}
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch\n"
        calls = {
            "claude": ("Write", content),
            "codex": ("exec", f"text(await tools.apply_patch({json.dumps(patch)}))"),
            "gemini": ("write_file", content | {"file_path": path}),
        }
        self.will_call(host, *calls[host])

    def will_call(self, host, tool, tool_input):
        self.mocks[host].will({"tool_use": {"name": tool, "input": tool_input}})

    def conversation(self, host):
        """Each request of the last session, without those of our own worker."""
        bodies = [request["body"] for request in self.mocks[host].requests if request["body"]]
        texts = [json.dumps(body, ensure_ascii=False) for body in bodies]
        return [text for text in texts if REQUEST_OPENER not in text]
