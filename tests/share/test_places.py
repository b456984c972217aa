"""A rule keeps its folder, its globs and its triggers on the way in and out."""

import pytest

from culi_learn.cards.admission import Intake
from culi_learn.cli.state import snapshot
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import open_database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from tests.support.stocked import alter, stock

PNPM = "Use pnpm, not npm."
NPM = "Use npm, not pnpm."


@pytest.fixture(autouse=True)
def repo(world):
    return world.repo()


@pytest.fixture
def write(repo):
    def write_file(name, text):
        file = repo / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return name

    return write_file


def cards():
    with snapshot(Home()) as db:
        return db.cards.find()


def places():
    return [(card.text, card.qualifier, card.status) for card in cards()]


def imported_without_places(repo, *texts):
    with open_database(Home()) as db:
        project = db.projects.register(locate(str(repo)))
        intake = Intake(db)
        for text in texts:
            intake.admit(Card(text, project=project, status="active", origin=Origin.IMPORT))
    return [card.id for card in cards()]


def test_opposite_rules_of_two_folders_are_both_active(world, write):
    write("packages/legacy/AGENTS.md", f"- {NPM}")
    write("packages/web/.claude/CLAUDE.md", f"- {PNPM}")
    world.culi("import", ".")
    assert places() == [(NPM, "packages/legacy", "active"), (PNPM, "packages/web", "active")]
    assert world.json("import", ".")["added"] == 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_nested_rule_overrides_that_of_the_file_above(world, write, order):
    for name in [write("AGENTS.md", f"- {PNPM}"), write("old/AGENTS.md", f"- {NPM}")][::order]:
        world.culi("import", name)
    above, nested = cards()[::order]
    assert (above.status, nested.status) == ("active", "active")
    assert nested.overrides == above.id


def test_a_nested_rule_waits_if_the_person_said_otherwise(world, write):
    stock(PNPM)
    world.culi("import", write("old/AGENTS.md", f"- {NPM}"))
    assert places()[1] == (NPM, "old", "candidate")


def test_the_folder_is_from_the_top_wherever_the_import_runs(world, write, repo):
    write("web/AGENTS.md", f"- {PNPM}")
    world.culi("import", "AGENTS.md", cwd=repo / "web")
    assert places() == [(PNPM, "web", "active")]


@pytest.mark.parametrize("name", ["docs/style.md", "docs/rules/style.md", ".claude/CLAUDE.md"])
def test_a_file_that_only_lies_in_a_folder_is_for_the_project(world, write, name):
    world.culi("import", write(name, f"- {PNPM}"))
    assert cards()[0].scope == "project"


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (".cursor/rules/a.mdc", "globs: *.tsx\nalwaysApply: false", ["*.tsx"]),
        (".cursor/rules/a.mdc", "description: UI: React\nglobs: *.ts,ui/**", ["*.ts", "ui/**"]),
        (".cursor/rules/a.mdc", "globs: **/*.{ts,tsx}, *.css", ["**/*.{ts,tsx}", "*.css"]),
        (".cursor/rules/a.mdc", "globs: [*.ts, *.css]", ["*.ts", "*.css"]),
        (".claude/rules/a.md", "paths:\n  - *.ts\n  - 'ui/**'", ["*.ts", "ui/**"]),
        (".github/instructions/a.instructions.md", 'applyTo: "*.ts,*.css"', ["*.ts", "*.css"]),
    ],
)
def test_a_rule_files_globs_are_the_persons_paths(world, write, name, front, paths):
    write(name, f"---\n{front}\n---\n- Name it well.\n")
    world.culi("import", ".")
    (card,) = cards()
    assert card.text == f"In {', '.join(paths)}: Name it well."
    assert card.triggers == Triggers(paths=tuple(paths))
    assert card.placed_by == PlacedBy.PERSON


@pytest.mark.parametrize("front", ["globs: *.ts\nalwaysApply: true", "applyTo: '**'"])
def test_a_rule_for_every_file_is_always_there(world, write, front):
    world.culi("import", write("a.mdc", f"---\n{front}\n---\n# Names\n\nName it well.\n"))
    assert [(card.text, card.triggers) for card in cards()] == [
        ("Names: Name it well.", Triggers(always=True))
    ]


def test_the_globs_of_a_nested_rule_file_start_at_its_folder(world, write):
    world.culi("import", write("web/.cursor/rules/a.mdc", "---\nglobs: src/**\n---\n- Log it."))
    assert (cards()[0].qualifier, cards()[0].triggers.paths) == ("web", ("web/src/**",))


def test_a_file_that_is_passed_over_is_named(world, write):
    write("AGENTS.md", f"- {PNPM}")
    write("README.md", "- A feature")
    write(".cursor/rules/prose.mdc", "One paragraph.\n\nAnother.")
    said = world.culi("import", ".").stderr
    assert "README.md" in said
    assert "prose.mdc: it has no bullets" in said


def test_cards_imported_without_places_get_them_and_no_twins(world, write, repo):
    ids = imported_without_places(repo, NPM, PNPM, "In *.{ts, tsx}: Log it.", "Name it well.")
    alter(ids[3], text="Name things well.")
    write("old/AGENTS.md", f"- {NPM}")
    write("web/AGENTS.md", f"- {PNPM}")
    write(".claude/rules/a.md", "---\npaths: '*.{ts,tsx}'\n---\n- Log it.")
    write(".cursor/rules/b.mdc", "---\nglobs: '*.css'\n---\n- Name it well.")

    world.culi("import", ".")
    world.culi("import", ".")

    assert [card.id for card in cards()] == ids
    assert places()[:2] == [(NPM, "old", "active"), (PNPM, "web", "active")]
    assert [card.triggers.paths for card in cards()[2:]] == [("*.{ts,tsx}",), ("*.css",)]
    assert cards()[3].text == "Name things well."


def test_a_rule_that_the_top_has_too_stays_with_the_whole_project(world, write):
    world.culi("import", write("AGENTS.md", f"- {PNPM}"))
    world.culi("import", write("web/AGENTS.md", f"- {PNPM}"))
    assert places() == [(PNPM, "", "active")]


def test_a_card_that_got_its_folder_leaves_room_for_the_same_rule_elsewhere(world, write, repo):
    imported_without_places(repo, PNPM)
    world.culi("import", write("web/AGENTS.md", f"- {PNPM}"))
    world.culi("import", write("api/AGENTS.md", f"- {PNPM}"))
    world.culi("import", write("AGENTS.md", f"- {PNPM}"))
    world.culi("import", ".")
    assert [card.qualifier for card in cards()] == ["web", "api", ""]


def test_a_nested_file_counts_as_loaded_only_in_its_folder(world, write, repo):
    write("web/AGENTS.md", f"- {PNPM}")
    world.culi("import", ".")
    assert world.rows("SELECT DISTINCT folder FROM exports") == [(str(repo / "web"),)]


def test_limited_cards_stay_out_of_instruction_files(world, repo):
    stock(PNPM, scope="dir", qualifier="web")
    stock("Log it.", triggers=Triggers(paths=("*.ts",)), placed_by=PlacedBy.PERSON)
    stock("Name it well.", triggers=Triggers(paths=("*.ts",)), placed_by=PlacedBy.MODEL)
    done = world.culi("export", "--target", "codex", "--apply")
    lines = (repo / "AGENTS.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("- ")] == ["- Name it well."]
    assert "Left to the hooks: 2 cards" in done.stderr


def test_a_card_file_carries_the_place_to_another_home(world, repo, monkeypatch):
    when = Triggers(("git commit",), ("*.{ts,tsx}",), ("money", "価格", "no"), always=True)
    stock(PNPM, scope="dir", qualifier="packages/@acme/web", pinned=True)
    stock("Log it.", triggers=when, placed_by=PlacedBy.PERSON)
    stock("Name it well.", triggers=when, placed_by=PlacedBy.MODEL)
    stock("Be brief.", placed_by=PlacedBy.MODEL)

    def carried():
        keys = ("text", "scope", "qualifier", "triggers", "placed_by", "pinned")
        return {tuple(getattr(card, key) for key in keys) for card in cards()}

    sent = carried()
    world.culi("export", "--dir", "shared")
    again = world.json("export", "--dir", "shared")
    monkeypatch.setenv("CULI_HOME", str(world.root / "other"))
    world.culi("import", "shared")

    assert carried() == sent
    assert (again["files"], again["notes"]) == ([], [])
    assert "when" not in next((repo / "shared").glob("use-pnpm*")).read_text()


def test_a_when_written_by_hand_is_the_persons(world, write):
    front = "scope: dir:./web/\nwhen:\n  paths: *.ts\n  commands: git commit, git push"
    world.culi("import", write("card.md", f"---\n{front}\n---\nLog it."))
    (card,) = cards()
    assert card.triggers == Triggers(("git commit", "git push"), ("*.ts",))
    assert (card.placed_by, card.qualifier) == (PlacedBy.PERSON, "web")


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("scope: project\nwhen: committing", "must have keys"),
        ("when: {command: git commit}", "the key `command`"),
        ("when: {commands: ['git *']}", "no wildcards"),
        ("when: {words: {a: b}}", "a list of texts"),
        ("when: {always: sometimes}", "true or false"),
        ("when: {paths: [../other]}", "from the project's top"),
        ("when: {always: true}\nplaced_by: Sam", "Write model"),
        ("scope: project\npinned: very", "true or false"),
        ("scope: dir:/home/sam/shop", "from the project's top"),
        ("globs: *.ts\nalwaysApply: perhaps", "`alwaysApply` must be true or false"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(world, write, front, cause):
    done = world.culi("import", write("card.md", f"---\n{front}\n---\n- Log it."))
    assert cause in done.stderr
    assert not cards()
