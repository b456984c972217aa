"""What `culi guard` shows and stores."""

import pytest

from culi_learn.store.check import Check
from tests.support.answers import PNPM

GENERATED = Check(path=["generated/"])
AGENT = {"CLAUDECODE": "1"}


def stored(world):
    return [(row["check"], row["strength"]) for row in world.json("guard")]


def test_with_no_flags_the_draft_is_back_tested_and_enabled(world):
    folder = world.user_home / ".claude/projects/p"
    world.session(folder=folder).edited("generated/api.ts").edited("src/a.ts")
    card = world.add("Never edit generated files.", drafted_check=GENERATED, offers_guard=True)

    printed = world.culi("guard", card).stdout

    assert "It stops writing `generated/`." in printed
    assert "stopped 1 of 2 edits in 1 past session" in printed
    assert "edited generated/api.ts" in printed
    assert stored(world) == [({"path": ["generated/"]}, "block")]
    assert world.rows("SELECT offers_guard FROM cards") == [(0,)]
    assert "writing `generated/`" in world.culi("guard").stdout


def test_every_flag_is_stored(world):
    flags = {
        "pattern": "git commit",
        "path": "*.py",
        "contains": "print(",
        "lacks": "Copyright",
        "on_branch": "release/*",
        "unless_ran": "make lint",
        "unless_changed": "CHANGELOG.md",
    }
    typed = [f"--{key.replace('_', '-')}={value}" for key, value in flags.items()]
    world.culi("guard", world.add("Take care."), *typed, "--once")
    assert stored(world)[0] == ({key: [value] for key, value in flags.items()}, "once")


def test_narrowers_narrow_the_draft_and_then_the_guard(world):
    card = world.add(PNPM)
    world.culi("guard", card, "--on-branch", "main", "--unless-ran", "nvm use", "--once")
    world.culi("guard", card, "--on-branch", "dev", "--unless-ran", "volta")
    check = {"pattern": ["npm"], "on_branch": ["dev"], "unless_ran": ["nvm use", "volta"]}
    assert stored(world) == [(check, "once")]


def test_the_strength_changes_alone(world):
    card = world.add("Take care.")
    world.culi("guard", card, "--pattern", "make deploy")
    world.culi("guard", card, "--once")
    assert stored(world) == [({"pattern": ["make deploy"]}, "once")]
    world.culi("guard", card)
    assert stored(world) == [({"pattern": ["make deploy"]}, "block")]


@pytest.mark.parametrize(("below", "glob"), [("gen/*.ts", "gen/*.ts"), ("dist", "./dist")])
def test_an_absolute_path_is_made_relative(world, below, glob):
    world.culi("guard", world.add("Take care."), "--path", world.project / below)
    assert stored(world) == [({"path": [glob]}, "block")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--path", "/etc/hosts"], "outside the card's project"),
        (["--path", "../other/*"], "names no file"),
        (["--path", " "], "--path: It is empty"),
        (["--path", "a", "--contains", "x\ny"], "one line"),
        (["--path", "a", "--on-branch", "main dev"], "Repeat --on-branch"),
        (["--path", "a", "--unless-ran", "make *"], "is not a pattern"),
        (["--on-branch", "main"], "names no command or file"),
        (["--off", "--once"], "--off turns the whole check off"),
    ],
)
def test_bad_input_is_refused(world, flags, message):
    done = world.culi("guard", world.add("Take care."), *flags)
    assert message in done.stderr
    assert done.returncode == 2
    assert world.rows("SELECT card FROM checks") == []


def test_off_is_stored_and_ends_the_offer(world):
    card = world.add("Never edit generated files.", drafted_check=GENERATED, offers_guard=True)
    world.culi("guard", card, "--off")
    assert world.rows("SELECT strength FROM checks") == [("off",)]
    assert world.rows("SELECT offers_guard FROM cards") == [(0,)]
    assert stored(world) == []


@pytest.mark.parametrize("flags", [[], ["--once"], ["--off"], ["--unless-ran", "ls"]])
def test_an_agent_cannot_change_a_guard(world, flags):
    card = world.add(PNPM)
    world.culi("guard", card)
    assert "An agent cannot" in world.culi("guard", card, *flags, env=AGENT).stderr
    assert stored(world) == [({"pattern": ["npm"]}, "block")]


def test_an_agent_cannot_silence_a_check(world):
    assert world.culi("guard", world.add(PNPM), "--off", env=AGENT).returncode == 1
    assert world.rows("SELECT card FROM checks") == []


def test_the_hook_enforces_a_file_guard_until_it_is_off(world):
    card = world.add("Never edit files under `generated/`.")
    edit = {"file_path": str(world.project / "generated/a.ts"), "content": "x"}
    world.culi("guard", card)
    reply = world.tell("PreToolUse", tool_name="Write", tool_input=edit)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    world.culi("guard", card, "--off")
    assert "deny" not in str(world.tell("PreToolUse", tool_name="Write", tool_input=edit))
