"""What the hook does when a check fires, at each strength."""

import pytest

from culi_learn.store.check import Strength
from tests.support.crowd import checked, edit, run
from tests.support.world import git

RULE = "Follow the rule."


@pytest.fixture(autouse=True)
def repository(world):
    world.repo()


def test_a_file_guard_denies_every_write_and_no_read(world):
    checked(world, RULE, path=["generated/"])
    assert RULE in edit(world, "api/generated/client.ts").denial
    assert RULE in edit(world, "api/generated/client.ts").denial
    assert edit(world, "api/client.ts") == {}
    assert run(world, "cat api/generated/client.ts") == {}


def test_a_guard_on_text_denies_only_what_adds_it(world):
    checked(world, RULE, path=["*.ts"], contains=["console.log"])
    assert edit(world, "a.ts", "console.log(1)").denial
    assert not edit(world, "a.ts", "console.log(2)", old="console.log(1)").denial


def test_a_branch_guard_follows_the_checkout_that_the_agent_is_in(world):
    checked(world, RULE, pattern=["git commit"], on_branch=["main"])
    worktree = world.root / "fix"
    git(world.project, "worktree", "add", "-q", worktree, "-b", "fix")
    started_here = {"CLAUDE_PROJECT_DIR": str(world.project)}
    assert "on the branch `main`" in run(world, "git commit -m x").denial
    assert not run(world, "git switch -c cart && git commit -m x").denial
    assert not run(world, "git commit -m x", cwd=worktree, env=started_here).denial
    assert not run(world, "git commit -m x", cwd=world.repo("other"), env=started_here).denial


def test_an_order_guard_lets_go_until_the_next_edit(world):
    checked(world, RULE, pattern=["gh pr create"], unless_ran=["ruff check"])
    assert "unless `ruff check` has run" in run(world, "gh pr create").denial
    run(world, "uv run ruff check .", agent_id="a1")
    assert not run(world, "gh pr create").denial
    edit(world, "../body.md")
    world.start(source="compact")
    assert not run(world, "gh pr create").denial
    assert run(world, "gh pr create", session="s2").denial
    edit(world, "app.py", agent_id="a1")
    assert run(world, "gh pr create").denial


def test_a_denied_line_has_not_run(world):
    checked(world, RULE, pattern=["gh pr create"], unless_ran=["make lint"])
    checked(world, "No npm.", pattern=["npm"])
    assert run(world, "make lint && npm i").denial
    assert run(world, "gh pr create").denial


def test_a_guard_is_excused_by_an_edit_that_it_asks_for(world):
    checked(world, RULE, pattern=["git commit"], unless_changed=["CHANGELOG.md"])
    edit(world, "app.py")
    assert run(world, "git commit").denial
    edit(world, "CHANGELOG.md")
    assert not run(world, "git commit").denial


def test_once_denies_and_lets_that_call_pass_until_the_next_request(world):
    checked(world, RULE, Strength.ONCE, pattern=["git push"])
    assert "same call again" in run(world, "git push").denial
    world.prompt("yes, go ahead")
    assert not run(world, "git push").denial
    assert run(world, "git push --tags").denial
    world.prompt("now the next task")
    assert run(world, "git push").denial


def test_a_retry_does_not_pass_a_guard_that_blocks(world):
    checked(world, RULE, Strength.ONCE, pattern=["git push"])
    checked(world, "Never force.", pattern=["git push --force"])
    for _ in range(3):
        assert "Never force." in run(world, "git push --force").denial


def test_tell_lets_the_call_run_and_says_so_once(world):
    checked(world, RULE, Strength.TELL, pattern=["npm"])
    assert RULE in world.start().context
    reply = run(world, "npm install")
    assert "permissionDecision" not in reply["hookSpecificOutput"]
    assert "may have broken" in reply.context
    assert RULE in reply.context
    assert run(world, "npm ci") == {}


def test_gemini_is_told_after_the_call_and_not_before(world):
    checked(world, RULE, Strength.TELL, pattern=["npm"])
    call = {"host": "gemini", "tool_name": "run_shell_command", "tool_input": {"command": "npm i"}}
    assert world.tell("BeforeTool", **call) == {}
    assert RULE in world.tell("AfterTool", **call).context


@pytest.mark.parametrize("strength", [Strength.OFF, Strength.NOISY])
def test_these_strengths_are_silent(world, strength):
    checked(world, RULE, strength, pattern=["npm"])
    assert run(world, "npm install") == {}


def test_a_folders_guard_holds_only_there(world):
    checked(world, RULE, fields={"scope": "dir", "qualifier": "web"}, pattern=["npm"])
    assert not run(world, "npm install").denial
    assert run(world, "cd web && npm install").denial


def test_a_guard_does_not_hold_in_a_folder_that_overrides_its_card(world):
    wide = checked(world, RULE, pattern=["npm"])
    world.add("Use npm.", scope="dir", qualifier="legacy", overrides=wide)
    assert run(world, "npm install").denial
    assert not run(world, "cd legacy && npm install").denial


def test_a_folders_exception_lifts_a_guard_nowhere_else(world):
    (world.project / "legacy").mkdir()
    wide = checked(world, RULE, pattern=["npm"])
    world.add("Use npm.", scope="dir", qualifier="legacy", overrides=wide)
    assert not run(world, "npm i", cwd=world.project / "legacy").denial
    assert run(world, "cd ../web && npm i", cwd=world.project / "legacy").denial


def test_a_card_for_some_paths_is_an_exception_and_retires_no_other(world):
    world.culi("guard", world.json("remember", "Use pnpm, not npm.")["id"])
    world.culi("remember", "Use npm, not pnpm.", "--when-path", "legacy/**")
    world.culi("remember", "Use tabs, not spaces.", "--when-path", "*.go")
    world.culi("remember", "Use spaces, not tabs.", "--when-path", "*.py")
    world.culi("remember", "Use spaces, not tabs.", "--when-path", "*.md")
    assert len(world.cards("active")) == 4
    assert world.cards()[-1]["when"]["paths"] == ["*.py", "*.md"]
    assert "Use pnpm" in world.start().context
    assert run(world, "npm i").denial
    assert run(world, "cd legacy && npm i") == {}
    assert "In legacy/**: Use npm" in edit(world, "legacy/app.js").context


def test_a_branchs_guard_holds_where_the_command_runs(world):
    checked(
        world, RULE, fields={"scope": "branch", "qualifier": "release/*"}, pattern=["git rebase"]
    )
    git(world.project, "branch", "release/2")
    assert not run(world, "git rebase main").denial
    assert run(world, "git switch release/2 && git rebase main").denial
    git(world.project, "switch", "-q", "release/2")
    assert run(world, "git rebase main").denial
    assert not run(world, "git switch main && git rebase origin/main").denial


def test_a_languages_guard_holds_in_a_monorepo_that_has_the_language(world):
    checked(
        world,
        RULE,
        fields={"scope": "language", "project": "", "qualifier": "python"},
        pattern=["pip"],
    )
    assert not run(world, "pip install requests").denial
    (world.project / "services" / "api").mkdir(parents=True)
    (world.project / "services" / "api" / "pyproject.toml").touch()
    assert run(world, "pip install requests").denial
    assert run(world, "cd services/api && pip install requests").denial


def test_a_link_is_no_way_around_a_file_guard(world):
    checked(world, RULE, path=["generated/"])
    (world.project / "generated").mkdir()
    (world.project / "client").symlink_to("generated")
    assert edit(world, "client/api.ts").denial


def test_what_a_session_has_run_is_kept_without_its_words(world):
    card = checked(world, RULE, pattern=["gh pr create"], unless_ran=["quokka check"])
    run(world, "quokka check")
    world.culi("forget", card)
    assert b"quokka" not in world.stored_bytes()


def test_a_guard_outlasts_new_words_that_still_name_its_files(world):
    card = world.add("Never edit files under `generated/`.")
    world.culi("guard", card)
    world.culi("edit", card, "Files under `generated/` come from a tool, so leave them alone.")
    assert edit(world, "generated/api.ts").denial
    assert "guard is off" in world.culi("edit", card, "Keep it simple.").stderr
    assert not edit(world, "generated/api.ts").denial


@pytest.mark.parametrize(
    ("text", "kept", "broken"),
    [
        ("Never edit files under `generated/`.", "cat generated/a.ts", "echo x > generated/a.ts"),
        ("Commit on a branch.", "git switch -c cart && git commit", "git commit -m x"),
        ("Lint before a pull request.", "make lint && gh pr create", "gh pr create"),
    ],
)
def test_these_rules_need_no_flags_to_be_enforced(world, text, kept, broken):
    shown = world.culi("guard", world.json("remember", text)["id"]).stdout
    assert "It would have stopped" in shown
    assert text in run(world, broken).denial
    assert not run(world, kept).denial
