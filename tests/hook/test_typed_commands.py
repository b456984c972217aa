"""`culi: …` as a prompt."""

import sqlite3
from contextlib import closing

import pytest

from culi_learn.hosts.moment import Kind, Moment
from culi_learn.system.typed_commands import command_in
from tests.support.answers import PNPM
from tests.support.world import wait_until

AS_A_HOOK = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": "."}


def typed(world, prompt, **options):
    reply = world.prompt(prompt, **options)
    assert reply["continue"] is False
    assert not reply.context
    return reply.notice


@pytest.mark.parametrize(
    ("prompt", "arguments"),
    [
        ("culi: cards", "cards"),
        ("  CULI :Cards.\r\n", "cards"),
        ("culi：approve\u3000ｃ１ａ２", "approve c1a2"),
        ("`culi: reject c1a2b3c`", "reject c1a2b3c"),
        ("```\nculi: why\n```", "why"),
        ("culi: approve [C1A2B3C], `cabcdef` and c99", "approve c1a2b3c cabcdef c99"),
        ("culi:\u00a0guard c1a2b3c —off", "guard c1a2b3c --off"),
        ("`culi: guard c1a --path “Docs/*”`", "guard c1a --path Docs/*"),
    ],
)
def test_a_command_is_read_as_people_type_it(prompt, arguments):
    command = command_in(prompt)
    assert command.is_valid
    assert command.arguments == arguments.split()


@pytest.mark.parametrize(
    "rest",
    ["", "help", "approve", "aprove c1a2b3c", "cards --help", "reject c1a2b3c since it is old"],
)
def test_what_only_looks_like_a_command_gets_help(world, rest):
    assert "`culi: approve ID…`" in typed(world, f"culi: {rest}")


@pytest.mark.parametrize(
    "prompt",
    ["culi: cards are not showing up", "culi: 这个工具为什么很慢", "culinary: cards", "culi cards"],
)
def test_a_sentence_is_no_command(prompt):
    assert command_in(prompt) is None


def test_cards_lists_a_few_and_those_that_wait_first(world):
    world.add(*[f"Keep widget {number} apart." for number in range(40)])
    held = world.add(PNPM, status="candidate")
    world.add("Use tabs.", cwd=world.repo("other"))
    lines = typed(world, "culi: cards").splitlines()
    assert lines[0] == "culi: 41 cards here"
    assert lines[1] == f"{held} candidate: {PNPM}"
    assert "26 more" in lines[-2]


def test_why_tells_of_this_session_and_not_the_latest(world):
    card = world.add(PNPM)
    world.start("s1")
    later = world.add("Use tabs.")
    world.start("s2")
    reply = typed(world, "culi: why", session="s1")
    assert card in reply
    assert later not in reply
    assert "Delivered" in typed(world, f"culi: why {card[:5]}")


def test_a_rejected_card_is_withdrawn_at_the_next_prompt(world):
    card = world.add(PNPM)
    world.start()
    assert f"{card} rejected" in typed(world, f"culi: reject {card}")
    assert "withdrawn" in world.prompt("go on").context


def test_a_card_that_was_just_dictated_can_be_undone_as_the_notice_says(world):
    undo = world.prompt("remember: Use tabs.").notice.partition("undo: ")[2].rstrip(")")
    typed(world, undo)
    assert [card["text"] for card in world.cards("rejected")] == ["Use tabs."]


def test_a_guard_acts_at_the_next_tool_call_and_can_be_turned_off(world):
    world.culi("install", "--host", "claude", "--yes", "--backend", "offline")
    card = world.add(PNPM)
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    reply = typed(world, f'culi: guard {card} --pattern "npm install"', env=AS_A_HOOK)
    assert f"`culi: guard {card} --off`" in reply
    assert PNPM in world.tell("PreToolUse", **call).denial
    typed(world, f"culi: guard {card} --off", env=AS_A_HOOK)
    assert not world.tell("PreToolUse", **call).denial


def test_a_failure_names_its_cause(world):
    card = world.add(PNPM, status="candidate")
    assert "No card has the id 'c000000'" in typed(world, f"culi: approve {card} c000000")
    assert "a flag is wrong" in typed(world, f"culi: approve {card} --now")
    assert "could not start" in typed(world, f"culi: approve {card}", cwd=world.root / "gone")
    assert not world.cards("active")


@pytest.mark.parametrize("name", ["approve", "reject", "guard"])
@pytest.mark.parametrize(
    "env",
    [
        {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"},
        {"CLAUDECODE": "1"},
        AS_A_HOOK | {"AI_AGENT": "claude-code_2_agent"},
    ],
)
def test_only_a_person_changes_anything(world, name, env):
    card = world.add(PNPM, status="candidate")
    assert "nothing was changed" in typed(world, f"culi: {name} {card}", env=env)
    assert world.cards("candidate")


def test_a_subagents_prompt_is_left_alone(world):
    card = world.add(PNPM, status="candidate")
    assert not world.prompt(f"culi: approve {card}", agent_id="a1")
    assert world.cards("candidate")


def test_what_an_agent_dictates_through_the_hook_waits_for_approval(world):
    world.prompt("remember: Use tabs.", env={"CLAUDECODE": "1"})
    assert [card["status"] for card in world.cards()] == ["candidate"]


def test_behind_a_busy_database_it_goes_on_and_a_later_prompt_says_how_it_ended(world):
    world.waits_for_typed_commands = False
    card = world.add(PNPM, status="candidate")
    world.start()
    with closing(sqlite3.connect(world.home / "learn.db", isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "still running" in typed(world, f"culi: approve {card}")
    assert (
        wait_until(lambda: world.prompt("go on").notice) == f"culi: `culi approve {card}` is done."
    )
    assert not world.prompt("go on").notice
    assert world.cards("active")


def test_the_refusal_of_an_agents_shell_gives_the_typed_form(world):
    card = world.add(PNPM, status="candidate")
    refusal = world.culi("approve", card, env={"CLAUDECODE": "1"}).stderr
    assert f"`culi: approve {card}`" in refusal


def test_a_host_that_cannot_stop_a_prompt_is_offered_the_terminals_form():
    assert Moment("any", Kind.START).offer("reject c1a") == "`culi reject c1a`"
