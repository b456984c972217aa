from pathlib import Path

import pytest

from culi_learn.hosts import extensions, instructions


@pytest.mark.parametrize(
    ("name", "opening", "is_loaded"),
    [
        ("AGENTS.md", "", True),
        ("CLAUDE.md", "", True),
        ("GEMINI.md", "", True),
        (".claude/rules/culi.md", "", True),
        (".claude/rules/py.md", '---\npaths: ["*.py"]\n---\n', False),
        ("CLAUDE.local.md", "", False),
        (".github/instructions/deep/all.instructions.md", "", True),
        (".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\n', True),
        (".github/instructions/py.instructions.md", '---\napplyTo: "*.py"\n---\n', False),
    ],
)
def test_which_of_a_projects_files_a_session_has(world, host, name, opening, is_loaded):
    file = world.project / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{opening}- Use tabs.\n")
    assert (file in host.files.loaded(str(world.project))) == is_loaded


def test_of_the_users_files_it_has_only_its_own(world, host):
    own = Path(host.config_folder, "instructions", "mine.instructions.md")
    for file in (own, world.user_home / ".claude" / "CLAUDE.md"):
        file.parent.mkdir(parents=True)
        file.write_text("- Use tabs.\n")
    assert list(host.files.loaded("")) == [own]


def test_a_workflow_is_no_file_for_an_agent():
    assert not instructions.is_for_an_agent(".github/workflows/test.yml")


def test_a_skill_names_no_argument_that_would_be_filled_in(host):
    draft = extensions.Extension(
        "skill", "release", "Cut it.", "Run `echo $1 $ARGUMENTS`.", ("c1",)
    )
    assert r"echo \$1 \$ARGUMENTS" in extensions.render(host, draft)
