"""PowerShell's and cmd's lines, from the hosts' payloads and transcripts to guards and fixes."""

import json
import subprocess
import sys

import pytest

from culi_learn.cards.checks.pattern import patterns_of
from culi_learn.cli.state import snapshot
from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Payload
from culi_learn.language.failures import classify
from culi_learn.reports.new_session import new_session
from culi_learn.store.card import Card
from culi_learn.system.home import Home
from culi_learn.system.shell import Grammar
from culi_learn.transcripts.events import ToolCall
from culi_learn.transcripts.work import ShellLine, Work, restored_work, saved_work
from tests.support.crowd import checked, placed
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.reading import events_of, windows_of
from tests.support.systems import not_on_windows

RULE = "Follow the rule."
INSTALLS = [r"& 'C:\Program Files\nodejs\npm.cmd' install", "cmd /c npm install"]
ONLY_IN_POWERSHELL = r'cd "web\"; npm install'
DISABLED = r"npm : File C:\nodejs\npm.ps1 cannot be loaded because running scripts is disabled on"
UNKNOWN_TERM = "pytest : The term 'pytest' is not recognized as the name of a cmdlet, function"


@pytest.fixture(autouse=True)
def repository(world):
    world.repo()


def call(world, tool, line, event="PreToolUse", **fields):
    return world.tell(event, tool_name=tool, tool_input={"command": line}, **fields)


@pytest.mark.parametrize("line", INSTALLS)
def test_a_guard_stops_the_line_in_every_shell_tool(world, line):
    checked(world, RULE, pattern=["npm install"])
    assert RULE in call(world, "PowerShell", line).denial
    assert RULE in call(world, "Bash", line).denial
    assert RULE in call(world, "Bash", line, host="codex").denial
    assert RULE in call(world, "run_shell_command", line, "BeforeTool", host="gemini")["reason"]


@pytest.mark.parametrize("line", INSTALLS)
def test_a_trigger_and_a_preview_match_the_line(world, line):
    card = placed(world, RULE, commands=["npm install"])
    assert card in world.culi("preview", "--command", line).stdout
    assert RULE in call(world, "PowerShell", line).context


@pytest.mark.parametrize("line", INSTALLS)
def test_a_preview_and_an_audit_show_the_guard_firing(world, line):
    card = checked(world, RULE, pattern=["npm install"])
    assert [fired["id"] for fired in world.json("preview", "--command", line)["checks"]] == [card]
    sessions = [world.session().user("add it"), world.session().user("add that")]
    sessions[0].tool("PowerShell", {"command": line})
    sessions[1].tool("Bash", {"command": line})
    sessions.append(CodexSession(world.root / "rollout.jsonl", world.project))
    sessions[2].tool("exec_command", {"cmd": line}, "ok")
    (audited,) = world.json("audit", *(session.path for session in sessions))["cards"]
    assert audited["broken"] == 3


def test_a_preview_in_a_windows_folder_reads_powershell(world):
    checked(world, RULE, fields={"scope": "global", "project": ""}, pattern=["npm install"])
    given = {"prompt": "", "commands": [ONLY_IN_POWERSHELL], "paths": []}
    with snapshot(Home(world.home)) as db:
        assert new_session(db, r"C:\shop", "claude", 1000, **given)["checks"]
        assert not new_session(db, "/shop", "claude", 1000, **given)["checks"]


@pytest.mark.parametrize(
    ("host", "event"), [("claude", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")]
)
@not_on_windows("there the usual shell is PowerShell")
def test_a_posix_line_loads_no_windows_parser(world, host, event):
    checked(world, RULE, pattern=["npm install"])
    program = (
        "import sys; from culi_learn.hook.main import main; main()\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(world.project)}
    payload["tool_input"] = {"command": "cd web && sudo npm install > log.txt"}
    command = [sys.executable, "-c", program, "--host", host]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, encoding="utf-8")
    assert RULE in done.stdout
    for name in ("powershell", "cmd", "cmdlets", "windows_programs"):
        assert f"culi_learn.system.{name}" not in done.stderr.split()


def test_the_tool_decides_the_grammar(world):
    checked(world, RULE, pattern=["npm install"])
    assert call(world, "PowerShell", ONLY_IN_POWERSHELL).denial
    assert not call(world, "Bash", ONLY_IN_POWERSHELL).denial
    assert not call(world, "PowerShell", 'git commit -m "a `npm install` b"').denial
    assert call(world, "Bash", 'git commit -m "a `npm install` b"').denial


@pytest.mark.parametrize(
    ("host", "event", "grammar"),
    [
        ("claude", "PreToolUse", Grammar.POSIX),
        ("codex", "PreToolUse", Grammar.POWERSHELL),
        ("gemini", "BeforeTool", Grammar.POWERSHELL),
    ],
)
def test_the_grammar_of_each_hosts_usual_tool_on_windows(host, event, grammar):
    fields = {"hook_event_name": event, "cwd": r"C:\shop", "tool_input": {"command": "ls"}}
    assert registry.hook(host).moment(Payload(fields, HookLine([]))).grammar == grammar


def test_a_file_guard_sees_the_text_that_a_cmdlet_writes(world):
    checked(world, RULE, path=["src/*.ts"], contains=["console.log"])
    assert call(world, "PowerShell", "@'\nconsole.log(1)\n'@ | Set-Content src\\a.ts").denial
    assert not call(world, "PowerShell", r"Set-Content src\a.ts 'log(1)'").denial
    assert not call(world, "PowerShell", r"Select-String console.log src\a.ts").denial


def test_an_audit_reads_each_line_in_its_tools_grammar(world):
    checked(world, RULE, pattern=["npm install"])
    sessions = [world.session().user("add it"), world.session().user("add that")]
    sessions[0].tool("PowerShell", {"command": ONLY_IN_POWERSHELL})
    sessions[1].tool("Bash", {"command": ONLY_IN_POWERSHELL})
    (card,) = world.json("audit", *(session.path for session in sessions))["cards"]
    assert card["broken"] == 1


@pytest.mark.parametrize(
    ("arguments", "grammar"),
    [
        ({"cmd": "ls"}, Grammar.POWERSHELL),
        ({"cmd": "ls", "shell": "cmd.exe"}, Grammar.CMD),
        ({"cmd": "ls", "shell": r"C:\Git\bin\bash.exe"}, Grammar.POSIX),
        ({"command": ["bash", "-lc", "ls"]}, Grammar.POSIX),
        ({"command": [r"C:\ps\pwsh.exe", "-NoProfile", "-Command", "ls"]}, Grammar.POWERSHELL),
    ],
)
def test_the_grammar_in_a_codex_transcript_from_windows(world, arguments, grammar):
    session = CodexSession(world.root / "rollout.jsonl", r"C:\shop")
    session.tool("exec_command", arguments, "ok")
    (found,) = events_of(session, ToolCall)
    assert found.work.lines == (ShellLine("ls", "", grammar),)


def test_a_patch_that_powershell_pipes_is_an_edit(world):
    patch = "*** Begin Patch\n*** Add File: a.md\n+npm install\n*** End Patch"
    session = CodexSession(world.root / "rollout.jsonl", r"C:\shop")
    session.tool("exec_command", {"cmd": f"@'\n{patch}\n'@ | apply_patch"}, "ok")
    (found,) = events_of(session, ToolCall)
    assert [edit.path for edit in found.edits] == ["a.md"]
    assert found.work.lines == ()


def test_the_grammar_in_a_gemini_transcript_from_windows(world):
    (world.root / "gemini" / "chats").mkdir(parents=True)
    session = GeminiSession(world.root / "gemini" / "chats" / "session-1.jsonl", r"C:\shop")
    (world.root / "gemini" / ".project_root").write_text(r"C:\shop")
    (found,) = events_of(session.ran("ls"), ToolCall)
    assert found.work.lines[0].grammar == Grammar.POWERSHELL


def test_a_cursor_keeps_the_grammar_and_may_lack_it():
    work = Work((ShellLine("ls", "", Grammar.POWERSHELL),))
    assert restored_work(saved_work(work, str)) == work
    assert restored_work({"lines": [["ls", ""]], "paths": []}) == Work((ShellLine("ls"),))


@pytest.mark.parametrize(
    ("output", "failure"),
    [
        (UNKNOWN_TERM, "command not found"),
        ("'jq' is not recognized as an internal or external command,", "command not found"),
        ("nicht erkannt\n + FullyQualifiedErrorId : CommandNotFoundException", "command not found"),
        (DISABLED, "permission denied"),
        (r"Cannot find path 'C:\a' because it does not exist.", "file not found"),
        ("The token '&&' is not a valid statement separator in this version.", "syntax error"),
    ],
)
def test_the_failures_of_windows_have_their_classes(output, failure):
    assert classify(output) == failure


def failed_and_then(world, failed, error, later):
    session = world.session()
    session.tool("PowerShell", {"command": failed}, error, failed=True)
    session.tool("PowerShell", {"command": f"{later} 2>&1 | Select-Object -Last 5"}, "ok")
    return [(window.failed, window.worked) for window in windows_of(session)]


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("npm test", DISABLED, "npm.cmd test"),
        ("npm test", DISABLED, 'cmd /c "npm test"'),
        ("npm test", DISABLED, r"& 'C:\Program Files\nodejs\npm.cmd' test"),
        ("pytest -q", UNKNOWN_TERM, "python -m pytest -q"),
        ("pytest -q", UNKNOWN_TERM, r".\.venv\Scripts\pytest.exe -q"),
        ("cd a && make", "The token '&&' is not a valid statement separator", "cd a; make"),
        (r"node src\a.js", r"Error: Cannot find module 'C:\shop\src\a.js'", r"node lib\a.js"),
    ],
)
def test_a_fix_is_found(world, failed, error, worked):
    assert failed_and_then(world, failed, error, worked) == [(failed, worked)]


@pytest.mark.parametrize("later", ["Get-Command pytest", "where.exe pytest", "git.exe status"])
def test_looking_around_is_no_fix(world, later):
    assert failed_and_then(world, "pytest", UNKNOWN_TERM, later) == []


def test_a_fix_comes_for_the_same_mistake_and_not_for_itself(world):
    calls = {"failed": "npm test", "worked": "npm.cmd test"}
    world.add(RULE, kind="fix", failure="permission denied", **calls)

    def after(line):
        return call(world, "PowerShell", line, "PostToolUseFailure", error=DISABLED).context

    assert not after("npm.cmd test")
    assert not after("Write-Host 'npm test'")
    assert RULE in after(r'cd "web\"; $out = NPM test')


def fix_comes(world, line, error):
    return RULE in call(world, "PowerShell", line, "PostToolUseFailure", error=error).context


@pytest.mark.parametrize(
    ("failed", "line", "comes"),
    [
        ("npm install", INSTALLS[0], True),
        ("npm install", INSTALLS[1], True),
        (INSTALLS[0], INSTALLS[0], True),
        (INSTALLS[1], "npm install", True),
        ("npm.cmd install", "npm install", True),
        (INSTALLS[1], "cmd /c npm test", False),
        (INSTALLS[1], "cmd /c dir", False),
        ("npm.cmd install", "npm install --force", False),
        (r".\tools\npm.cmd install", "./tools/npm.cmd install", True),
        (r".\tools\npm.cmd install", r".\other\npm.cmd install", False),
    ],
)
def test_a_fix_is_about_the_command_and_not_its_launcher(world, failed, line, comes):
    calls = {"failed": failed, "worked": f"{failed} --force"}
    world.add(RULE, kind="fix", failure="permission denied", **calls)
    assert fix_comes(world, line, "npm error EPERM") == comes


@pytest.mark.parametrize("line", INSTALLS)
def test_a_fix_comes_in_every_shell_tool(world, line):
    calls = {"failed": "npm install", "worked": "pnpm install"}
    world.add(RULE, kind="fix", failure="permission denied", **calls)
    error = "npm error EPERM"
    claude = call(world, "Bash", line, "PostToolUseFailure", error=error)
    assert RULE in claude.context
    codex = call(
        world, "Bash", line, "PostToolUse", host="codex", session="s2", tool_response=error
    )
    assert RULE in codex.context
    failed = {"host": "gemini", "session": "s3", "tool_response": {"error": {"message": error}}}
    assert RULE in call(world, "run_shell_command", line, "AfterTool", **failed).context


def test_a_fix_that_drops_the_launcher_comes_only_for_the_launcher(world):
    calls = {"failed": "npm.ps1 test", "worked": "npm test"}
    world.add(RULE, kind="fix", failure="permission denied", **calls)
    assert not fix_comes(world, "npm test", DISABLED)
    assert fix_comes(world, "npm.ps1 test", DISABLED)


@pytest.mark.parametrize(
    ("failed", "worked", "patterns"),
    [
        (INSTALLS[0], "pnpm install", ["npm"]),
        (INSTALLS[1], "pnpm install", ["npm"]),
        ("npm.ps1 test", "npm.cmd test", ["npm.ps1"]),
        ("npm test", "npm.cmd test", []),
    ],
)
def test_the_guard_that_is_read_off_a_fix(failed, worked, patterns):
    assert patterns_of(Card(RULE, failed=failed, worked=worked)) == patterns
