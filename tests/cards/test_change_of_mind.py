"""A new card retires the one that it overturns, and the person is told."""

from itertools import product

import pytest

from culi_learn.cards.similar import Similar
from culi_learn.language.stance import contradicts, is_near_duplicate, may_contradict
from culi_learn.store.card import Card
from tests.support.terminal import in_terminal

OLD = "Use date-fns, not moment."
NEW = "Use dayjs, not date-fns."
NARROW = "Use date-fns in the billing service."


def statuses(world):
    return {card["text"]: card["status"] for card in world.cards()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, NEW),
        (NEW, "Use date-fns."),
        ("Use react-query.", "Prefer swr over react-query."),
        ("Use lucide-react for icons.", "Use heroicons for icons instead of lucide-react."),
        ("Indent with tabs.", "Indent with spaces, not tabs."),
        ("In CI, use `ts-node`.", "In CI, use tsx rather than `ts-node`."),
        ("Always squash commits.", "Never squash commits."),
    ],
)
def test_refusing_all_that_a_card_asks_for_contradicts_it(old, new):
    assert contradicts(new, old)
    assert Similar([Card(old, id="old")]).to(new) == ["old"]
    assert Similar([Card(new, id="new")]).to(old) == ["new"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NARROW, NEW),
        (OLD, "Use dayjs in tests, not date-fns."),
        (OLD, "Use dayjs for parsing, not date-fns."),
        ("Use date-fns and zod.", NEW),
        ("Use date-fns. Never commit secrets.", NEW),
        ("Use yarn.", "In CI, don't use yarn."),
        ("Use jest for the legacy package.", "Use vitest, not jest."),
        ("Indent with tabs.", "Indent YAML with spaces, not tabs."),
        (OLD, "Use dayjs, not moment."),
    ],
)
def test_a_possible_exception_is_only_reason_to_ask(old, new):
    assert not contradicts(new, old)
    assert may_contradict(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Store dates in UTC.", NEW),
        ("Never import date-fns.", NEW),
        ("Use pnpm, not npm.", "Use pnpm, not yarn."),
        ("Run the tests before a commit.", "Never commit secrets."),
        ("Run tests.", "Don't commit without tests."),
    ],
)
def test_the_same_subject_is_no_conflict(old, new):
    assert not contradicts(new, old)
    assert not may_contradict(new, old)


def test_the_index_leaves_out_no_twin_and_no_rival():
    shapes = ("Use {}.", "Never use {}.", "Use {}, not {}.", "Run {} with {}.", "{} over {}.")
    names = product(("yarn", "date-fns", "tabs", "it"), repeat=2)
    texts = {shape.format(*pair) for pair, shape in product(names, shapes)}
    similar = Similar(Card(text, id=text) for text in texts)
    for one, other in product(texts, repeat=2):
        if contradicts(one, other) or is_near_duplicate(one, other):
            assert other in similar.to(one)


def test_remember_tells_of_the_retired_card_its_guard_and_its_file(world):
    (world.project / "CLAUDE.md").write_text(f"- {OLD}\n")
    world.culi("import", "CLAUDE.md")
    old = world.cards()[0]["id"]
    world.culi("guard", old, "--pattern", "npm install moment", "--yes")
    world.start()
    told = world.culi("remember", NEW).stdout
    assert f"{old} retired" in told
    assert "guard is off" in told
    assert "CLAUDE.md still says this" in told
    notice = world.start("s2").notice
    assert f'retired: "{OLD}", and with that 1 guard; the old rule is still in CLAUDE.md' in notice
    assert not world.start("s3").notice


def test_a_prompt_retires_it_too_and_names_a_possible_rival(world):
    old = world.add(OLD)
    narrow = world.add(NARROW)
    notice = world.prompt(f"remember: {NEW}").notice
    assert f"in place of {old}" in notice
    assert f"may contradict {narrow}" in notice
    assert OLD not in world.start("s2").context
    assert statuses(world) == {OLD: "retired", NARROW: "active", NEW: "active"}


def test_without_a_terminal_a_doubt_waits_for_review(world):
    narrow = world.add(NARROW)
    assert world.json("remember", NEW)["possible_rivals"] == [narrow]
    assert "1 proposal" in world.start().notice
    world.culi("tidy", "--apply", "--backend", "offline")
    assert statuses(world)[NARROW] == "active"
    in_terminal("review", answers=[("[q]uit", "a")])
    assert statuses(world)[NARROW] == "retired"


@pytest.mark.parametrize(("key", "status"), [("y\n", "retired"), ("\n", "active")])
def test_in_a_terminal_it_asks(world, key, status):
    world.add(NARROW)
    in_terminal("remember", NEW, answers=[("[y/N]", key)])
    assert statuses(world)[NARROW] == status
    assert "proposal" not in world.start().notice


def test_cards_new_lists_what_the_notice_cut_short(world):
    world.add("Be brief.")
    world.start()
    world.add("Write tests first.", NEW, note="Conflicts with the instruction file: use luxon")
    notice = world.start("s2").notice
    assert "1 more in `culi: cards --new`" in notice
    assert "instruction file says the opposite" in notice
    assert [card["text"] for card in world.json("cards", "--new")] == [NEW, "Write tests first."]
    assert "use luxon" in world.culi("cards", "--new").stdout


@pytest.mark.parametrize("cards", [[], [OLD]])
def test_remember_names_a_contrary_line_that_was_never_imported(world, cards):
    (world.repo() / "CLAUDE.md").write_text(f"- Be brief.\n- {OLD}\n")
    for text in cards:
        assert "CLAUDE.md" not in world.culi("remember", text).stdout
    assert f'CLAUDE.md still says "{OLD}"' in world.culi("remember", NEW).stdout
    assert world.json("remember", NEW)["contrary_lines"] == [{"file": "CLAUDE.md", "text": OLD}]
