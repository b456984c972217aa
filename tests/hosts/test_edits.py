"""The tools that only one host has, with payloads as the real clients send them."""

import json
import os

import pytest

from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Kind, Payload
from culi_learn.hosts.patches import edits_in
from culi_learn.system.edit import Edit

ADDING = "*** Begin Patch\n*** Add File: a.py\n+new\n*** End Patch\n"


def moment_of(host, tool, tool_input, event="PreToolUse", **fields):
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": tool_input}
    payload = Payload({"cwd": os.getcwd(), **call, **fields}, HookLine([]))
    return registry.hook(host).moment(payload)


def test_a_patch_gives_each_files_old_and_new_text():
    patch = "*** Update File: a.py\n@@\n kept\n-old\n+new\n+lines\n*** Delete File: b.py\n"
    moment = moment_of("codex", "apply_patch", {"command": patch})
    assert moment.edits == (Edit("a.py", "new\nlines", "old"), Edit("b.py"))
    assert not moment.command


def test_a_move_touches_both_its_ends():
    patch = "*** Update File: a.py\r\n*** Move to: b.py\r\n@@\r\n-old\r\n+new\r\n"
    assert edits_in(patch) == [Edit("a.py"), Edit("b.py", "new", "old")]


@pytest.mark.parametrize(
    ("line", "path"),
    [
        (f"apply_patch <<'EOF'\n{ADDING}EOF\n", "a.py"),
        (f"apply_patch '{ADDING}'", "a.py"),
        (
            f"mkdir web; cd web && apply_patch <<'EOF'\n{ADDING}EOF\ncd ..",
            os.path.join("web", "a.py"),
        ),
    ],
)
def test_a_patch_in_a_shell_line_is_an_edit_too(line, path):
    moment = moment_of("codex", "Bash", {"command": line})
    assert moment.edits == (Edit(path, "new", is_new_file=True),)
    assert moment.command == line


def test_a_line_that_only_quotes_a_patch_edits_nothing():
    assert not moment_of("codex", "Bash", {"command": f"echo apply_patch '{ADDING}'"}).edits


def test_a_patch_to_a_file_with_an_alarming_name_has_not_failed():
    response = "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nA errors.py\n"
    call = {"command": ADDING}
    moment = moment_of("codex", "apply_patch", call, "PostToolUse", tool_response=response)
    assert moment.kind == Kind.TOOL_RESULT


def test_a_codex_call_in_another_folder_belongs_where_its_session_started(world):
    rollout = world.root / "rollout.jsonl"
    rollout.write_text(json.dumps({"payload": {"cwd": str(world.project)}}))
    where = {"cwd": str(world.root), "transcript_path": str(rollout)}
    moment = moment_of("codex", "Bash", {"command": "ls"}, **where)
    assert moment.started_in == str(world.project)
    assert moment.working_folder == str(world.root)


def test_replacements_give_their_old_and_new_text():
    one = {"old_string": "old", "new_string": "new"}
    edits = (Edit("a.py", "new", "old"),)
    assert moment_of("claude", "Edit", {"file_path": "a.py", **one}).edits == edits
    assert moment_of("claude", "MultiEdit", {"file_path": "a.py", "edits": [one]}).edits == edits


def test_replacing_nothing_creates_a_file():
    call = {"file_path": "a.py", "old_string": "", "new_string": "new"}
    (edit,) = moment_of("gemini", "replace", call, "AfterTool").edits
    assert edit.is_new_file


def test_a_notebooks_cell_is_an_edit():
    call = {"notebook_path": "n.ipynb", "cell_id": "c1", "new_source": "x = 2"}
    moment = moment_of("claude", "NotebookEdit", call)
    assert moment.paths == ("n.ipynb",)
    assert moment.edits == (Edit("n.ipynb", "x = 2"),)


@pytest.mark.parametrize("make", ["mkfifo", "mkdir"])
def test_a_write_over_what_is_no_plain_file_replaces_no_text(make):
    getattr(os, make)("odd")
    moment = moment_of("claude", "Write", {"file_path": "odd", "content": "new"})
    assert moment.edits == (Edit("odd", "new"),)


def test_only_the_start_of_a_huge_file_is_read(world):
    (world.project / "huge").write_bytes(b"x" * 5_000_000)
    (edit,) = moment_of("claude", "Write", {"file_path": "huge", "content": ""}).edits
    assert 0 < len(edit.old_text) < 5_000_000


@pytest.mark.parametrize(("old_text", "is_new"), [("old", False), ("", True)])
def test_after_a_write_the_response_says_what_was_there(world, old_text, is_new):
    (world.project / "a.py").write_text("new")
    call = {"file_path": "a.py", "content": "new"}
    response = {"returnDisplay": {"originalContent": old_text, "isNewFile": is_new}}
    moment = moment_of("gemini", "write_file", call, "AfterTool", tool_response=response)
    assert moment.edits == (Edit("a.py", "new", old_text, is_new_file=is_new),)


def test_a_write_that_failed_edited_nothing():
    call = {"file_path": "a.py", "content": "new"}
    response = {"error": {"message": "Permission denied"}}
    moment = moment_of("gemini", "write_file", call, "AfterTool", tool_response=response)
    assert moment.paths == ("a.py",)
    assert not moment.edits


def test_a_file_that_holds_an_exit_code_has_not_failed():
    call = {"file_path": "build.log"}
    response = {"llmContent": "Exit Code: 1"}
    moment = moment_of("gemini", "read_file", call, "AfterTool", tool_response=response)
    assert moment.kind == Kind.TOOL_RESULT


def test_a_gemini_command_runs_in_the_folder_that_it_names(world):
    call = {"command": "ls", "dir_path": "web"}
    moment = moment_of("gemini", "run_shell_command", call, "AfterTool")
    assert moment.working_folder == str(world.project / "web")
    assert moment.started_in == str(world.project)


def test_reading_many_files_gives_each():
    call = {"include": ["a.py", 1, "b.py"]}
    assert moment_of("gemini", "read_many_files", call, "AfterTool").paths == ("a.py", "b.py")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_subagents_call_names_it(host):
    assert moment_of(host, "Bash", {"command": "ls"}, agent_id="a1").subagent == "a1"
