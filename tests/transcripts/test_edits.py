"""What each host's tool calls wrote and ran."""

import json
from pathlib import Path

import pytest

from culi_learn.hosts.transcript import open_session
from culi_learn.system.edit import Edit
from culi_learn.transcripts.events import Attempt, ToolCall
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.reading import events_of, windows_in_pieces, windows_of

PATCH = (
    "*** Begin Patch\n*** Update File: src/a.py\n@@\n-old = 'x'\n+new = \"it's\"\n"
    "*** Add File: src/b.py\n+quokka = 1\n*** End Patch"
)
PATCHED = (
    Edit("src/a.py", 'new = "it\'s"', "old = 'x'"),
    Edit("src/b.py", "quokka = 1", is_new_file=True),
)


def only_call(session):
    [call] = events_of(session, ToolCall)
    return call


def codex(world, layout="envelope"):
    return CodexSession(world.root / "codex.jsonl", world.project, layout)


def custom(session, name, text):
    call = {"call_id": f"call_{session.new_id()}"}
    session.line("response_item", {"type": "custom_tool_call", "name": name, "input": text, **call})
    return session.line("response_item", {"type": "custom_tool_call_output", "output": "", **call})


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "edits"),
    [
        ("Edit", {"old_string": "a", "new_string": "b"}, "", [Edit("x.py", "b", "a")]),
        ("Write", {"content": "b"}, "The file has been updated.", [Edit("x.py", "b")]),
        (
            "Write",
            {"content": "b"},
            "File created successfully at: x.py",
            [Edit("x.py", "b", is_new_file=True)],
        ),
        (
            "MultiEdit",
            {"edits": [{"old_string": "a", "new_string": "b"}, 7, {"old_string": "c"}]},
            "",
            [Edit("x.py", "b", "a"), Edit("x.py", "", "c")],
        ),
        ("Edit", {"old_string": 7, "new_string": ["b"], "edits": 3}, "", [Edit("x.py")]),
        ("Read", {}, "", []),
    ],
)
def test_claudes_tools_give_their_edits(world, tool, arguments, output, edits):
    session = world.session().tool(tool, {"file_path": "x.py", **arguments}, output)
    assert only_call(session).edits == tuple(edits)


def test_a_notebooks_cell_is_an_edit(world):
    session = world.session().tool("NotebookEdit", {"notebook_path": "n.ipynb", "new_source": "b"})
    assert only_call(session).edits == (Edit("n.ipynb", "b"),)


def test_geminis_tools_give_their_edits(world):
    session = GeminiSession(world.root / "g.jsonl", world.project)
    session.tool("replace", {"file_path": "a", "old_string": "1", "new_string": "2"}, {})
    created = {"output": "Successfully created and wrote to new file: b."}
    session.tool("write_file", {"file_path": "b", "content": "3"}, created)
    replaced, written = events_of(session, ToolCall)
    assert replaced.edits == (Edit("a", "2", "1"),)
    assert written.edits == (Edit("b", "3", is_new_file=True),)


CODEX_PATCHES = {
    "tool": lambda s: custom(s, "apply_patch", PATCH),
    "function": lambda s: s.tool("apply_patch", {"input": PATCH}, "Done."),
    "arguments": lambda s: s.tool("shell", {"command": ["apply_patch", PATCH]}, "Done."),
    "here-document": lambda s: s.ran(f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
    "in a longer line": lambda s: s.ran(f"mkdir src && apply_patch <<'EOF'\n{PATCH}\nEOF"),
    "script": lambda s: custom(s, "exec", f"await tools.apply_patch({json.dumps(PATCH)});"),
    "template": lambda s: custom(s, "exec", f"// it's\nawait tools.apply_patch(`{PATCH}`);"),
    "joined lines": lambda s: custom(
        s, "exec", f"tools.apply_patch({json.dumps(PATCH.splitlines())}.join('\\n')); text('+1')"
    ),
}


@pytest.mark.parametrize("layout", ["envelope", "bare"])
@pytest.mark.parametrize("way", CODEX_PATCHES)
def test_a_codex_patch_gives_its_edits(world, layout, way):
    session = CODEX_PATCHES[way](codex(world, layout))
    assert only_call(session).edits == PATCHED


def test_a_patch_is_applied_where_its_line_goes(world):
    line = f"cd api && apply_patch <<'EOF'\n{PATCH}\nEOF"
    session = codex(world).tool("exec_command", {"cmd": line, "workdir": "/srv"}, "Done.")
    assert [Path(edit.path).as_posix() for edit in only_call(session).edits] == [
        "/srv/api/src/a.py",
        "/srv/api/src/b.py",
    ]


def test_a_paginated_file_change_gives_its_edits(world):
    diff = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n"
    changes = {
        "a.py": {"type": "update", "unified_diff": diff, "move_path": "moved.py"},
        "b.py": {"type": "add", "content": "x"},
        "c.py": {"type": "delete", "content": "y"},
    }
    session = codex(world, "paginated").completed("FileChange", changes=changes)
    assert only_call(session).edits == (
        Edit("a.py"),
        Edit("moved.py", "new", "old"),
        Edit("b.py", "x", is_new_file=True),
        Edit("c.py"),
    )


def test_a_script_gives_the_commands_that_it_ran(world):
    script = (
        'await tools.exec_command({"cmd":"echo \\"}\\"","workdir":"/srv"});\n'
        "await tools.exec_command({cmd: 'make lint', yield_time_ms: 10});"
    )
    call = only_call(custom(codex(world), "exec", script))
    ran = [(line.text, line.folder) for line in call.work.lines]
    assert ran == [('echo "}"', "/srv"), ("make lint", "")]


def test_a_broken_script_is_read_in_good_time(world):
    call = only_call(custom(codex(world), "exec", '"' + '\\"' * 300_000))
    assert call.edits == ()


def test_a_rejected_call_is_an_attempt(world):
    arguments = {"file_path": "x.py", "content": "b"}
    session = world.session().tool("Write", arguments, "The user doesn't want to proceed", True)
    [attempt] = events_of(session, Attempt)
    assert attempt.call.edits == (Edit("x.py", "b"),)
    assert not attempt.has_started


@pytest.mark.parametrize("way", CODEX_PATCHES)
def test_a_cursor_holds_an_open_calls_paths_but_not_its_text(world, way):
    session = CODEX_PATCHES[way](codex(world)).user("no, leave those alone")
    data = session.path.read_bytes()
    cut = data.index(b"\n", data.index(b"quokka")) + 1
    whole = windows_of(session)

    assert windows_in_pieces(session.path, [cut]) == whole
    assert ("edited", "src/b.py") in whole[0].recent

    with open_session(str(session.path)) as reading:
        reading.read([].append, cut)
        stored = json.dumps(reading.bookmark(str))
    assert "src/b.py" in stored
    assert "quokka" not in stored
