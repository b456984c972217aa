"""What the hook makes of our extension's calls."""

import pytest

from culi_learn.cards.holds import Hold
from culi_learn.hook.consent import see_session
from culi_learn.hosts import registry
from culi_learn.hosts.moment import Kind
from culi_learn.system.home import Home
from culi_learn.system.shell import Grammar
from tests.hosts.pi.agent import IN_DOUBT, SCRIPTED, TYPED, Pi
from tests.support.answers import answer, lesson

CORRECTION = "no, we use pnpm here"


@pytest.fixture
def agent(world):
    return Pi(registry.get("pi"), world.project)


def correct(agent, sender, prompt=CORRECTION):
    agent.session.user("add a date picker").ran("npm install dayjs")
    see_session(Home(), agent.moment(Kind.PROMPT, prompt=prompt, **sender))
    agent.session.user(prompt).agent("Switching.")


@pytest.mark.parametrize(
    ("sender", "cards"),
    [(TYPED, [("active", "")]), (IN_DOUBT, [("candidate", Hold.MAY_BE_SCRIPTED)]), (SCRIPTED, [])],
)
def test_the_sender_decides_what_becomes_of_a_correction(world, model, agent, sender, cards):
    model.will(answer(lesson(), match="pnpm"))
    correct(agent, sender)
    world.learn(agent.session)
    assert world.rows("SELECT status, hold FROM cards") == cards


def test_a_scripts_prompt_is_known_behind_its_attached_file(world, model, agent):
    correct(agent, SCRIPTED, f'<file name="/a">\nx\n</file>\n{CORRECTION}')
    world.learn(agent.session)
    assert "pnpm" not in model.sent


def test_a_scripts_prompt_does_not_come_back_in_a_fork(world, model, agent):
    correct(agent, SCRIPTED)
    world.learn(agent.session.fork(world.root / "fork.jsonl").user("never edit dist/"))
    assert "never edit dist/" in model.sent
    assert "pnpm" not in model.sent


@pytest.mark.parametrize(("tool", "grammar"), [("bash", "posix"), ("powershell", "powershell")])
def test_the_tool_gives_the_grammar_also_on_windows(agent, tool, grammar):
    moment = agent.moment(Kind.TOOL_USE, tool=tool, input={"command": "ls"}, cwd="C:\\shop")
    assert moment.grammar == getattr(Grammar, grammar.upper())


@pytest.mark.parametrize("given", ["/shop/a b.py", "@/shop/a b.py", "file:///shop/a%20b.py"])
def test_a_path_is_the_one_that_pi_takes_it_for(agent, given):
    assert agent.moment(Kind.TOOL_RESULT, **agent.reading(given)).paths == ("/shop/a b.py",)


def test_an_edit_gives_each_replacement_unless_it_failed(agent):
    replacements = [{"oldText": "a", "newText": "b"}, {"oldText": "c", "newText": ""}]
    call = {"tool": "edit", "input": {"path": "a.py", "edits": replacements}}
    edits = agent.moment(Kind.TOOL_RESULT, **call).edits
    assert [(edit.old_text, edit.new_text) for edit in edits] == [("a", "b"), ("c", "")]
    assert not agent.moment(Kind.FAILURE, **call, output="Not found.").edits
