"""What the person's own database may put into a team's file, or take out of it."""

import json

import pytest

from culi_learn.share.backup import file as backup_file

SHORT = "Keep files under 400 lines."
LONG = "Keep files under 800 lines."
KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def test_a_rejection_does_not_remove_what_a_teammate_has_rewritten_since(mate):
    card = mate.remember(SHORT)
    mate.run("share", card)
    mate.run("reject", card)
    file = mate.file_of(card)
    file.write_text(file.read_text().replace(SHORT, LONG))
    assert "Yours was not written: its removal" in mate.run("sync")
    assert file.exists()
    mate.run("reject", card)
    mate.run("sync")
    assert not file.exists()


def test_a_key_that_an_earlier_release_stored_goes_into_no_file(mate):
    card = mate.add(f"Log in with {KEY} first.")
    mate.run("backup", mate.root / "backup.json")
    mate.run("export", "--dir", mate.root / "cards")
    mate.run("share", card)
    for file in (mate.root / "backup.json", *mate.root.glob("cards/*"), mate.file_of(card)):
        assert "Log in with [REDACTED] first." in file.read_text()
        assert KEY not in file.read_text()


def test_a_folder_of_ones_own_machine_is_not_shared(mate):
    in_home = mate.remember(f"Read {mate.user_home}/clients/notes.txt first.")
    assert "Write `~` instead" in mate.culi("share", in_home).stderr
    in_checkout = mate.remember(f"Run {mate.project}/.venv/bin/pytest.")
    assert "from the repository's top" in mate.culi("share", in_checkout).stderr
    assert not (mate.project / ".culi").exists()

    card = mate.remember("Images keep their cache in /home/node/cache.")
    mate.run("share", card)
    assert "own machine" in mate.culi("edit", card, f"Cache in {mate.user_home}.").stderr
    guard = ("guard", card, "--path", "*.py", "--contains", mate.user_home)
    assert "own machine" in mate.culi(*guard).stderr
    mate.run("sync")
    assert str(mate.root) not in mate.file_of(card).read_text()


def test_forgetting_a_shared_card_whose_file_has_gone_erases_its_unwritten_edit(mate):
    card = mate.remember(SHORT)
    mate.run("share", card)
    mate.run("edit", card, "Deploy only to zanzibar.")
    mate.new_session()
    mate.file_of(card).unlink()
    mate.run("forget", card)
    assert b"zanzibar" not in mate.stored_bytes()
    assert b"400 lines" not in mate.stored_bytes()


@pytest.fixture
def backup(author, mate):
    """With edits that `culi sync` has not written yet."""
    card = author.remember(SHORT)
    author.run("share", card)
    author.push()
    mate.pull()
    author.run("edit", card, LONG, "--pin", "--when-word", "refactor", "--scope", "branch:main")
    author.run("guard", card, "--pattern", "npm")
    author.run("backup", author.root / "backup.json")
    return author.root / "backup.json"


def test_a_restore_says_which_team_it_joins_and_brings_unwritten_edits(author, mate, backup):
    assert "the cards and guards in .culi/ of shop" in mate.run("restore", backup)
    mate.run("restore", backup, "--yes")
    assert mate.gets() == [LONG]
    assert mate.is_denied("npm ci")
    for person in (author, mate):
        person.run("sync")
    assert mate.git("diff") == author.git("diff")


def test_a_backup_whose_edit_no_file_could_hold_is_refused(mate, backup):
    document = json.loads(backup.read_text())
    wrong = {"nope": 1, "text": "word " * 100, "guard": {"x": 1}, "when": {"x": 1}, "scope": "x"}
    for name, value in wrong.items():
        document["contents"]["choices"][0]["edits"] = {name: [None, value]}
        document["sha256"] = backup_file._checksum(document["contents"])
        backup.write_text(json.dumps(document))
        assert "the edit of the team's card" in mate.culi("restore", backup, "--yes").stderr
