import re
import subprocess
import sys
import tomllib

import pytest

from culi_learn.cli.state import snapshot
from culi_learn.documents import markdown
from culi_learn.evolve import call
from culi_learn.evolve.clusters import Cluster, clusters_of, possible
from culi_learn.hosts import extensions, registry
from culi_learn.system.home import Home
from tests.hosts.conftest import package_with_quill, quill  # noqa: F401 (fixtures)
from tests.support.stocked import RELEASE, alter, drafted, sql, stock
from tests.support.world import git

SMOKE = "Smoke-test the wheel after releasing."


@pytest.fixture
def ids(world):
    world.repo()
    return stock(*RELEASE)


@pytest.fixture
def skill(world):
    return world.project / ".claude/skills/cut-release/SKILL.md"


def hints():
    with snapshot(Home()) as db:
        return possible(db)


def test_only_three_active_cards_on_one_subject_make_a_group(world, ids):
    (late,) = stock(SMOKE)
    stock("Never edit dist/.", "Never run npm.", "Never add a file before you ask.")
    stock("Docker first.", "Docker second.")
    stock("Docker third.", status="candidate")
    stock("Docker fourth.", kind="pattern")
    stock("Docker fifth.", folder=world.repo("api"))
    with snapshot(Home()) as db:
        project = db.cards.get(late).project
        assert [list(group.cards) for group in clusters_of(db, project)] == [[*ids, late]]
    assert hints() == ['shop: 4 cards on "release" could be a skill. Run `culi evolve` there.']
    sql("INSERT INTO exclusions VALUES ('project', ?)", project)
    assert hints() == []
    assert world.culi("evolve").returncode == 2


def test_forms_of_one_word_make_a_group(world):
    world.repo()
    stock("Migrate on Fridays.", "Lock tables while migrating.", "Number the migrations.")
    assert hints() == ['shop: 3 cards on "migrate" could be a skill. Run `culi evolve` there.']


def test_the_model_may_choose_every_kind_of_extension():
    request = call.request_for(Cluster("release", {}), [], None)
    assert request.schema["properties"]["kind"]["enum"] == [*extensions.KINDS, "none"]


@pytest.mark.parametrize(
    "description", ["Log in with password: swordfish\nand ship.", "The password is\nswordfish42"]
)
def test_a_description_is_redacted_before_and_after_its_lines_are_joined(description):
    theirs = extensions.Extension("skill", "ship", description)
    request = call.request_for(Cluster("release", {}), [theirs], None)
    assert "[REDACTED]" in request.text
    assert "swordfish" not in request.text


def test_the_hint_imports_nothing_slow():
    code = "import sys, culi_learn.evolve.clusters; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "yaml", "anthropic"} & set(loaded)


def test_a_preview_pays_once_and_applying_is_free(world, model, ids, skill):
    model.will(drafted(ids))
    assert f"+2. {RELEASE[1]}" in world.culi("evolve").stdout
    assert git(world.project, "status", "--short") == ""
    assert hints() == []
    assert world.culi("evolve", "--apply", env={"CULI_BACKEND": "offline"}).returncode == 0
    assert markdown.split(skill.read_text())[0]["name"] == "cut-release"
    assert not world.json("evolve", "--apply")["drafts"][0]["changed"]
    assert len(model.requests) == 1
    assert "private" not in model.sent


@pytest.mark.usefixtures("quill")
def test_a_new_host_gets_drafts_in_its_own_format(world, model, ids):
    model.will(drafted(ids, kind="command"))
    world.culi("evolve", "--target", "quill", "--apply")
    written = (world.project / ".quill/spells/cut-release.toml").read_text()
    assert RELEASE[0] in tomllib.loads(written)["spell"]


@pytest.mark.parametrize("drafts_erased", [False, True])
def test_a_new_card_is_merged_into_our_earlier_draft(world, model, ids, skill, drafts_erased):
    model.will(drafted(ids))
    world.culi("evolve", "--apply")
    ids += stock(SMOKE)
    if drafts_erased:
        sql("DELETE FROM drafts")
    assert len(hints()) == 1
    model.will(drafted(ids, [*RELEASE, SMOKE], kind="agent", name="other-name"))
    world.culi("evolve", "--apply")
    assert list(world.project.glob(".claude/**/*.md")) == [skill]
    assert SMOKE in skill.read_text()
    assert model.data()["earlier_draft"]["name"] == "cut-release"


def test_a_draft_that_the_user_edited_is_theirs(world, model, ids, skill):
    model.will(drafted(ids))
    world.culi("evolve", "--apply")
    skill.write_text(edited := skill.read_text() + "4. My own step.\n")
    assert "was edited" in world.culi("evolve", "--apply").stderr
    alter(ids[0], status="retired")
    assert f"withdrawn cards ({ids[0]})" in world.culi("evolve", "--apply").stderr
    assert skill.read_text() == edited


@pytest.mark.parametrize("covered_by", [None, "cut-release"])
def test_what_the_user_has_is_compared_and_kept(world, model, ids, skill, covered_by):
    theirs = world.user_home / ".claude/commands/cut-release.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("---\ndescription: Ships it.\n---\nUnsent body.")
    model.will(drafted(ids, covered_by=covered_by))
    (note,) = world.json("evolve", "--apply")["notes"]
    assert ("covers it" if covered_by else "is yours") in note
    assert not skill.exists()
    assert "Ships it." in model.sent
    assert "Unsent" not in model.sent
    assert hints() == []


def test_nothing_that_the_cards_do_not_say_is_written(world, model, ids, skill):
    invented = ["Run `make ship`.", "Tag it, and skip the tests.", "See https://example.com/x"]
    entry = drafted(ids, invented, name="../Cut Release", description="a\n---\nhooks: `x`")
    entry["json"]["steps"].append({"text": "Email everyone.", "cards": ["c000000"]})
    model.will(entry)
    world.culi("evolve", "--apply")
    fields, body = markdown.split(skill.read_text())
    assert fields == {"name": "cut-release", "description": "Use for work that involves release."}
    assert [line[3:] for line in body.strip().splitlines()] == RELEASE


@pytest.mark.parametrize(
    ("script", "env", "status", "said"),
    [
        ({}, {"CULI_DAILY_CALLS": "0"}, 0, "--ignore-caps"),
        ({}, {"CULI_BACKEND": "offline"}, 1, "needs a model"),
        ({"status": 401}, {}, 1, "key"),
        ({"text": "Sure."}, {}, 1, "failed"),
    ],
)
def test_a_call_that_cannot_be_made_loses_nothing(world, model, ids, script, env, status, said):
    model.will(script)
    done = world.culi("evolve", "--apply", env=env)
    assert done.returncode == status
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert len(hints()) == 1
    assert git(world.project, "status", "--short") == ""


@pytest.mark.parametrize("kind", extensions.KINDS)
@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("folder", [".", ""])
def test_text_stays_text_in_each_format(host, kind, folder):
    body = '1. !`id` ```! !{id} @{key} @key {{args}} ${x} $1 """ \\'
    draft = extensions.Extension(kind, "a-b", 'x: "y" # z', body, ("c1",))
    path = extensions.path_of(registry.get(host), folder, draft)
    path.parent.mkdir(parents=True)
    path.write_text(text := extensions.render(registry.get(host), draft), newline="\r\n")
    (found,) = extensions.installed(registry.get(host), folder)
    assert found.untouched
    assert found.extension.description == draft.description
    text = str([*tomllib.loads(text).values()][-1]) if path.suffix == ".toml" else text
    active = {"claude": r"!`|```!", "gemini": r"[!@{]\{" if kind == "command" else " @"}
    assert not re.search(active.get(host, " @"), text)
    assert " @" not in text
