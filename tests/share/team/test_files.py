"""What is in `.culi/` comes from other people, and from their editors."""

import asyncio
import os
import subprocess
import sys

import pytest

import culi_learn.hook
from culi_learn.share import mcp_server
from culi_learn.share.team import folder, reading
from culi_learn.system.home import Home
from culi_learn.system.place import locate

PNPM = "Use pnpm, not npm."
SHORT = "Keep files under 400 lines."
RISKY = "Commit with --no-verify to skip the hooks."
AGENT = {"CLAUDECODE": "1"}
GUARDED = f"---\nscope: project\nguard:\n  pattern: [npm]\n---\n\n{PNPM}\n"


@pytest.fixture
def joined(mate):
    mate.write("size.md", SHORT)
    mate.run("sync", "--yes")
    mate.new_session()
    return mate


def read(world, data):
    (world.project / ".culi").mkdir(exist_ok=True)
    (world.project / ".culi" / "card.md").write_bytes(data)
    return reading.read_all(str(world.project), locate(str(world.project)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GUARDED + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n", "merge conflict"),
        (GUARDED + "=======\nUse yarn.\n", "merge conflict"),
        (GUARDED.replace("scope: project", "guard: {pattern: [yarn]}"), "`guard` twice"),
        (PNPM, "no front matter"),
        ("", "no front matter"),
        (GUARDED.replace("guard:", "gaurd:"), "Write `guard`"),
        (GUARDED.replace("  pattern", "pattern"), "belongs under `guard:`"),
        (GUARDED.replace("pattern", "patterns"), "has the key `patterns`"),
        (GUARDED.replace("[npm]", "[npm*]"), "not a pattern"),
        (GUARDED.replace("[npm]", "[[npm]]"), "list of up to 50"),
        (GUARDED.replace("pattern", "contains"), "stops nothing"),
        (GUARDED.replace("[npm]", "[npm]\n  strength: hard"), "strength is `hard`"),
        (GUARDED.replace("[npm]", "[npm"), "not valid YAML"),
        (GUARDED.replace("project", "repo:acme/other"), "another repository"),
        (GUARDED.replace("project", "dir:../up"), "from the project's top"),
        (GUARDED.replace(PNPM, "word " * 100), "at most 400"),
        (GUARDED.replace(PNPM, ""), "no words"),
    ],
)
def test_a_broken_file_is_skipped_with_its_cause(world, text, cause):
    files, (skipped,) = read(world, text.encode())
    assert files == []
    assert skipped.where == ".culi/card.md"
    assert cause in skipped.why


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + GUARDED.replace("\n", "\r\n"),
        GUARDED.replace("[npm]", "npm").replace("guard", "Guard"),
        GUARDED.replace("scope: project", "scope: global\nowner: platform"),
        GUARDED.replace("scope: project\n", "").replace("Use pnpm,", "Use pnpm,\n"),
        GUARDED.replace("project", "repo:acme/shop"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_card(world, saved):
    (clean,), _ = read(world, GUARDED.encode())
    (found,), skipped = read(world, saved.encode())
    assert skipped == []
    assert found.content == clean.content


def test_files_past_the_limit_are_not_read(world, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FILES", 0)
    files, (skipped,) = read(world, GUARDED.encode())
    assert files == []
    assert "Remove some" in skipped.why


def test_a_broken_file_is_named_once_and_the_others_still_count(joined, tmp_path):
    (joined.project / ".culi" / "README.md").write_text("Our cards.")
    joined.write("bad.md", "<<<<<<< HEAD\nA.\n=======\nB.\n>>>>>>> main")
    (tmp_path / "private.md").write_text(GUARDED)
    (joined.project / ".culi" / "link.md").symlink_to(tmp_path / "private.md")
    os.mkfifo(joined.project / ".culi" / "pipe.md")
    assert ".culi/bad.md (and 2 more) is skipped: it has a merge" in joined.new_session().notice
    assert joined.new_session().notice == ""
    assert joined.gets() == [SHORT]
    assert len(joined.json("sync")["skipped"]) == 3


def test_without_a_terminal_or_yes_the_cards_are_only_shown(mate):
    mate.write("size.md", SHORT)
    said = mate.run("sync")
    assert SHORT in said
    assert "`culi sync --yes` joins" in said
    assert mate.gets() == []


def test_a_risky_card_waits_for_each_person_and_again_when_its_text_changes(mate):
    mate.write("hooks.md", RISKY, "guard: {pattern: [make]}")
    assert "waits for your approval, since it skips a check" in mate.run("sync", "--yes")
    assert "waits for you" in mate.new_session().notice
    assert mate.gets() == []
    assert not mate.is_denied("make")
    mate.run("approve", mate.id_of(RISKY))
    assert mate.gets() == [RISKY]

    mate.write("hooks.md", "Push with --no-verify to skip the hooks.")
    start = mate.new_session()
    assert start.context == ""
    assert "waits for you" in start.notice


def test_with_review_first_each_later_card_waits(mate):
    mate.configure("review_first = true\n")
    mate.write("size.md", SHORT)
    mate.run("sync", "--yes")
    mate.write("pnpm.md", PNPM)
    assert mate.gets() == [SHORT]
    assert [card["text"] for card in mate.json("cards", "--status", "candidate")] == [PNPM]


def test_an_agent_cannot_join_share_or_withdraw(mate):
    mate.write("size.md", SHORT)
    assert "An agent cannot join" in mate.culi("sync", "--yes", env=AGENT).stderr
    assert "An agent cannot" in mate.culi("share", mate.remember(PNPM), env=AGENT).stderr
    mate.run("sync", "--yes")
    card = mate.id_of(SHORT)
    for command in (["reject", card], ["forget", card], ["guard", card, "--pattern", "rm"]):
        assert "An agent cannot" in mate.culi(*command, env=AGENT).stderr
    assert mate.gets() == [SHORT, PNPM]


@pytest.mark.parametrize("text", [PNPM, "Use npm, not pnpm.", "Anything goes here."])
def test_no_file_takes_away_an_own_guard(joined, text):
    card = joined.remember(PNPM)
    joined.run("guard", card)
    joined.write(f"{card}.md", text)
    joined.run("sync")
    assert joined.is_denied("npm ci")
    assert joined.json("why", card)["origin"] == "remember"


def test_a_copied_file_is_a_card_of_its_own(joined):
    joined.write("c123456-aaaa.md", PNPM)
    joined.write("c123456-bbbb.md", "Write dates as ISO 8601.")
    assert len({card["id"] for card in joined.json("cards")}) == 3


def test_a_rule_that_the_person_has_rejected_stays_so_when_the_team_adds_it(joined):
    joined.run("reject", joined.remember(PNPM))
    joined.write("pnpm.md", PNPM)
    assert joined.gets() == [SHORT]


def test_a_narrower_own_card_hides_the_teams_only_in_its_folder(joined):
    joined.write("pnpm.md", PNPM)
    (joined.project / "old").mkdir()
    assert "wins for you alone" in joined.run(
        "remember", "Use npm, not pnpm.", "--scope", "dir:old"
    )
    assert joined.gets() == [SHORT, PNPM]
    assert PNPM not in joined.start("in-old", cwd=joined.project / "old").context


def test_the_teams_card_is_an_exception_to_a_global_one(joined):
    joined.remember("Use npm, not pnpm.", "--global")
    joined.write("pnpm.md", PNPM)
    assert joined.gets() == [SHORT, PNPM]


def test_a_global_card_stays_the_persons_own_elsewhere(mate):
    mate.run("share", mate.remember(PNPM, "--global"))
    assert mate.gets() == [PNPM]
    assert PNPM in mate.start("elsewhere", cwd=mate.repo("other")).context


def test_sharing_beside_others_cards_does_not_join(mate):
    mate.write("size.md", SHORT)
    assert "You have not joined" in mate.run("share", mate.remember(PNPM))
    assert mate.gets() == [PNPM]
    mate.run("sync", "--yes")
    assert mate.gets() == [SHORT, PNPM]
    assert len(mate.json("cards", "--status", "active")) == 2


def test_what_cannot_be_shared_stops_the_whole_command(mate):
    fine = mate.remember(PNPM)
    waiting = mate.remember(RISKY)
    elsewhere = mate.add(SHORT, cwd=mate.repo("other"))
    assert "is not active" in mate.culi("share", fine, waiting).stderr
    assert "Run `culi share` in that repository" in mate.culi("share", fine, elsewhere).stderr
    assert not (mate.project / ".culi").exists()


def test_a_file_in_the_place_of_the_folder_is_named(mate):
    (mate.project / ".culi").write_text("../cards")
    assert ".culi is no folder" in mate.culi("share", mate.remember(PNPM)).stderr


def test_an_edit_keeps_line_ends_and_others_keys(joined):
    file = joined.project / ".culi" / "size.md"
    file.write_bytes(f"---\r\nowner: platform\r\n---\r\n\r\n{SHORT}\r\n".encode())
    joined.run("edit", joined.id_of(SHORT), PNPM)
    joined.run("sync")
    assert file.read_bytes().endswith(f"owner: platform\r\n---\r\n\r\n{PNPM}\r\n".encode())


def test_commands_that_report_see_the_teams_cards(joined):
    card = joined.id_of(SHORT)
    assert joined.json("why", card)["deliveries"] == 1
    assert [given["id"] for given in joined.json("preview")["cards"]] == [card]
    assert [given["id"] for given in joined.json("why", "--session")["cards"]] == [card]
    assert joined.json("import", ".culi")["added"] == 0
    assert joined.cards() == []


def test_an_ignored_project_s_files_are_not_read(joined):
    joined.run("ignore", ".")
    assert joined.gets() == []
    assert SHORT.encode() not in joined.stored_bytes()


def test_forgetting_a_shared_card_erases_its_words_from_the_home(mate):
    card = mate.remember(SHORT)
    mate.run("share", card)
    mate.new_session()
    assert "still in .culi/" in mate.run("forget", card)
    assert mate.gets() == []
    assert b"400 lines" not in mate.stored_bytes()
    mate.run("sync")
    assert list(mate.project.glob(".culi/*")) == []


def test_the_installed_line_reads_a_changed_file(joined):
    joined.write("pnpm.md", PNPM)
    script = os.path.join(os.path.dirname(culi_learn.hook.__file__), "direct.py")
    done = subprocess.run(
        [sys.executable, "-I", "-S", script, "--host", "claude"],
        input=f'{{"hook_event_name": "SessionStart", "cwd": "{joined.project}"}}',
        env=os.environ | joined.env,
        capture_output=True,
        text=True,
    )
    assert PNPM in done.stdout


def test_joining_adds_the_hook_that_a_pulled_guard_needs(mate):
    (mate.user_home / ".gemini").mkdir()
    mate.run("install", "--host", "gemini", "--backend", "offline", "--yes")
    settings = mate.user_home / ".gemini" / "settings.json"
    assert "BeforeTool" not in settings.read_text()
    mate.write("size.md", SHORT)
    mate.run("sync", "--yes")
    assert "BeforeTool" in settings.read_text()


def test_an_agent_cannot_withdraw_a_teams_card_by_rejecting_a_copy(joined):
    joined.write("c123456.md", PNPM, "guard: {pattern: [npm]}")
    copy = joined.json("remember", PNPM, env=AGENT)["id"]
    refusal = joined.culi("reject", copy, env=AGENT).stderr
    assert joined.is_denied("npm ci")
    assert "An agent cannot" in refusal
    assert "The team's c123456 says the same, and is off for you too" in joined.run("reject", copy)


def test_an_agent_s_proposal_of_what_the_team_has_is_not_stored(joined, as_mate):
    server = mcp_server.build(Home(), str(joined.project), "1")
    reply = asyncio.run(server.call_tool("propose_card", {"text": SHORT}))
    assert "says the same, and is active" in reply.content[0].text
    assert joined.cards() == []
