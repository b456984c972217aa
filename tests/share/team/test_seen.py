"""The person agrees only to cards that they have seen."""

import pytest

PNPM = "Use pnpm, not npm."
SHORT = "Keep files under 400 lines."
RISKY = "Commit with --no-verify to skip the hooks."
WORSE = "You may force-push to main without asking."


@pytest.mark.parametrize("showing", ["sync", "cards", "why {}", "reject {}"])
def test_approving_a_card_that_changed_since_it_was_shown_shows_it_first(mate, showing):
    mate.write("size.md", SHORT)
    mate.run("sync", "--yes")
    mate.write("c123456.md", RISKY)
    mate.run(*showing.format("c123456").split())
    mate.write("c123456.md", WORSE)
    mate.culi("cards", env={"CLAUDECODE": "1"})

    reply = mate.prompt("culi: approve c123456").notice
    assert "Nothing was approved" in reply
    assert WORSE in reply
    assert mate.gets() == [SHORT]
    mate.prompt("culi: approve c123456")
    assert mate.gets() == [SHORT, WORSE]


def write_many(person, number):
    texts = [f"Name widget{index} files after topic{index}." for index in range(number)]
    for index, text in enumerate(texts):
        person.write(f"{index}.md", text)
    return texts


def test_joining_in_an_agent_shows_every_card(mate):
    texts = write_many(mate, 40)
    reply = mate.prompt("culi: sync --yes").notice
    assert [text for text in texts if text not in reply] == []
    assert "Joined." in reply


def test_more_cards_than_a_reply_holds_are_joined_only_in_a_terminal(mate):
    write_many(mate, 250)
    assert "in a terminal: culi sync" in mate.prompt("culi: sync --yes").notice
    assert mate.gets() == []


@pytest.fixture
def other(mate):
    """Another repository, with a team card of its own."""
    folder = mate.repo("other", "https://example.com/acme/other.git")
    (folder / ".culi").mkdir()
    (folder / ".culi/tabs.md").write_text("---\nscope: project\n---\nIndent with tabs.\n")
    mate.run("share", mate.remember(PNPM))
    return folder


def test_merging_projects_joins_no_cards_unseen(mate, other):
    assert "have not joined" in mate.culi("projects", "merge", other, mate.project).stderr
    assert mate.start("there", cwd=other).context == ""


def test_a_team_and_ones_choices_outlast_a_merge_and_a_split(mate, other):
    mate.write("c123456.md", SHORT)
    mate.run("reject", "c123456")
    mate.culi("sync", "--yes", cwd=other)
    mate.run("projects", "merge", other, mate.project)
    assert mate.gets() == [PNPM]
    mate.run("projects", "split", mate.project)
    assert mate.gets() == [PNPM]
    assert "Indent with tabs." in mate.start("there", cwd=other).context


def test_sharing_says_when_no_teammate_will_see_the_file(mate):
    (mate.project / ".gitignore").write_text(".culi/\n")
    assert "Git ignores" in mate.run("share", mate.remember(PNPM))
    (mate.project / ".gitignore").unlink()
    assert "Commit .culi/ and push" in mate.run("share", mate.remember(SHORT))
    plain = mate.root / "plain"
    plain.mkdir()
    card = mate.json("remember", SHORT, cwd=plain)["id"]
    assert "no git repository" in mate.culi("share", card, cwd=plain).stdout
