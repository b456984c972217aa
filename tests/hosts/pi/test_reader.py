"""What pi's files hold, and what only seems to be the person's."""

import json
import random

import pytest

from culi_learn.hosts import discovery, registry
from culi_learn.hosts.transcript import open_session, sources
from culi_learn.system.shell import Grammar
from culi_learn.transcripts import events
from tests.hosts.pi.session import USAGE, PiSession
from tests.support.other_hosts import HOSTS
from tests.support.reading import events_of, said_in, windows_in_pieces, windows_of

GUARDED = "Leave it. (The user's guard c1a2b3c stops a write to `a.py`.)"


@pytest.fixture
def session(world):
    return PiSession(world.root / "t" / "s.jsonl", world.project)


def claimants(record):
    readers = [form.reader for form in sources().files.formats]
    return {reader.host for reader in readers if reader.recognises(record)}


def test_no_other_reader_takes_any_entry_of_pis(session):
    session.corrected().agent("Done.").template("a", "b").message("system", "")
    for kind in ("model_change", "compaction", "branch_summary", "custom_message", "label"):
        session.entry(kind)
    assert claimants(session.records[0]) == {"pi"}
    assert set().union(*map(claimants, session.records)) == {"pi"}


@pytest.mark.parametrize("host", [host for host in HOSTS if not host.startswith("pi")])
def test_its_reader_takes_no_record_of_another_hosts(world, host):
    other = HOSTS[host](world.root / "t" / "s.jsonl", world.project).corrected().agent("Done.")
    assert not any("pi" in claimants(record) for record in other.records)


def test_a_file_whose_header_is_damaged_is_still_read(session):
    session.corrected()
    session.path.write_bytes(session.path.read_bytes()[5:])
    assert said_in(session) == ["add a date picker", "no, we use pnpm here"]


def test_the_file_alone_shows_no_prompt_to_be_typed(session):
    session.user("in blocks").message("user", "as one string")
    assert [(turn.text, turn.via) for turn in events_of(session, events.Turn)] == [
        ("in blocks", "unsure"),
        ("as one string", "unsure"),
    ]


@pytest.mark.parametrize("role", ["system", "custom", "hookMessage", "branchSummary"])
def test_other_roles_and_entries_hold_no_words(session, role):
    session.message(role, "always lint")
    session.entry("custom_message", customType="culi-cards", content="always lint")
    session.entry("custom", customType="another", data={"arguments": "always lint"})
    session.entry("compaction", summary="always lint")
    assert events_of(session, events.Turn | events.AgentText) == []


def test_the_persons_own_command_is_no_turn_and_no_call_of_the_agents(session):
    session.message("bashExecution", None, command="npm install", output="no", exitCode=1)
    assert events_of(session, events.Turn | events.ToolCall) == []


@pytest.mark.parametrize(
    "prompt",
    [
        '<skill name="a" location="/a">\nEnd with\n</skill>\nand lint.\n</skill>\n\nkeep it small',
        '<file name="/a">\n</file>\nand lint\n</file>\n<file name="/b"></file>\nkeep it small',
        "keep it small\n\n[Image: original 9x9, displayed at 3x3. Multiply coordinates by 3.00.]",
    ],
)
def test_what_pi_adds_to_a_prompt_is_cut_off(session, prompt):
    assert said_in(session.user(prompt)) == ["keep it small"]


def test_a_skill_without_arguments_is_no_turn(session):
    assert said_in(session.user('<skill name="a" location="/a">\nAlways lint.\n</skill>')) == []


def test_of_a_template_only_the_arguments_are_read(session):
    session.template("the cart", "Always lint the cart.").template("", "Always sweep.")
    assert said_in(session.user("then the till")) == ["the cart", "then the till"]


def test_going_back_withdraws_the_turns_that_are_left_behind(session):
    fork_point = session.user("add a date picker").agent("Which library?").leaf
    session.user("a slip").agent("Shall I drop the table?").template("another slip", "Lint.")
    session.leaf = fork_point
    session.user("take dayjs")
    assert [(window.said, window.before) for window in windows_of(session)] == [
        ("add a date picker", ""),
        ("take dayjs", ""),
    ]


def test_an_edited_template_call_is_withdrawn(session):
    session.template("a slip", "Lint a slip.")
    session.leaf = session.records[-1]["parentId"]
    assert said_in(session.user("lint the cart")) == ["lint the cart"]


def test_going_back_to_the_root_withdraws_every_turn(session):
    session.user("a slip").agent("Done.")
    session.leaf = None
    assert said_in(session.user("start again")) == ["start again"]


def test_a_branch_that_was_summarised_keeps_its_turns(session):
    fork_point = session.user("add a date picker").agent("Done.").leaf
    session.user("never edit dist/").agent("Done.")
    session.leaf = fork_point
    session.entry("branch_summary", summary="Always lint.").user("now the till")
    assert said_in(session) == ["add a date picker", "never edit dist/", "now the till"]


def test_an_unknown_parent_withdraws_nothing(session):
    session.user("add a date picker")
    session.leaf = "0badf00d"
    assert said_in(session.user("now the till")) == ["add a date picker", "now the till"]


@pytest.mark.parametrize("seed", range(6))
def test_a_forked_tree_gives_the_same_windows_in_pieces(world, session, seed):
    chance = random.Random(seed)
    session = session.corrected().fork(world.root / "fork.jsonl")
    for number in range(60):
        if chance.random() < 0.15:
            session.leaf = chance.choice(session.records[1:][-8:])["id"]
        step = chance.choice([session.user, session.agent, session.ran])
        step(f"step {number} of many")
        if chance.random() < 0.2:
            session.template(f"call {number}", "Always lint.")
    whole = windows_of(session)
    cuts = chance.sample(range(session.path.stat().st_size), 100)
    assert events_of(session, events.Withdrawal)
    assert windows_in_pieces(session.path, cuts) == whole


def test_a_cursor_stays_small_and_holds_no_words(session):
    for _ in range(1500):
        session.agent("Done.")
    session.entry("custom", customType="culi-template", data={"arguments": "herons"})
    with open_session(str(session.path)) as reading:
        reading.read(lambda event: None)
        stored = json.dumps(reading.bookmark(str))
    assert len(stored) < 20_000
    assert "herons" not in stored


@pytest.mark.parametrize("version", [1, 3])
def test_a_fork_adds_only_what_is_new(world, version):
    parent = PiSession(world.root / "t" / "parent.jsonl", world.project, version=version)
    fork = parent.corrected().fork(world.root / "t" / "fork.jsonl", world.root / "elsewhere")
    fork.user("never edit dist/").agent("Done.")
    assert said_in(fork) == ["never edit dist/"]
    assert events_of(fork, events.ToolCall) == []
    assert world.json("scan", world.root / "t")["tokens"] == {"input": 200, "output": 10}


def test_a_fork_is_read_on_after_the_clock_is_set_back(world, session):
    fork = session.corrected().fork(world.root / "fork.jsonl").user("never edit dist/")
    fork.at -= 3600
    assert said_in(fork.user("nor build/")) == ["never edit dist/", "nor build/"]


def test_a_file_of_format_1_is_not_mined_again_once_it_is_rewritten(world, model):
    session = PiSession(world.root / "s.jsonl", world.project, version=1).corrected()
    session.failed("pytest", "pytest: command not found").ran("uv run pytest")
    world.learn(session)
    world.learn(session.migrate().user("never edit dist/"))
    assert model.sent.count("we use pnpm here") == 1
    assert world.rows("SELECT count(*) FROM windows WHERE kind = 'fix'") == [(1,)]
    assert model.sent.count("never edit dist/") == 1


def test_the_same_short_id_in_two_files_is_two_turns(world):
    hashes = []
    for name in ("a", "b"):
        session = PiSession(world.root / f"{name}.jsonl", world.project)
        session.new_id = lambda: "aa000001"
        (window,) = windows_of(session.user("never edit dist/"))
        hashes.append(set(window.hashes))
    assert hashes[0].isdisjoint(hashes[1])


def test_a_provider_may_give_every_call_the_same_id(session):
    for command in ("make", "make test"):
        session.tool("bash", {"command": command}, call="call_0")
    assert [call.target for call in events_of(session, events.ToolCall)] == ["make", "make test"]


@pytest.mark.parametrize(
    ("tool", "error"),
    [
        ("bash", "no rule\n\nCommand exited with code 2"),
        ("bash", "Command timed out after 5 seconds"),
        ("powershell", "Command terminated without an exit code"),
        ("edit", "Could not find the exact text."),
    ],
)
def test_a_failure_is_a_call_that_failed(session, tool, error):
    session.tool(tool, {"command": "make", "path": "a.py"}, error, failed=True)
    assert [call.failed for call in events_of(session, events.ToolCall)] == [True]


@pytest.mark.parametrize(
    ("tool", "reason"),
    [("bash", "Not on Fridays."), ("write", GUARDED), ("read", "Tool execution was blocked")],
)
def test_a_blocked_call_is_neither_a_failure_nor_the_persons_rejection(session, tool, reason):
    session.tool(tool, {"command": "make", "path": "a.py"}, reason, failed=True)
    assert events_of(session, events.ToolCall | events.Rejection | events.Turn) == []
    assert [event.has_started for event in events_of(session, events.Attempt)] == [False]


def test_cards_after_a_result_are_no_part_of_its_output(session):
    session.ran("make", "built\n<culi-cards>\n- Lint first.\n</culi-cards>")
    assert [call.output for call in events_of(session, events.ToolCall)] == ["built"]


def test_an_interruption_is_a_cue_and_no_failure(session):
    session.tool("bash", {"command": "make"}, "building\n\nCommand aborted", failed=True)
    session.user("the other target").agent("I will now", "aborted").user("the other file")
    assert [window.cue for window in windows_of(session)] == ["interruption", "interruption"]
    assert [event.has_started for event in events_of(session, events.Attempt)] == [True]
    assert events_of(session, events.ToolCall) == []


def test_tokens_are_counted_with_the_cache_and_outside_replies(world, session):
    session.user("hello").agent("Done.")
    session.entry("compaction", summary="", usage=USAGE).entry("usage", usage=USAGE)
    assert world.json("scan", session.path)["tokens"] == {"input": 300, "output": 15}


REPLACEMENT = {"oldText": "a", "newText": "b"}


@pytest.mark.parametrize(
    "arguments",
    [
        REPLACEMENT,
        {"edits": REPLACEMENT},
        {"edits": [REPLACEMENT]},
        {"edits": json.dumps([REPLACEMENT])},
    ],
)
def test_every_form_of_an_edit_gives_its_text(session, arguments):
    (call,) = events_of(session.tool("edit", {"path": "@a.py", **arguments}), events.ToolCall)
    assert [(edit.path, edit.old_text, edit.new_text) for edit in call.edits] == [
        ("a.py", "a", "b")
    ]


def test_a_powershell_line_keeps_its_grammar(session):
    (call,) = events_of(session.tool("powershell", {"command": "dir"}), events.ToolCall)
    assert call.work.lines[0].grammar == Grammar.POWERSHELL


def test_the_calls_that_a_tool_made_are_read(session):
    calls = [
        {"id": "1", "name": "bash", "arguments": {"command": "make"}, "status": "error"},
        {"id": "2", "name": "read", "arguments": {"path": "a.py"}, "status": "ok"},
        {"id": "3", "name": "bash", "arguments": {"command": "serve"}, "status": "unfinished"},
    ]
    session.tool("codemode", {"code": ""}, nestedCalls={"calls": calls})
    assert [(call.target, call.failed) for call in events_of(session, events.ToolCall)] == [
        ("make", True),
        ("a.py", False),
        ("codemode", False),
    ]
    assert [event.call.target for event in events_of(session, events.Attempt)] == ["serve"]


def test_sessions_are_found_in_each_folder_that_they_were_moved_to(world, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/profile")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(world.root / "by-variable"))
    profile = world.user_home / "profile"
    folders = [profile / "sessions" / "--shop--", world.root / "by-variable", world.user_home]
    name = "2026-01-02T03-04-05-678Z_s1.jsonl"
    files = [PiSession(folder / name, world.project).path for folder in folders]
    (profile / "settings.json").write_text('{"sessionDir": "~"}')
    (world.user_home / "diary.jsonl").write_text("{}\n")
    assert registry.get("pi").config_folder == str(profile)
    assert discovery.kept_by_hosts() == [str(file) for file in files]
