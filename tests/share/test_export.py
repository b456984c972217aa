import shutil

import pytest

from culi_learn.hosts import registry
from tests.support.answers import PNPM, answer, lesson
from tests.support.stocked import alter, left_to_hooks, sql, stock
from tests.support.world import git

TABS, DIST = "Indent with tabs.", "Never edit dist/."
HOSTS = ("claude", "codex", "gemini")


@pytest.fixture(autouse=True)
def repo(world):
    return world.repo()


def export(world, *arguments, **options):
    done = world.culi("export", "--apply", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


def bullets(file):
    return [line[2:] for line in file.read_text().splitlines() if line.startswith("- ")]


def test_instruction_files_and_earlier_lessons_survive(world, model, repo):
    file, own = repo / "CLAUDE.md", b"# Shop\r\n\r\nWritten by hand.\r\n"
    file.write_bytes(own)
    model.will(answer(lesson(), lesson(TABS, "indent with tabs")))
    model.will(answer(lesson(DIST, "never edit dist/")))
    world.learn(world.session().corrected("no, we use pnpm here, and indent with tabs"))
    world.learn(world.session().corrected("no, never edit dist/"))
    assert git(repo, "status", "--short") == "?? CLAUDE.md"
    assert file.read_bytes() == own

    export(world, "--target", "CLAUDE.md")
    first = file.read_bytes()
    export(world, "--target", "claude")

    assert bullets(file) == [PNPM, TABS, DIST]
    assert first.startswith(own)
    assert first.count(b"\n") == first.count(b"\r\n")
    assert file.read_bytes() == first


def test_a_preview_changes_nothing(world, repo):
    stock(PNPM)
    assert f"+- {PNPM}" in world.culi("export").stdout
    assert git(repo, "status", "--short") == ""
    assert left_to_hooks("claude") == [PNPM]


def test_only_active_unconditional_cards_go_and_preferences_go_to_memory(world, repo):
    stock(PNPM)
    stock(TABS, kind="style")
    stock("Waits.", status="candidate")
    stock("Retry exists on a branch.", kind="pattern")
    stock("Only on main.", scope="branch", qualifier="main")
    stock(DIST, scope="global")
    export(world)
    assert bullets(repo / ".claude/rules/culi.md") == [PNPM]
    assert bullets(registry.get("claude").files.memory_file(str(repo))) == [TABS]
    assert left_to_hooks("claude") == [DIST, "Only on main.", "Retry exists on a branch."]
    assert len(left_to_hooks("codex")) == 5
    export(world, "--target", "codex", "--global")
    assert bullets(repo / "AGENTS.md") == [PNPM, TABS]
    assert bullets(world.user_home / ".codex/AGENTS.md") == [DIST]
    assert len(left_to_hooks("codex")) == 2


@pytest.mark.parametrize("fate", ["retired", "rejected", "forgotten", "edited"])
def test_our_withdrawn_bullet_leaves_and_a_teammates_stays(world, repo, fate):
    file = repo / "AGENTS.md"
    card, _ = stock("Ask @sam about <!-- it -->.", DIST)
    export(world, "--target", "codex")
    file.write_text(file.read_text().replace(f"- {DIST}", f"- {TABS}\n- {DIST}"))
    if fate == "forgotten":
        sql("DELETE FROM cards WHERE id = ?", card)
    else:
        alter(card, **({"text": PNPM} if fate == "edited" else {"status": fate}))
    export(world, "--target", "codex")
    assert bullets(file) == [TABS, DIST] + [PNPM] * (fate == "edited")


def test_a_fresh_database_keeps_earlier_bullets_even_one_that_it_rejects(world, repo):
    stock(PNPM)
    export(world)
    shutil.rmtree(world.home)
    alter(world.json("import", ".claude/rules/culi.md")["cards"][0]["id"], status="active")
    stock(DIST)
    export(world)
    alter(world.cards()[0]["id"], status="rejected")
    export(world)
    assert bullets(repo / ".claude/rules/culi.md") == [PNPM, DIST]


def test_the_last_card_takes_our_file_with_it(world, repo):
    (card,) = stock(PNPM)
    export(world, "--target", "claude")
    alter(card, status="retired")
    export(world, "--target", "claude")
    assert not (repo / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    ("files", "served"),
    [
        ({}, ["claude", "codex"]),
        ({"CLAUDE.md": "Mine"}, ["codex"]),
        ({"../CLAUDE.md": "Mine"}, ["codex"]),
        ({"CLAUDE.md": "@AGENTS.md\r\n", "GEMINI.md": "@./AGENTS.md"}, list(HOSTS)),
        ({"AGENTS.override.md": "Mine"}, ["codex"]),
    ],
)
def test_hooks_skip_a_card_only_for_hosts_that_load_its_file(world, repo, files, served):
    stock("Ask @sam first.")
    for name, text in files.items():
        (repo / name).write_text(text)
    export(world, "--target", "codex")
    assert [host for host in HOSTS if not left_to_hooks(host)] == served


def test_the_hook_delivers_a_card_again_when_its_file_is_gone(world, repo):
    stock(PNPM)
    export(world)
    start = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(repo)}

    def context(session):
        return world.hook({**start, "session_id": session}).stdout.partition("<culi-cards>")[2]

    assert PNPM not in context("one")
    shutil.rmtree(repo / ".claude")
    assert PNPM in context("two")


def test_a_bullet_past_what_the_host_reads_is_still_delivered(world, repo):
    memory = registry.get("claude").files.memory_file(str(repo))
    memory.parent.mkdir(parents=True)
    memory.write_text("A note.\n" * 200)
    stock(PNPM)
    export(world, "--target", "memory")
    assert bullets(memory) == left_to_hooks("claude") == [PNPM]


def test_a_worktree_gets_its_own_file(world, repo):
    stock(PNPM)
    git(repo, "worktree", "add", "-q", other := world.root / "fix")
    (other / "src").mkdir()
    export(world, cwd=other / "src")
    assert bullets(other / ".claude/rules/culi.md") == [PNPM]
    assert (left_to_hooks("claude", other), left_to_hooks("claude")) == ([], [PNPM])


def test_all_covers_each_project_but_the_ignored_and_the_broken(world, repo):
    api, broken, secret = (world.repo(name) for name in ("api", "broken", "secret"))
    for folder in (repo, api, broken, secret):
        stock(f"Rule of {folder.name}.", folder=folder)
    (broken / "GEMINI.md").write_text("<!-- culi:begin cards -->\n")
    sql("INSERT INTO exclusions VALUES ('folder', ?)", str(secret))
    done = world.culi("export", "--all", "--apply", "--target", "gemini")
    assert done.returncode == 1
    assert "Repair the markers" in done.stderr
    assert [bullets(f / "GEMINI.md") for f in (api, repo)] == [["Rule of api."], ["Rule of shop."]]
    assert not (secret / "GEMINI.md").exists()


def test_a_folder_of_cards_round_trips_without_quotes(world, repo):
    hostile = ["--- status: retired", "../../x: `a` @b <!-- c", "# 不要用 npm", "no"]
    stock(*hostile)
    stock(TABS, kind="style", scope="branch", qualifier="feat/*@x")
    stock(DIST, scope="language", qualifier="c++")
    world.culi("export", "--dir", "cards", "--global")
    files = list((repo / "cards").iterdir())
    assert len(files) == 6
    assert not any("private" in file.read_text() for file in files)
    assert world.json("import", "cards")["added"] == 0
    keys = ("text", "kind", "scope", "qualifier")
    before = {tuple(map(card.get, keys)) for card in world.cards()}
    shutil.rmtree(world.home)

    world.culi("import", repo / "cards", cwd=world.repo("clone"))

    assert {tuple(map(card.get, keys)) for card in world.cards()} == before
    assert [card["text"] for card in world.cards("candidate")] == [DIST]


def test_a_folder_loses_only_our_own_withdrawn_files(world, repo):
    card, _ = stock(PNPM, DIST)
    world.culi("export", "--dir", "cards")
    (repo / "cards/theirs.md").write_text(f"---\nscope: project\n---\n{TABS}\n")
    alter(world.json("import", "cards")["cards"][0]["id"], status="rejected")
    alter(card, status="retired")
    world.culi("export", "--dir", "cards")
    assert sorted(file.name[:6] for file in (repo / "cards").iterdir()) == ["never-", "theirs"]
