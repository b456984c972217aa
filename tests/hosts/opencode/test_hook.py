"""What the hook makes of the plugin's payloads, beyond the contract."""

import json
import os
from pathlib import Path

import pytest

from culi_learn.hosts import extensions, registry
from culi_learn.hosts.moment import Kind
from culi_learn.hosts.opencode import data_folder
from culi_learn.system.home import Home
from tests.hosts.opencode.agent import OpenCode
from tests.hosts.opencode.session import Session2

TEMPLATE = "Review $1 as !`whoami` would.\n\nNever skip the tests. $ARGUMENTS"
EXPANDED = "Review app.py as ada would.\n\nNever skip the tests. app.py"


@pytest.fixture
def agent(world):
    return OpenCode(registry.get("opencode"), world.project, Session2(world.project))


@pytest.mark.parametrize(
    ("generation", "channel", "env", "name"),
    [
        (1, "", {}, "opencode.db"),
        (2, "latest", {}, "opencode.db"),
        (1, "dev", {}, "opencode-dev.db"),
        (2, "dev", {}, "opencode.db"),
        (2, "fix/one", {}, "opencode-fix-one.db"),
        (1, "dev", {"OPENCODE_DISABLE_CHANNEL_DB": "1"}, "opencode.db"),
        (1, "dev", {"OPENCODE_DB": "mine.db"}, "mine.db"),
    ],
)
def test_a_session_is_in_its_channels_database(agent, monkeypatch, generation, channel, env, name):
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    moment = agent.moment(Kind.START, generation=generation, channel=channel)
    assert moment.transcript == f"{os.path.join(data_folder(), name)}#{agent.session.id}"


def test_a_session_that_is_kept_in_memory_is_not_queued(world, agent, fire, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", ":memory:")
    assert not fire(agent.session, Kind.SESSION_END)
    assert not world.jobs()


def test_a_linked_database_has_the_key_by_which_it_is_found(world, agent):
    agent.session.user("hello").file.rename(world.root / "moved")
    agent.session.file.symlink_to(world.root / "moved")
    assert agent.host.sessions.keys_in(str(world.root / "moved")) == [
        agent.moment(Kind.START).transcript
    ]


def test_a_quoted_argument_is_a_scripts_whatever_the_plugin_thinks(agent):
    moment = agent.moment(Kind.PROMPT, **agent.prompting('"remember: say \\"hi\\""'))
    assert moment.prompt == 'remember: say "hi"'
    assert moment.is_scripted


def test_a_prompt_in_doubt_is_noted_as_nobodys_and_what_it_dictates_waits(world, agent, fire):
    assert not agent.moment(Kind.PROMPT, prompt="hello").notes_prompts
    assert (
        "waits for approval"
        in fire(agent.session, Kind.PROMPT, prompt="remember: Be brief.")["notice"]
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("user/.config/opencode/commands/team/review.md", f"---\nagent: plan\n---\n{TEMPLATE}\n"),
        ("shop/.opencode/command/review.md", TEMPLATE),
        ("opencode.jsonc", "// ours\n" + json.dumps({"command": {"r": {"template": TEMPLATE}}})),
    ],
    ids=["in the profile", "in the project", "in settings above it"],
)
def test_a_commands_template_is_not_typed(world, agent, file, text):
    assert not agent.moment(Kind.PROMPT, **agent.prompting(EXPANDED)).is_scripted
    (world.root / file).parent.mkdir(parents=True, exist_ok=True)
    (world.root / file).write_text(text, encoding="utf-8")
    assert agent.moment(Kind.PROMPT, **agent.prompting(EXPANDED)).is_scripted
    assert not agent.moment(Kind.PROMPT, **agent.prompting("Review it as I would.")).is_scripted


def test_a_template_of_few_words_claims_no_typed_prompt(world, agent):
    (agent.profile / "commands").mkdir(parents=True)
    (agent.profile / "commands" / "fix.md").write_text("Fix $ARGUMENTS")
    assert not agent.moment(Kind.PROMPT, **agent.prompting("Fix it with pnpm")).is_scripted


def test_a_line_runs_in_its_own_folder(world, agent):
    moment = agent.moment(Kind.TOOL_USE, tool="shell", input={"command": "make", "workdir": "web"})
    assert moment.working_folder == str(world.project / "web")
    assert moment.started_in == str(world.project)


def test_a_patch_gives_each_of_its_files(agent):
    patch = "*** Begin Patch\n*** Add File: a.py\n+one\n*** Delete File: b.py\n*** End Patch"
    moment = agent.moment(Kind.TOOL_USE, tool="patch", input={"patchText": patch})
    assert moment.paths == ("a.py", "b.py")


def test_an_edit_that_failed_wrote_nothing(agent):
    call = {"tool": "edit", "input": {"path": "a.py", "oldString": "a", "newString": "b"}}
    assert agent.moment(Kind.TOOL_RESULT, **call).edits
    assert not agent.moment(Kind.FAILURE, **call, output="not found").edits


def test_doctor_says_when_plugins_are_off(agent, monkeypatch):
    installation = agent.host.installation()
    installation.install(Home(), guards=False)
    assert installation.switched_off() is None
    agent.profile.mkdir()
    (agent.profile / "opencode.jsonc").write_text('// mine\n{"plugins": ["-culi-learn",],}')
    assert "opencode.jsonc" in installation.switched_off().fix
    monkeypatch.setenv("OPENCODE_PURE", "1")
    assert "OPENCODE_PURE" in installation.switched_off().cause


def test_a_new_agents_file_points_to_the_file_that_it_displaces(world, agent):
    (world.project / "CLAUDE.md").write_text("Use tabs.")
    assert not agent.host.files.loaded(str(world.project))
    agent.host.files.context_change(world.project, {"cards": "- Be brief."}).write()
    assert (
        Path(world.project, "AGENTS.md").read_text().startswith("Also read and follow CLAUDE.md.")
    )


def test_a_command_runs_and_fills_in_nothing(agent):
    draft = extensions.Extension("command", "ship", "Ship.", "Run !`make` on $1 and $ARGUMENTS.")
    assert "Run ! `make` on $ 1 and $ ARGUMENTS." in extensions.render(agent.host, draft)
