"""Install the last release from git, use it, upgrade it in place, and check that all works."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from scripts.check_packaging import CHECKOUT, UV, run
from tests.support.answers import PNPM, answer, lesson
from tests.support.mock_anthropic import MockAnthropic
from tests.support.sessions import Session

RELEASE = "c282d78"
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
FORGOTTEN = "no, deploy only to the zanzibar cluster"
DIST = "Never edit dist/."
PYTHON_INTERFACE = """
import dataclasses, json
from culi_learn import Options, Summary, learn
from culi_learn.base.errors import CuliError
try:
    learn(Options(paths=["no-such-session.jsonl"], backend="offline"))
except CuliError:
    print(json.dumps([[f.name for f in dataclasses.fields(kind)] for kind in (Options, Summary)]))
"""


class Machine:
    """One user, with culi-learn in a virtual environment and a mock in place of the API."""

    def __init__(self, folder: Path, model: MockAnthropic) -> None:
        self.folder = folder
        self.model = model
        self.bin = folder / "venv/bin"
        self.home = folder / "culi"
        self.project = folder / "shop"
        self.client = folder / "client"
        self.project.mkdir()
        self.client.mkdir()
        self.env = {
            "HOME": str(folder),
            "CULI_HOME": str(self.home),
            "PATH": str(folder / "nothing"),
            "COLUMNS": "200",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "made-up-key",
        }
        run(UV, "venv", "--python", sys.executable, folder / "venv")

    def install(self, source: str) -> None:
        python = self.bin / "python"
        options = ("--system-certs", "--python", python, "--reinstall-package", "culi-learn")
        run(UV, "pip", "install", *options, source)

    def run(self, program: str, *arguments: object) -> str:
        return run(self.bin / program, *arguments, env=self.env, cwd=self.project)

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run("culi", *arguments, "--json"))

    def session(self, name: str, cwd: Path | None = None) -> Session:
        return Session(self.folder / f".claude/projects/p/{name}.jsonl", cwd or self.project)

    def fire(self, host: str, payload: dict[str, object], **variables: str) -> str:
        """Run the line that is installed for the payload's event, as the host would."""
        hooks = json.loads((self.folder / SETTINGS[host]).read_text())["hooks"]
        line = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
        return run("/bin/sh", "-c", line, input=json.dumps(payload), env=self.env | variables)

    def settings(self) -> list[bytes]:
        return [(self.folder / file).read_bytes() for file in SETTINGS.values()]


def use(machine: Machine) -> list[Session]:
    """Fill a home. Returns the sessions, whose words are all learned or excluded by then."""
    hosts = ",".join(SETTINGS)
    machine.run("culi", "install", "--host", hosts, "--backend", "anthropic", "--yes")
    taught = machine.session("taught").corrected().user(FORGOTTEN)
    taught.failed("pytest", "pytest: command not found")
    machine.model.script.append(answer(lesson(), lesson("Deploy only to zanzibar.", FORGOTTEN)))
    machine.run("culi", "learn", taught.path)
    pnpm, zanzibar = machine.json("cards")
    machine.run("culi", "guard", pnpm["id"])
    machine.run("culi", "forget", zanzibar["id"])
    machine.run("culi", "remember", "Be brief.", "--global")
    machine.run("culi", "reject", machine.json("remember", "Use spaces.")["id"])
    machine.run("culi", "export", "--dir", machine.folder / "exported")
    machine.run("culi", "ignore", machine.client)
    ignored = machine.session("ignored", machine.client).corrected(FORGOTTEN)
    disabled = machine.session("disabled").corrected(FORGOTTEN)
    machine.fire("claude", disabled.payload("SessionStart"), CULI_DISABLE="1")
    machine.fire("claude", taught.payload("UserPromptSubmit", prompt="remember: Use tabs."))
    return [taught, ignored, disabled]


def reports(machine: Machine) -> dict[str, Any]:
    status = machine.json("status", "--calls")
    del status["payer"]  # words for people, which may say more now
    cards = machine.json("cards")
    for card in cards:
        del card["created_at"]  # a card that is still in the spool is made anew by each command
    export = machine.json("export", "--target", "codex")
    export["notes"] = re.findall(r"--\w+", " ".join(export["notes"]))  # the advice, not its words
    return {
        "cards": cards,
        "guards": machine.json("guard"),
        "status": status,
        "export": export,
        "import": machine.json("import", machine.folder / "exported", "--dry-run"),
    }


def replies(machine: Machine, session: str) -> list[str]:
    """What each host's installed lines answer, at a start, a prompt and a guarded command."""
    where = {"session_id": session, "transcript_path": "", "cwd": str(machine.project)}
    events = {
        "claude": ("SessionStart", "UserPromptSubmit", "PreToolUse"),
        "codex": ("SessionStart", "UserPromptSubmit", "PreToolUse"),
        "gemini": ("SessionStart", "BeforeAgent", "BeforeTool"),
    }
    details = {"source": "compact", "prompt": "go on", "tool_input": {"command": "npm install"}}
    found = []
    for host, names in events.items():
        for event in names:
            found.append(machine.fire(host, {"hook_event_name": event, **where, **details}))
    return found


def assert_answers_alike(new_replies: list[str], old_replies: list[str]) -> None:
    for new, old in zip(new_replies, old_replies, strict=True):
        assert _without_additions(new) == _without_additions(old), f"{old} is now {new}"


def _without_additions(reply: str) -> Any:
    """A start may have a notice about the new moments, and a tool call may have context."""
    fields = json.loads(reply or "{}")
    notice = fields.pop("systemMessage", "").removeprefix("culi: ")
    parts = [part for part in notice.split(" · ") if part and "culi install" not in part]
    specific = fields.get("hookSpecificOutput", {})
    if specific.get("hookEventName") == "PreToolUse":
        specific.pop("additionalContext", None)
    return fields, parts


def assert_holds(new: Any, old: Any, where: str) -> None:
    """A later release may add keys, but may not drop or change one."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where}.{key} is gone"
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), f"{where} had {len(old)} items, and has {len(new)}"
        for index, item in enumerate(old):
            assert_holds(new[index], item, f"{where}[{index}]")
    else:
        assert new == old, f"{where} was {old!r}, and is {new!r}"


def check_documented_commands(machine: Machine) -> None:
    page = run("git", "-C", CHECKOUT, "show", f"{RELEASE}:docs/commands.md")
    sections = re.split(r"(?m)^#+ `?culi ", page)[1:]
    checked = 0
    for section in sections:
        command = re.match(r"\w+", section)[0]
        offered = set(re.findall(r"--[a-z-]+", machine.run("culi", command, "--help")))
        for names in re.findall(r"(?m)^- (`-.*?`):", section):
            for flag in re.findall(r"--[a-z-]+", names):
                assert flag in offered, f"culi {command} has lost {flag}"
                checked += 1
    assert checked > 30, "the released page of commands was not understood"


def check_doctor(machine: Machine) -> None:
    command = [machine.bin / "culi", "doctor", "--json"]
    done = subprocess.run(command, env=machine.env, cwd=machine.project, capture_output=True)
    failing = [check["name"] for check in json.loads(done.stdout)["checks"] if not check["ok"]]
    assert failing == ["Codex"], done.stdout  # nobody has approved its hooks


def check_learning_goes_on(machine: Machine, sessions: list[Session]) -> None:
    """From the release's cursor, and with the release's exclusions."""
    machine.model.requests.clear()
    machine.model.script.append(answer(lesson(DIST, "never edit dist/"), match="dist/"))
    taught = sessions[0].ran("uv run pytest").user("never edit dist/")
    for session in reversed(sessions):
        machine.fire("claude", session.payload("SessionEnd"))
    deadline = time.monotonic() + 120
    while any((machine.home / "inbox").glob("*.json")) or machine.json("learn")["locked"]:
        assert time.monotonic() < deadline, "the worker did not finish"
        time.sleep(0.5)
    sent = json.dumps(machine.model.requests)
    assert "uv run pytest" in sent, "the failure that the old cursor held did not meet its fix"
    assert "date picker" not in sent, "what the release had mined was sent again"
    assert DIST in machine.fire("claude", taught.payload("SessionStart", source="compact"))
    for file in machine.home.glob("learn.db*"):
        file.unlink()
    machine.run("culi", "learn", "--from-start")
    assert "zanzibar" not in json.dumps(machine.model.requests), "excluded words were sent"


def check_install_adds_moments(machine: Machine) -> None:
    codex_file = machine.folder / SETTINGS["codex"]
    approved = json.loads(codex_file.read_text())["hooks"]
    machine.run("culi", "install", "--host", ",".join(SETTINGS), "--backend", "anthropic", "--yes")
    hooks = json.loads(codex_file.read_text())["hooks"]
    assert hooks["PostToolUse"][1:], "Codex got no hook for its patches"
    for event in approved.keys() - {"PreToolUse"}:  # the guard went with the database
        assert hooks[event][:1] == approved[event], f"Codex would ask again about {event}"
    assert "NotebookEdit" in (machine.folder / SETTINGS["claude"]).read_text()
    check_doctor(machine)


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        MockAnthropic() as model,
    ):
        machine = Machine(Path(scratch).resolve(), model)
        machine.install(f"git+{CHECKOUT.as_uri()}@{RELEASE}")
        sessions = use(machine)
        old_replies = replies(machine, "before")
        old_reports = reports(machine)
        old_fields = json.loads(machine.run("python", "-c", PYTHON_INTERFACE))
        old_settings = machine.settings()
        assert all(PNPM in reply for reply in old_replies[::3] + old_replies[2::3])

        machine.install(str(CHECKOUT))
        machine.run("python", "-c", "import culi_learn.system")  # which the release lacks
        assert_holds(reports(machine), old_reports, "reports")
        assert_answers_alike(replies(machine, "after"), old_replies)
        print("The release's home opens whole, and its hook lines are served.")
        fields = json.loads(machine.run("python", "-c", PYTHON_INTERFACE))
        for old, new in zip(old_fields, fields, strict=True):
            assert new[: len(old)] == old, f"the fields {old} are now {new}"
        check_documented_commands(machine)
        print("Its commands, flags and Python interface are all there.")
        check_doctor(machine)
        check_learning_goes_on(machine, sessions)
        assert machine.settings() == old_settings, "a host's settings were changed"
        check_install_adds_moments(machine)
        machine.run("culi", "uninstall")
        assert not any(b"culi" in content for content in machine.settings())
        print("Learning goes on from its cursors and exclusions, and its hooks can be upgraded.")


if __name__ == "__main__":
    main()
