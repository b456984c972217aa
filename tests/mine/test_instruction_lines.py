"""Which lines of a project's instruction files a mining call takes as known to the agent."""

import pytest

from culi_learn.mine import prompt
from culi_learn.signals.excerpt import CALL_BYTES, FIXED_BYTES, RELATED_BYTES
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from tests.support.answers import PNPM, answer, lesson
from tests.support.other_hosts import CodexSession

TABS = "Indent with tabs."


def codex_session(world, words="no, we use pnpm here"):
    session = CodexSession(world.root / "rollout.jsonl", world.project)
    return session.user("add a price filter").agent("I will run npm install.").user(words)


def test_a_rule_that_only_another_host_loads_is_learned(world, model):
    (world.project / "CLAUDE.md").write_text(f"- {PNPM}\n")
    (world.project / "AGENTS.md").write_text(f"- {TABS}\n")
    model.will(answer(lesson()))
    world.learn(codex_session(world))
    assert model.data(0)["instructions"] == [TABS]
    assert model.data(0)["other_agents"] == [PNPM]
    assert [card["text"] for card in world.cards("active")] == [PNPM]


@pytest.mark.parametrize("own_file", [None, "@AGENTS.md\n"])
def test_a_file_that_the_host_imports_or_falls_back_on_is_known(world, model, own_file):
    (world.project / "AGENTS.md").write_text(f"- {TABS}\n")
    if own_file:
        (world.project / "CLAUDE.md").write_text(own_file)
    world.learn(world.session().corrected())
    assert TABS in model.data(0)["instructions"]
    assert "other_agents" not in model.data(0)


def test_a_call_about_two_hosts_knows_only_what_both_are_told(world, model):
    (world.project / "CLAUDE.md").write_text(f"- {PNPM}\n- {TABS}\n")
    (world.project / "AGENTS.md").write_text(f"- {TABS}\n")
    world.learn(world.session().corrected("no, the other lockfile"), codex_session(world))
    assert len(model.data(0)["sessions"]) == 2
    assert model.data(0)["instructions"] == [TABS]
    assert model.data(0)["other_agents"] == [PNPM]


def test_a_window_that_names_no_host_knows_every_line(world, model):
    (world.project / "CLAUDE.md").write_text(f"- {PNPM}\n")
    world.configure("daily_usd = 0.000001\n")
    world.learn(codex_session(world))
    with open_database(Home()) as db, db.transaction():
        db._sql.run("UPDATE windows SET body = json_remove(body, '$.host')")
    world.configure("")
    world.learn()
    assert model.data(0)["instructions"] == [PNPM]


def test_the_words_on_other_agents_come_out_of_the_room_for_lines(world, model):
    lines = "".join(f"- Keep habit {n} in mind.\n" for n in range(5000))
    (world.project / "CLAUDE.md").write_text(lines)
    world.learn(codex_session(world))
    sent = model.data(0)
    request = prompt.request([], [], [], sent["other_agents"])
    request.data["sessions"] = sent["sessions"]
    most = FIXED_BYTES + CALL_BYTES + RELATED_BYTES
    assert most - 100 < request.size_bytes <= most + len("[]")


@pytest.mark.parametrize("link", ["CLAUDE.md", ".claude/rules/deep/a.md", ".github/instructions"])
def test_no_line_comes_through_a_link_out_of_the_project(world, model, link):
    private = world.root / "private" / "notes.instructions.md"
    private.parent.mkdir()
    private.write_text("- The safe is behind the painting.\n")
    target = private
    if not link.endswith(".md"):
        target = private.parent
    (world.project / link).parent.mkdir(parents=True, exist_ok=True)
    (world.project / link).symlink_to(target)
    world.learn(world.session().corrected())
    assert "painting" not in str(model.data(0))


def test_no_line_comes_through_a_link_to_gits_own_files(world, model):
    world.repo(remote="https://example.com/painting.git")
    (world.project / "CLAUDE.md").symlink_to(".git/config")
    world.learn(world.session().corrected())
    assert model.data(0)["instructions"] == []


def test_a_link_to_itself_hides_no_other_rule(world, model):
    rules = world.project / ".claude" / "rules"
    rules.mkdir(parents=True)
    (rules / "a.md").symlink_to("a.md")
    (rules / "b.md").write_text(f"- {TABS}\n")
    world.learn(world.session().corrected())
    assert model.data(0)["instructions"] == [TABS]
