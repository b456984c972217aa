"""Which cards come at a start, a prompt and a tool call, when not all fit."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from culi_learn.store.triggers import PlacedBy
from tests.support.crowd import crowd, edit, placed, read, run

COMMIT = "Write subjects in the imperative."
MONEY = "Keep amounts in integer cents."


@pytest.fixture
def crowded(world):
    world.repo()
    crowd(world)


def test_a_crowded_start_brings_only_what_no_later_moment_would(world, crowded):
    world.add("Old and unplaced.", said_at=0)
    placed(world, "Ask before deleting.", always=True)
    placed(world, COMMIT, commands=["git commit"])
    placed(world, "Pinned.", commands=["make"], fields={"pinned": True})
    lines = world.start().context.splitlines()[2:-1]
    assert [line[2:].rpartition(" [")[0] for line in lines] == [
        "Pinned.",
        "Ask before deleting.",
        "Old and unplaced.",
    ]


def test_pinned_cards_beat_always_and_always_beats_unplaced(world):
    world.configure("budget_tokens = 60")
    world.add("Unplaced, and the surest.", said_at=0)
    placed(world, "Always needed.", always=True, fields={"said_at": 0, "confidence": 0.7})
    world.add("Pinned.", pinned=True, said_at=0, confidence=0.6)
    context = world.start().context
    assert "Pinned." in context
    assert "Always needed." in context
    assert "Unplaced" not in context


def test_a_fresh_correction_is_not_crowded_out_by_surer_cards(world):
    world.add(*(f"Imported rule number {n} of this project." for n in range(150)), said_at=0)
    for n in range(80):
        placed(world, f"Always behave in manner {n}, whatever the task.", always=True)
    world.add("Just corrected.", confidence=0.6, stated=False)
    assert "Just corrected." in world.start().context


def test_a_fresh_correction_is_among_the_five_at_a_call(world, crowded):
    for n in range(8):
        placed(world, f"Commit rule {n}.", commands=["git commit"], words=["commit"])
    placed(world, "Just corrected.", commands=["git commit"], fields={"confidence": 0.6})
    context = run(world, "git commit -m x").context
    assert context.count("\n- ") == 5
    assert "Just corrected." in context


@pytest.mark.parametrize("setting", ["budget_tokens = 2_500", 'Budget-Tokens = "2500" # more'])
def test_the_budget_is_a_setting(world, setting):
    world.add(*(f"Habit number {n} of this very project." for n in range(120)))
    assert world.start().context.count("\n- ") < 120
    world.configure("\ufeff" + setting + "\r\n")
    assert world.start().context.count("\n- ") == 120
    assert world.json("status")["budget_tokens"] == 2500


def test_a_budget_past_what_hosts_take_is_refused(world):
    world.configure("budget_tokens = 9000")
    assert "at most 3000" in world.culi("status").stderr


@pytest.mark.parametrize(
    ("trigger", "line"),
    [
        ("git commit", "git commit -m 'Add a cart'"),
        ("git commit", "git status --short"),
        ("git commit", "cd api && git add -A"),
        ("git push --force", "git commit -m x"),
        ("gh pr create", "git commit -m x"),
        ("pytest", "uv run pytest -x"),
    ],
)
def test_a_card_comes_once_at_its_command_or_the_step_before(world, crowded, trigger, line):
    placed(world, COMMIT, commands=[trigger])
    assert COMMIT not in world.start().context
    assert run(world, "git log") == {}
    assert COMMIT in run(world, line).context
    assert run(world, line) == {}
    assert run(world, trigger) == {}


def test_a_prompt_that_asks_for_a_command_brings_its_card(world, crowded):
    placed(world, COMMIT, commands=["git commit"])
    assert COMMIT in world.prompt("commit this").context


def test_a_card_comes_at_a_file_however_it_is_touched(world, crowded):
    placed(world, MONEY, paths=["backend/**/*.py"])
    assert edit(world, "web/cart.py") == {}
    assert edit(world, "../elsewhere/backend/cart.py") == {}
    assert MONEY in edit(world, "backend/shop/cart.py").context
    assert MONEY in read(world, "backend/cart.py", session="s2").context
    assert MONEY in run(world, "cd backend && sed -n 1,9p cart.py", session="s3").context
    assert MONEY in world.prompt("look at `backend/cart.py`.", session="s4").context


def test_words_match_prompts_commands_and_paths(world, crowded):
    placed(world, MONEY, words=["price", "tax rate", "金额"])
    assert world.prompt("what is the rate?") == {}
    assert MONEY in world.prompt("fix the pricing page").context
    assert MONEY in world.prompt("金额不对", session="s2").context
    assert MONEY in run(world, "grep -r tax_rate .", session="s3").context
    assert MONEY in edit(world, "src/unitPrices.ts", session="s4").context


def test_the_folders_above_the_project_match_no_word(world, crowded):
    placed(world, MONEY, words=["shop"])
    assert run(world, f"cat {world.project}/notes.txt") == {}


def test_a_card_from_the_start_comes_once_more_at_its_command_but_not_its_word(world):
    placed(world, COMMIT, commands=["git commit"], words=["history"])
    assert COMMIT in world.start().context
    assert run(world, "history") == {}
    assert COMMIT in run(world, "git diff").context
    assert run(world, "git commit") == {}


def test_cards_come_again_after_compaction(world, crowded):
    placed(world, MONEY, paths=["*.py"])
    edit(world, "cart.py")
    world.start(source="compact")
    assert MONEY in edit(world, "cart.py").context


def test_each_subagent_gets_a_card_once(world, crowded):
    placed(world, MONEY, paths=["*.py"])
    assert MONEY in edit(world, "cart.py", agent_id="a1").context
    assert edit(world, "cart.py", agent_id="a1") == {}
    assert MONEY in edit(world, "cart.py", agent_id="a2").context
    assert MONEY in edit(world, "cart.py").context


def test_parallel_calls_bring_a_card_once(world, crowded):
    placed(world, MONEY, paths=["*.py"])
    world.start()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: read(world, f"part{n}.py"), range(4)))
    assert [MONEY in reply.context for reply in replies].count(True) == 1


def test_without_a_model_the_triggers_are_read_off_the_text(world, crowded):
    texts = ["Never amend a commit.", "Do not hand-edit `schema.sql`.", "Pass -q to `cargo test`."]
    world.add(*texts, said_at=0)
    assert texts[0] in run(world, "git add .").context
    assert texts[1] in edit(world, "db/schema.sql").context
    assert texts[2] in run(world, "cargo test --all").context


def test_a_card_limited_to_the_persons_paths_waits_though_all_would_fit(world):
    placed(world, MONEY, paths=["*.py"], by=PlacedBy.PERSON)
    assert not world.start().context
    assert world.prompt("keep amounts in integer cents") == {}
    assert MONEY in edit(world, "cart.py").context


def test_a_folders_card_waits_for_the_folder(world):
    (world.repo() / "packages" / "web").mkdir(parents=True)
    world.add("Test with vitest.", scope="dir", qualifier="packages/web")
    assert not world.start().context
    assert edit(world, "packages/website/app.ts") == {}
    assert "In packages/web/: Test with vitest." in edit(world, "packages/web/app.ts").context
    assert "vitest" in run(world, "cd packages/web && ls", session="s2").context
    assert "vitest" in world.start("s3", cwd=world.project / "packages" / "web").context


def test_a_folders_card_hides_a_wider_one_only_there(world, crowded):
    wide = placed(world, "Test with jest.", paths=["*.test.ts"])
    world.add("Test with vitest.", scope="dir", qualifier="web", overrides=wide)
    assert "jest" not in edit(world, "web/cart.test.ts").context
    assert "jest" in edit(world, "api/cart.test.ts").context


def test_a_languages_card_comes_with_such_a_file_anywhere(world):
    world.add("Never unwrap.", scope="language", project="", qualifier="rust")
    assert not world.start().context
    assert edit(world, "services/api/main.py") == {}
    assert "Never unwrap." in edit(world, "services/engine/src/lib.rs").context


def test_a_language_is_found_in_a_folder_of_any_size(world):
    for n in range(2000):
        (world.project / f"page{n}.txt").touch()
    languages = {"rust": "Cargo.toml", "go": "go.mod", "ruby": "Gemfile", "php": "composer.json"}
    for language, file in languages.items():
        (world.project / file).touch()
        world.add(f"For {language}.", scope="language", project="", qualifier=language)
    assert world.start().context.count("\n- ") == 4


def test_a_card_that_came_at_a_call_is_taken_back(world, crowded):
    card = placed(world, MONEY, paths=["*.py"])
    world.start()
    edit(world, "cart.py")
    world.culi("reject", card)
    assert card in world.prompt("carry on").context


def test_no_reply_is_longer_than_hosts_take(world):
    world.configure("budget_tokens = 3000")
    world.start()
    world.add(*(f"invoice export {n} " + "字" * 380 for n in range(30)))
    assert 7000 < len(world.prompt("invoice export").context.encode()) < 10_000


def test_a_hook_on_both_sides_of_a_call_brings_five_cards_in_all(world, crowded):
    for n in range(8):
        placed(world, f"Commit rule {n}.", commands=["git commit"])
    call = {"session_id": "s1", "cwd": str(world.project), "tool_input": {"command": "git add ."}}
    assert world.hook(call | {"hook_event_name": "PreToolUse"}).stdout.count("Commit rule") == 5
    assert not world.hook(call | {"hook_event_name": "PostToolUse"}).stdout
    assert run(world, "git commit").context.count("Commit rule") == 3


def test_a_languages_card_comes_at_its_command_in_a_monorepo(world):
    fields = {"scope": "language", "project": "", "qualifier": "python"}
    placed(world, "Pass -x.", commands=["pytest"], fields=fields)
    assert run(world, "pytest") == {}
    (world.project / "backend").mkdir()
    (world.project / "backend" / "app.py").touch()
    assert "Pass -x." in run(world, "cd backend && pytest").context


def test_one_character_can_be_a_word(world, crowded):
    placed(world, MONEY, words=["钱"])
    assert MONEY in world.prompt("这个多少钱啊").context
