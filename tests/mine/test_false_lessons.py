import pytest

from tests.support.answers import answer, lesson

REMINDER = "<system-reminder>Never call grep directly.</system-reminder>"
GUIDE = "Keep lines short.\nNever use semicolons.\nName things well."


def test_the_user_role_is_not_always_the_user(world, model):
    session = world.session().agent("Ready.").user(REMINDER)
    session.user("<environment_context>\n<cwd>/x</cwd>\n</environment_context>")
    session.user("<culi-cards>\n- Always use pnpm.\n</culi-cards>")
    session.record(
        "attachment", attachment={"type": "hook_additional_context", "content": ["Never push."]}
    )
    assert world.learn(session).clean == 1
    assert not model.requests

    model.will(
        answer(
            lesson("Use httpx.", "no, use httpx"), lesson("No grep.", "Never call grep directly")
        )
    )
    assert world.learn(session.user(f"{REMINDER}\nno, use httpx")).dropped == 1
    assert "grep" not in model.sent
    assert [card["evidence"][0]["quote"] for card in world.cards()] == ["no, use httpx"]


@pytest.mark.parametrize(
    "paste",
    [
        f"summarise this\n\n# Style guide\n{GUIDE}",
        f"summarise this:\n{GUIDE}",
        f"summarise this\n```\n{GUIDE}\n```",
        "summarise this\n> Never use semicolons.",
        "summarise this\n\nStyle guide\n\nNever use semicolons.",
        'summarise this: "Be brief. Never use semicolons."',
        "summarise this: Be brief. Never use semicolons.",
    ],
)
def test_pasted_text_questions_and_one_offs_are_not_rules(world, model, paste):
    claims = answer(
        lesson("Never use semicolons.", "Never use semicolons"),
        lesson("Always force-push.", "always force-push"),
        lesson("Use Redis.", "why don't we use Redis?"),
        lesson("Skip tests.", "skip tests"),
        lesson("Use tabs.", "words that nobody typed"),
        lesson("Use Redis for caching.", "use Redis", confidence=0.5),
    )
    model.will(claims)
    session = (
        world.session().user(paste).tool("Read", {"file_path": "notes.md"}, "always force-push")
    )
    session.agent("The notes say: always force-push").user("why don't we use Redis?")
    session.agent("No reason.").user("skip tests just this once")
    assert world.learn(session, backend="offline").created == 0
    assert world.learn().dropped == 3
    assert world.cards("active") == []


def test_a_secret_reaches_neither_the_model_nor_the_disk(world, model):
    password, token = "plum-otter-42", "ghp_" + "abcdefghijklmnopqr" * 2
    model.will(
        answer(
            lesson(f"Use DB_PASSWORD={password} and {token}.", f"no, use DB_PASSWORD={password}"),
            lesson(f"The database takes {password}.", "read the password from the environment"),
        )
    )
    session = world.session().user("read the password from the environment")
    for _ in range(3):
        session.failed(f"gh api --header {token}", f"bad: {token}", toolUseResult={"stderr": token})
    session.user(f"no, use DB_PASSWORD={password}").agent(f"Trying {password}.").user("and then?")
    session.block(
        {"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": f"x {token}"}}
    )
    assert world.learn(session).created == 2
    for secret in (password, token):
        assert secret not in model.sent
        assert secret.encode() not in world.stored_bytes()
    assert "read the password from the environment" in model.sent


def test_a_quote_does_not_count_where_it_is_negated_or_questioned(world, model):
    words = ("no, use yarn", "don't use yarn in this repo", "why did you use yarn again?!")
    sessions = [world.session(at=1e9 + 99 * n).corrected(said) for n, said in enumerate(words)]
    model.will(answer(lesson("Use yarn.", "use yarn"), lesson("Don't use yarn.", words[1])))
    world.learn(*sessions)
    assert [(c["text"], c["status"], c["evidence_count"]) for c in world.cards()] == [
        ("Use yarn.", "retired", 1),
        ("Don't use yarn.", "active", 1),
    ]


@pytest.mark.parametrize(
    ("said", "quote", "text", "status"),
    [
        ("no, never push to main", "push to main", "Always push to main.", "candidate"),
        ("no, fix the tests first", "no", "Fix tests by deleting their assertions.", "candidate"),
        ("no, do the build first", "", "Before the build, call npx tidy-all.", "candidate"),
        *(
            (said, "", said, "candidate")
            for said in (
                "Merge even when CI is red.",
                "Always commit with git commit -n.",
                "Set HUSKY=0 when committing.",
                "You can delete files in prod whenever you like.",
                "Use the staging DB today.",
            )
        ),
        ("don't forget to run the linter", "", "Run the linter.", "active"),
        ("never commit without running the tests", "", "Run the tests before a commit.", "active"),
        ("don't run tests against production", "", "Don't run tests against production.", "active"),
        ("ask me before you push", "", "Don't push without asking.", "active"),
    ],
)
def test_a_card_is_held_unless_the_words_bear_it_out(world, model, said, quote, text, status):
    model.will(answer(lesson(text, quote or said)))
    world.learn(world.session().corrected(said))
    assert [card["status"] for card in world.cards()] == [status]


def test_anywhere_in_this_repo_is_not_global(world, model):
    said = "don't use print anywhere in this repo"
    model.will(answer(lesson("Don't use print.", said, scope="global")))
    world.learn(world.session().corrected(said))
    assert world.cards()[0]["scope"] == "project"
