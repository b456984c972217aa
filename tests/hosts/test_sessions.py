import json
import random
import sys

import pytest

from culi_learn.hosts import discovery
from culi_learn.transcripts import events
from tests.support.other_hosts import HOSTS, CodexSession, GeminiSession
from tests.support.reading import events_of, said_in, windows_in_pieces, windows_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REJECTED = "The user doesn't want to proceed with this tool use."


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_gives_the_same_windows(world, host):
    session = HOSTS[host](world.root / "t" / "one.jsonl", world.project).corrected()
    session.failed("pytest", "pytest: command not found").ran(
        "uv run pytest", "Exit code: 9 is a test"
    )
    expected = [
        ("add a date picker", "", "", "", "one"),
        ("no, we use pnpm here", "[npm install dayjs]", "", "", "one"),
    ]
    if session.has_results:
        expected.append(("", "", "pytest", "uv run pytest", "one"))
    found = [(w.said, w.before, w.failed, w.worked, w.session) for w in windows_of(session)]
    assert found == expected
    assert events_of(session, events.Context)[-1].cwd == str(world.project)


def random_session(session, chance):
    steps = [
        lambda: session.user(
            chance.choice(["ok", "不对，用 pnpm", "commit and push it now", "use TOKEN=abc123xyz"])
        ),
        lambda: session.agent("word " * chance.randrange(200) + "ghp_" + "a" * 36),
        lambda: session.failed("pytest -q", "pytest: command not found"),
        lambda: session.ran("uv run pytest -q"),
        lambda: session.ran("cat log", "line\n" * 1000),
        session.edited,
    ]
    if type(session) is HOSTS["claude"]:
        steps += [
            lambda: session.queued("use uv"),
            lambda: session.user("use uv"),
            lambda: session.user("[Request interrupted by user]"),
            lambda: session.tool("Bash", {"command": "rm x"}, REJECTED, failed=True),
        ]
    for _ in range(40):
        chance.choice(steps)()
    return session


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("seed", range(8))
def test_reading_in_pieces_gives_the_same_windows_as_reading_whole(world, host, seed):
    chance = random.Random(seed)
    path = random_session(HOSTS[host](world.root / "t" / "s.jsonl", "/repo"), chance).path
    whole = windows_of(path)
    cuts = chance.sample(range(path.stat().st_size), chance.choice([1, 10, 150]))
    assert whole
    assert windows_in_pieces(path, cuts) == whole


def test_claude_words_wherever_a_person_can_put_them(world):
    session = world.session().agent("Working.").queued("never returned").queued("returned")
    session.user("returned").queued("attached")
    session.record(
        "attachment",
        attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "attached"},
    )
    session.user("returned")  # typed again, so a second turn
    session.user("<command-name>/fix</command-name>\n<command-args>keep it small</command-args>")
    reason = (
        f"{REJECTED} the user said:\nuse pnpm\n\nNote: The user's next message may contain more."
    )
    session.tool("Bash", {"command": "npm i"}, reason, failed=True)
    session.user("<ide_opened_file>a.py</ide_opened_file><div> is my own markup")
    asked = {
        "questions": [{"options": [{"label": "Red"}]}],
        "answers": {"a": "Red", "b": "teal, always"},
    }
    session.tool("AskUserQuestion", {}, "answered", toolUseResult=asked)
    assert said_in(session) == [
        *("never returned", "returned", "attached", "returned", "keep it small", "use pnpm"),
        *("<div> is my own markup", "teal, always"),
    ]


@pytest.mark.parametrize(
    "mark",
    [
        {"isSidechain": True},
        {"isMeta": True},
        {"isCompactSummary": True},
        {"entrypoint": "sdk-cli"},
        {"origin": {"kind": "task-notification"}},
        {"promptSource": "system"},
    ],
)
def test_claude_machine_prompts_are_no_turns_even_when_queued(world, mark):
    assert said_in(world.session().queued("always lint").user("always lint", **mark)) == []


def test_claude_line_traps(world):
    session = world.session()
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}}
    session.user([{"type": "tool_result", "tool_use_id": "t1", "content": "early"}]).block(
        call
    ).block(call)
    nested = {"type": "user", "message": {"content": "nested in progress"}}
    session.write({"type": "progress", "data": nested})
    session.raw('not json\n[1]\n{"type":"user","message":"a string"}\n')
    session.raw('{"type":"progress","data":{}}{"type":"user","message":{"content":"glued on"}}\n')
    session.raw('{"type": "user", "message": {"content": "\\u003cbash-input\\u003els"}}\r\n')
    session.raw(b'{"type":"user","message":{"content":"half \\ud83d and \xff"}}\n')
    session.user("first try", parentUuid="p").user("second try", parentUuid="p")
    session.raw('{"type":"user","message":{"content":"no final newline"}}')
    assert said_in(session) == ["glued on", "half ? and \ufffd", "second try", "no final newline"]
    assert [call.output for call in events_of(session, events.ToolCall)] == ["early"]
    assert events_of(session) == events_of(session, fast=False)


def test_claude_usage_summaries_and_cues(world):
    session = world.session()
    for written in (1, 40):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 900, "output_tokens": written}
        session.record("assistant", message={"id": "m1", "content": [], "usage": usage})
    totals = {"totalToolUseCount": 4, "totalTokens": 500, "totalDurationMs": 60}
    session.tool("Agent", {}, "done", toolUseResult=totals).record(
        "system", subtype="compact_boundary"
    )
    session.tool("Bash", {"command": "rm x"}, REJECTED, failed=True)
    session.user("[Request interrupted by user for tool use]").user("archive it")
    session.user("[Request interrupted by user]").user("the other file")
    assert world.json("scan", session.path)["tokens"] == {"input": 1103, "output": 50}
    assert events_of(session, events.SubagentSummary) == [events.SubagentSummary(4, 500, 60)]
    assert len(events_of(session, events.Compaction)) == 1
    assert [window.cue for window in windows_of(session)] == ["rejection", "interruption"]


@pytest.mark.parametrize("source", ["exec", "mcp", {"subagent": "review"}])
def test_codex_prompts_that_a_program_wrote(world, source):
    assert said_in(CodexSession(world.root / "r.jsonl", "/repo", source=source).corrected()) == []


def test_codex_traps(world):
    session = CodexSession(world.root / "r.jsonl", "/repo")
    session.user("# Files mentioned by the user:\nx\n## My request for Codex:\nkeep it small")
    session.event("entered_review_mode").user("Review this.").event("exited_review_mode")
    session.user("a slip").event("thread_rolled_back", num_turns=1)
    session.tool("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    session.tool("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nboom")
    for total in (10, 10, 25):
        usage = {
            "total_token_usage": {"total_tokens": total},
            "last_token_usage": {"input_tokens": 8},
        }
        session.event("token_count", info=usage).event("token_count", info=None)
    assert said_in(session) == ["keep it small"]
    assert [(c.target, c.failed, c.output) for c in events_of(session, events.ToolCall)] == [
        ("make", True, "boom")
    ]
    assert len(events_of(session, events.TokenUsage)) == 2


def test_codex_forks_add_only_what_is_new(world, model):
    parent = CodexSession(world.root / "parent.jsonl", "/repo").corrected()
    fork = CodexSession(world.root / "fork.jsonl", "/repo", forked_from_id="parent")
    fork.corrected().user("never edit dist/")
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    child = CodexSession(
        world.root / "child.jsonl", "/repo", forked_from_id="parent", source=source
    )
    child.ran("inherited").tool("spawn_agent", {}, "You are the newly spawned agent.").ran("own")
    world.learn(parent, fork)
    assert (model.sent.count("pnpm"), model.sent.count("never edit dist/")) == (1, 1)
    assert [call.target for call in events_of(child, events.ToolCall)] == ["own"]
    assert events_of(child, events.Context)[0].session == "parent"


def test_a_codex_file_keeps_its_cursor_through_compression(world, model):
    session = CodexSession(
        world.user_home / ".codex/archived_sessions/r.jsonl", "/repo"
    ).corrected()
    world.learn(session)
    session.user("never edit dist/")
    packed = session.path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(session.path.read_bytes()))
    session.path.unlink()
    assert discovery.kept_by_hosts() == [str(packed)]
    world.learn(packed)
    assert (model.sent.count("pnpm"), model.sent.count("never edit dist/")) == (1, 1)
    packed.write_bytes(b"not zstd")
    assert "compression is damaged" in world.learn(packed).notes[0]


def test_both_gemini_formats(world, model):
    words, chats = "don't touch the lockfile", world.user_home / ".gemini/tmp/shop/chats"
    log = GeminiSession(chats / "session-new.jsonl", world.project).agent("Done.").user(words)
    log.write({"$set": {"messages": log.records[1:]}}).write({"type": "brand-new-kind"})
    messages = [{"id": "m1", "type": "user", "content": words, "timestamp": "2026-01-01T00:00:00Z"}]
    (chats / "session-old.json").write_text(
        json.dumps({"sessionId": "old", "messages": messages}, indent=2)
    )
    (chats / "session-future.jsonl").write_text('{"v": 9, "turns": []}\n')
    summary = world.learn(from_start=True)
    assert model.sent.count(words) == 2
    assert (summary.mined, summary.clean, summary.parked) == (2, 0, 1)
    assert "unreadable" in summary.notes[0]
    assert world.rows("SELECT name FROM projects") == [("shop",)]
    assert len(world.json("scan")["unreadable"]) == 1


def test_gemini_edits_and_injected_context(world):
    session = GeminiSession(world.root / "g" / "s.jsonl", "/repo")
    session.user("keep it small\n<hook_context>Always use pnpm.</hook_context>").user("/help")
    session.user("rewound").write({"$rewindTo": session.records[-1]["id"]})
    session.user("removed").write({"$patch": {"removeIds": [session.records[-1]["id"]]}})
    denied = {"error": "[Operation Cancelled] Reason: User denied execution."}
    session.tool("run_shell_command", {"command": "rm x"}, denied, "cancelled").user("archive it")
    assert [(w.said, w.cue) for w in windows_of(session)] == [
        ("keep it small", ""),
        ("rewound", ""),
        ("removed", ""),
        ("archive it", "rejection"),
    ]
