import subprocess
import sys
import time

import pytest

from culi_learn.signals.excerpt import FIXED_BYTES
from tests.support.other_hosts import CodexSession, GeminiSession

TOKEN = "ghp_" + "a" * 36


def test_scan_reports_all_hosts_and_writes_nothing(world, model):
    home = world.user_home
    sessions = [
        world.session(folder=home / ".claude/projects/p"),
        CodexSession(home / ".codex/sessions/2026/01/01/r.jsonl", world.project),
        GeminiSession(home / ".gemini/tmp/p/chats/session-1.jsonl", world.project),
    ]
    for session in sessions:
        session.corrected().failed(f"gh x {TOKEN}", "gh: command not found").ran(
            f"npx gh x {TOKEN}"
        )
    for _ in range(3):
        sessions[0].failed("make [red]x", "boom")
    found = world.json("scan")
    assert [found[key] for key in ("sessions", "turns", "tool_calls", "failures")] == [3, 6, 12, 6]
    assert found["projects"][0]["hosts"] == {"claude": 1, "codex": 1, "gemini": 1}
    assert found["repeated"][0] == {"text": "no, we use pnpm here", "sessions": 3, "times": 3}
    assert [fix["worked"] for fix in found["fixes"]] == ["npx gh x [REDACTED]"] * 3
    assert [waste["loop"] for waste in found["wasteful"]] == [True, False]
    shown = world.culi("scan").stdout
    assert "make [red]x" in shown
    assert "Mining all of it: 1 call" in shown
    assert not world.home.exists()
    assert not model.requests


def test_scan_on_several_cores_counts_everything(world):
    for _ in range(5):
        world.session().corrected().ran("cat big", "x" * 4_100_000)
    assert world.json("scan", world.root / "transcripts")["turns"] == 10


def test_the_sweep_takes_only_what_was_written_since_the_hook_saw_a_session(world, model):
    folder, long_ago = world.user_home / ".claude/projects/p", time.time() - 86_400
    resumed = world.session(folder=folder, at=long_ago).corrected("never touch the old part")
    world.see(resumed, "SessionStart", source="resume")
    resumed.at = time.time()
    resumed.agent("Back.").user("never touch the new part")
    killed = world.session("killed", folder=folder)
    world.see(killed, "SessionStart", source="startup")
    killed.corrected()
    subagent = world.session(folder=folder / "killed/subagents/workflows/w1", isSidechain=True)
    subagent.user("the parent's prompt").failed("pytest", "pytest: command not found").ran(
        "uv run pytest"
    )
    disabled = world.session(folder=folder).corrected("never read this")
    world.hook(disabled.payload("SessionStart"), env={"CULI_DISABLE": "1"})
    world.learn(automatic=True)
    assert all(words in model.sent for words in ("new part", "pnpm", "uv run pytest"))
    assert not any(words in model.sent for words in ("old part", "never read", "parent's"))
    assert world.learn(automatic=True).jobs == 0
    world.learn(resumed)
    assert (model.sent.count("old part"), model.sent.count("new part")) == (1, 1)


def test_a_huge_file_with_one_huge_line(world, model):
    session = world.session().agent("Added prints.")
    filler = b'{"type":"progress","data":{"output":"' + b"x" * 999_960 + b'"}}\n'
    with session.path.open("ab") as file:
        file.writelines([filler] * 400)
        file.writelines([b'{"type":"snapshot","data":"', *[b"y" * 1_000_000] * 200, b'"}\n'])
    session.user("stop using print, use the logger")
    program = (
        "import sys, tracemalloc, anthropic, culi_learn; tracemalloc.start()\n"
        "notes = culi_learn.learn(culi_learn.Options(sys.argv[1:])).notes\n"
        "print(tracemalloc.get_traced_memory()[1], *notes)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, session.path], capture_output=True, text=True
    )
    assert int(done.stdout.split()[0]) < 50_000_000
    assert "over 64 MB" in done.stdout
    assert "use the logger" in model.sent
    assert len(model.sent) < FIXED_BYTES + 2050
    assert (
        world.learn(session.user("and no f-strings")).notes == []
    )  # the long line is not met again
    assert model.sent.count("use the logger") == 1
    session.path.unlink()


@pytest.mark.parametrize("odd", ["a name too long", "a file as a folder", "an id with a null"])
def test_a_seen_session_that_no_path_can_reach_stops_no_sweep(world, model, odd):
    other = world.session().user("hello")
    fields = {
        "a name too long": {"transcript_path": str(world.root / ("x" * 5000))},
        "a file as a folder": {"transcript_path": str(other.path / "s.jsonl")},
        "an id with a null": {"session_id": "a\0b"},
    }
    world.see(other, "SessionStart", source="startup", **fields[odd])
    killed = world.session()
    world.see(killed, "SessionStart", source="startup")
    killed.corrected()
    assert world.learn(automatic=True).problem is None
    assert "pnpm" in model.sent
