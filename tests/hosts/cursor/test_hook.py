import json
import os
import subprocess

import pytest

from culi_learn.hosts.moment import Kind
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.command_lines import POWERSHELL
from tests.hosts.agents import run_line, start_of
from tests.hosts.test_contract import install
from tests.support.answers import PNPM
from tests.support.systems import with_sh
from tests.system.powershell import put_pwsh_on_the_path


def guarded(world, *hosts):
    world.culi("install", "--host", ",".join(hosts), "--yes", "--backend", "offline")
    world.culi("guard", world.add(PNPM), "--pattern", "npm install", "--yes")


def claudes_line(world, event):
    settings = json.loads((world.user_home / ".claude/settings.json").read_text())
    return start_of(settings["hooks"][event][0]["hooks"][0])


def test_a_line_of_claude_codes_serves_it_in_its_own_words(world, cursor):
    guarded(world, "claude")
    reply = run_line(claudes_line(world, "SessionStart"), cursor.payload(Kind.START))
    assert PNPM in reply["additional_context"]
    call = cursor.payload(Kind.TOOL_USE, **cursor.running("npm install"))
    assert PNPM in cursor.denial(run_line(claudes_line(world, "PreToolUse"), call))


def test_that_line_brings_at_the_start_what_it_cannot_bring_at_a_tool(world, cursor):
    crowd = [f"Keep widget {number} apart from gadget {number}." for number in range(300)]
    world.add(*crowd, triggers=Triggers(commands=("git commit",)), placed_by=PlacedBy.MODEL)
    assert "widget" in world.hook(cursor.payload(Kind.START), "--host", "claude").stdout
    assert "widget" not in world.hook(cursor.payload(Kind.START), "--host", "cursor").stdout


@pytest.mark.parametrize("comment", ["", "// mine\n"])
def test_only_its_own_line_acts_where_there_is_one(world, cursor, comment):
    guarded(world, "claude", "cursor")
    file = cursor.profile / "hooks.json"
    file.write_text(comment + file.read_text())
    assert run_line(claudes_line(world, "SessionStart"), cursor.payload(Kind.START)) == {}
    assert PNPM in cursor.context(cursor.fire(Kind.START))


def test_the_plugin_stands_back_for_the_line_in_claude_codes_settings(world, cursor):
    world.add(PNPM)
    as_plugin = (cursor.payload(Kind.START), "--host", "claude", "--plugin")
    assert PNPM in world.hook(*as_plugin).stdout
    world.culi("install", "--host", "claude", "--yes", "--backend", "offline")
    assert world.hook(*as_plugin).stdout == "{}"


@pytest.mark.parametrize("state", ["well", "disabled", "broken", "cut off"])
def test_a_call_that_may_run_gets_json_that_decides_nothing(world, cursor, state):
    world.add(PNPM)
    env = {}
    if state == "disabled":
        env["CULI_DISABLE"] = "1"
    if state == "broken":
        env["CULI_HOME"] = str(world.home / "culi.db" / "not a folder")
    call = "\ufeff" + json.dumps(cursor.payload(Kind.TOOL_USE, **cursor.running("make")))
    if state == "cut off":
        call = call[:-9]
    done = world.hook(call, "--host", "cursor", env=env)
    assert (done.returncode, done.stdout) == (0, "{}")


def with_a_here_document(line, payload):
    script = f"{line} <<'END'\n{json.dumps(payload)}\nEND"
    return subprocess.run(["sh", "-c", script], input="", capture_output=True, text=True)


@with_sh
def test_the_line_takes_a_here_document_and_blocks_nothing_once_we_are_gone(world, cursor):
    guarded(world, "cursor")
    (line,) = cursor.lines(Kind.TOOL_USE, "Shell")
    call = cursor.payload(Kind.TOOL_USE, **cursor.running("npm install"))
    moved = line.replace("direct.py", "gone.py")
    for text in line, moved:
        assert PNPM in cursor.denial(json.loads(with_a_here_document(text, call).stdout))
    gone = with_a_here_document(moved.replace("culi-hook", "gone"), call)
    assert gone.returncode not in (0, 2)
    assert gone.stdout == ""


def test_the_windows_line_can_stand_after_a_pipe(world, cursor, monkeypatch):
    put_pwsh_on_the_path()
    world.add(PNPM)
    monkeypatch.setattr(cursor.host.installation_class, "platform", "win32")
    line = install(cursor.host).commands["sessionStart"]
    (world.root / "payload").write_text(json.dumps(cursor.payload(Kind.START)))
    script = f"Get-Content -LiteralPath '{world.root}/payload' -Raw | & {{ $input | {line} }}"
    done = subprocess.run(POWERSHELL.argv(script), capture_output=True, text=True)
    assert PNPM in cursor.context(json.loads(done.stdout))


def test_a_bad_exit_is_a_failure_in_either_event(cursor):
    call = cursor.running("pytest")
    failed = cursor.moment(Kind.TOOL_RESULT, **call, **cursor.exiting(127, "not found"))
    assert (failed.kind, failed.failure) == (Kind.FAILURE, "Exit code 127\nnot found")
    assert cursor.moment(Kind.TOOL_RESULT, **call, **cursor.exiting(0, "")).kind == Kind.TOOL_RESULT


@pytest.mark.parametrize("why", [{"is_interrupt": True}, {"failure_type": "permission_denied"}])
def test_a_call_that_was_stopped_neither_failed_nor_ran(cursor, why):
    fields = cursor.running("make") | cursor.failing("stopped") | why
    assert cursor.moment(Kind.FAILURE, **fields).kind == Kind.OTHER


def test_windows_folders_lose_their_first_slash(cursor):
    moment = cursor.moment(Kind.TOOL_USE, workspace_roots=["/C:/src"], **cursor.running("dir"))
    assert (moment.started_in, moment.grammar) == ("C:/src", "powershell")


def test_a_command_runs_in_the_folder_that_it_names(world, cursor):
    call = {"tool_name": "Shell", "tool_input": '{"command": "ls", "working_directory": "web"}'}
    moment = cursor.moment(Kind.TOOL_USE, **call)
    assert (moment.command, moment.working_folder) == ("ls", str(world.project / "web"))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Delete", {"file_path": "a.py"}),
        ("StrReplace", {"path": "a.py", "old_string": "x", "new_string": "y"}),
        ("ApplyPatch", "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch"),
    ],
)
def test_each_writing_tool_gives_its_file(cursor, tool, arguments):
    install(cursor.host, guards=True)
    assert cursor.lines(Kind.TOOL_USE, tool)
    moment = cursor.moment(Kind.TOOL_USE, tool_name=tool, tool_input=arguments)
    assert [edit.path for edit in moment.edits] == ["a.py"]


def test_the_coming_transcript_is_in_the_workspace_folder_that_exists(cursor):
    workspace = cursor.session.path.parents[2]
    renamed = workspace.rename(workspace.with_name(workspace.name.replace("-", "--")))
    assert cursor.moment(Kind.START).transcript.startswith(str(renamed) + os.sep)


@pytest.mark.parametrize("kind", [Kind.PROMPT, Kind.TOOL_RESULT])
def test_the_cards_come_once_more_after_a_compaction(world, cursor, kind):
    def told():
        return cursor.context(cursor.fire(kind, prompt="go on", **cursor.running("ls")))

    install(cursor.host)
    world.add(PNPM)
    cursor.fire(Kind.START)
    assert not told()
    assert cursor.fire(Kind.COMPACTION) == {}
    assert PNPM in told()
    assert not told()


def test_a_chat_with_no_start_gets_the_cards_at_its_first_prompt(world, cursor):
    install(cursor.host)
    world.add(PNPM)
    assert PNPM in cursor.context(cursor.fire(Kind.PROMPT, prompt="hello"))
    assert not cursor.context(cursor.fire(Kind.PROMPT, prompt="hello"))


def test_news_is_kept_for_a_host_that_can_show_it(world, cursor):
    world.add(PNPM)
    world.hook(cursor.payload(Kind.START), "--host", "cursor")
    assert "now active" in world.start("other").notice
