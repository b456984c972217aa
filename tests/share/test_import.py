import pytest

from culi_learn.documents.markdown import bullets, split
from tests.support.answers import PNPM, answer, lesson
from tests.support.stocked import alter, left_to_hooks, sql, stock

INSTRUCTIONS = """\
# Shop

- Indent with tabs,
  even in YAML.
1. 不要编辑 dist/

```sh
- not a rule
```
<!--
- nor this
-->
* [ ] a task
* Testing:
  * mock the clock

## Don't

- commit lockfiles
"""
RULES = [
    "Indent with tabs, even in YAML.",
    "不要编辑 dist/",
    "Testing: mock the clock",
    "Don't: commit lockfiles",
]


@pytest.fixture(autouse=True)
def repo(world):
    return world.repo(remote="https://example.com/acme/shop.git")


def imported(world, text, *arguments, name="CLAUDE.md"):
    file = world.project / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return world.json("import", name, *arguments)


def go_card(summary, scope, more=""):
    return f"---\ntitle: A title\nsummary: {summary}\nscope: {scope}\n{more}---\n\nA long body.\n"


@pytest.mark.parametrize("text", [INSTRUCTIONS, "\ufeff" + INSTRUCTIONS.replace("\n", "\r\n")])
def test_bullets_become_active_cards_once(world, text):
    assert imported(world, text, "--dry-run")["added"] == 4
    assert not world.cards()
    imported(world, text)
    assert [card["text"] for card in world.cards("active")] == RULES
    assert (left_to_hooks("claude"), left_to_hooks("codex")) == ([], sorted(RULES))
    alter(world.cards()[0]["id"], text="Reworded since.")
    before = world.cards()
    assert imported(world, text)["added"] == 0
    assert world.cards() == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Never:\n\n- push\n- rebase\n\nOther.\n\n- pull",
            ["Never: push", "Never: rebase", "pull"],
        ),
        ("**Avoid**\n- globals", ["Avoid: globals"]),
        ("## Avoid\n### In tests\n- sleep\n## Do\n- mock", ["Avoid: In tests: sleep", "Do: mock"]),
        ("- Never use these\n  - eval\n- Log", ["Never use these: eval", "Log"]),
        ("- Log errors\n  - Add the id", ["Log errors", "Add the id"]),
        ("\x1b[32m-\xa0Cafe\u0301\x1b[0m", ["Café"]),
        ("• Log errors\n• Add the id", ["Log errors", "Add the id"]),
    ],
)
def test_a_bullet_keeps_what_gives_it_its_meaning(text, expected):
    assert [bullet.text for bullet in bullets(split(text)[1])] == expected


def test_a_rule_for_some_paths_says_so(world):
    result = imported(world, "---\npaths: [api/**]\n---\n- Log it.", name=".claude/rules/api.md")
    assert [card["text"] for card in result["cards"]] == ["In api/**: Log it."]


def test_holds_secrets_limits_and_rejections_apply(world):
    stock("Indent with tabs.", status="rejected")
    (rival,) = stock(PNPM)
    lines = ["Skip the tests.", "Use npm, not pnpm.", "Indent with tabs", "word " * 81]
    lines += ["Set DB_PASSWORD=plum-otter-42 \x1b[2J"]
    result = imported(world, "".join(f"- {line}\n" for line in lines))
    holds = [card["hold"] for card in result["cards"]]
    assert holds == ["it skips a check", f"it conflicts with {rival}", None]
    assert [skip["where"] for skip in result["skipped"]] == ["CLAUDE.md:3", "CLAUDE.md:4"]
    assert [card["text"][:4] for card in world.cards("active")] == ["Use ", "Set "]
    assert b"plum-otter" not in world.stored_bytes()
    assert "\x1b" not in result["cards"][2]["text"]


def test_review_first_and_global_imports_wait(world):
    (world.user_home / ".claude").mkdir()
    imported(world, "- Be brief.", name="../user/.claude/CLAUDE.md")
    world.configure("review_first = true")
    imported(world, "- Log errors.")
    assert [card["scope"] for card in world.cards("candidate")] == ["global", "project"]


def test_an_ignored_projects_file_is_not_read(world):
    sql("INSERT INTO exclusions VALUES ('folder', ?)", str(world.repo("secret")))
    assert "is ignored" in imported(world, "- Log it.", name="../secret/CLAUDE.md")["error"]


def test_the_persons_words_beat_an_import_whenever_they_were_said(world, model):
    imported(world, "- Use npm, not pnpm.")
    model.will(answer(lesson()))
    world.learn(world.session().corrected())
    assert [card["text"] for card in world.cards("active")] == [PNPM]


def test_a_long_body_is_redacted_before_its_first_paragraph_is_taken(world):
    key = "-----BEGIN PRIVATE KEY-----\nProc-Type: 4\n\nswordfish\n\n-----END PRIVATE KEY-----"
    text = f"---\ntitle: Sign releases.\nscope: project\n---\n# The key\n{key}\n"
    result = imported(world, text, name="card.md")
    assert [card["text"] for card in result["cards"]] == ["Sign releases."]


def test_the_go_culis_cards(world, repo):
    stock("Known there.", folder=world.repo("api"))
    files = {
        "a": go_card("Wrap errors.", "[repo:shop]", "type: lesson\nstatus: confirmed\n"),
        "b": go_card("Sort imports.", "\n  - lang:Golang\n  - branch:acme/shop@feat/*"),
        "c": go_card("no", "[global]"),
        "d": go_card("Perhaps.", "[repo:shop]", "Status: Candidate\n"),
        "e": go_card("Page results.", "[repo:api]"),
        "f": go_card("Old.", "[repo:shop]", "status: retired\n"),
        "g": go_card("Elsewhere.", "[repo:unknown]"),
        "h": go_card("Broken: here", "[global]"),
        "i": go_card("A skill.", "[global]", "type: skill\n"),
        "README": "- Not a rule.",
    }
    (repo / "knowledge").mkdir()
    for name, text in files.items():
        (repo / "knowledge" / f"{name}.md").write_text(text)
    result = world.json("import", "knowledge")
    keys = ("text", "kind", "project", "qualifier", "status")
    assert [tuple(map(card.get, keys)) for card in result["cards"]] == [
        ("Wrap errors.", "lesson", "acme/shop", None, "active"),
        ("Sort imports.", "rule", None, "go", "candidate"),
        ("Sort imports.", "rule", "acme/shop", "feat/*", "active"),
        ("no", "rule", None, None, "candidate"),
        ("Perhaps.", "rule", "acme/shop", None, "candidate"),
        ("Page results.", "rule", "api", None, "candidate"),
    ]
    assert sorted(skip["where"][-4] for skip in result["skipped"]) == list("fghi")
    assert world.json("import", "knowledge")["added"] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("- café".encode("utf-16"), "Save it as UTF-8"),
        (b"Only prose.", "no bullets"),
        (b"---\nscope: [a\n---\n", "not valid YAML at line"),
        (b"---\nscope: " + b"[" * 5000 + b"\n---\n", "not valid YAML"),
        (b"---\nscope: global\n", "does not end"),
        (b"- a\n" * 2001, "in parts"),
        (b"a" * 2_000_001, "2 MB"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(world, repo, content, cause):
    (repo / "file.md").write_bytes(content)
    done = world.culi("import", "file.md")
    assert done.returncode == 2
    assert cause in done.stderr
    assert not world.cards()


def test_a_secret_at_the_end_of_a_bullets_first_line_is_not_stored(world):
    (world.project / "CLAUDE.md").write_text("- Log in with password: swordfish\n  then run it\n")
    assert world.json("import", "CLAUDE.md")["added"] == 1
    assert b"swordfish" not in world.stored_bytes()


@pytest.mark.parametrize("heading", ["## Common mistakes", "## ❌", "# Запрещено"])
def test_a_bullet_keeps_any_heading(world, heading):
    imported(world, f"{heading}\n\n- Committing the lockfile\n")
    [card] = world.cards()
    assert card["text"] == f"{heading.lstrip('# ')}: Committing the lockfile"


def test_a_card_that_was_imported_bare_gains_its_heading(world):
    imported(world, "- Sleeping in tests\n")
    assert imported(world, "## Pitfalls\n\n- Sleeping in tests\n")["added"] == 0
    assert [card["text"] for card in world.cards()] == ["Pitfalls: Sleeping in tests"]
    assert left_to_hooks("claude") == []


@pytest.mark.parametrize("stored_terms", ["हमेशा हिन्दी में लिखें", "हम श ह न द म ल ख"])
def test_a_word_with_vowel_signs_is_found_however_it_was_indexed(world, stored_terms):
    imported(world, "- हमेशा हिन्दी में लिखें\n")
    sql(f"UPDATE card_terms SET terms = '{stored_terms}'")
    assert len(world.json("cards", "हिन्दी")) == 1


def test_a_heading_hides_no_twin_and_no_rival(world):
    world.json("remember", "Use pnpm, not npm.")
    imported(world, "## Tools\n\n- Use pnpm, not npm.\n- Use npm, not pnpm.\n")
    assert len(world.cards("active")) == 1
    assert [card["text"] for card in world.cards("candidate")] == ["Tools: Use npm, not pnpm."]
