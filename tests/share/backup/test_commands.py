import json
import shutil
from pathlib import Path

import pytest

from culi_learn.share.backup import file
from culi_learn.system.errors import UsageError
from tests.share.backup.machines import clone
from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import IS_WINDOWS
from tests.support.terminal import in_terminal

FORMAT_1 = Path(__file__).parents[2] / "proofs" / "format-1"


@pytest.fixture
def backup(desk):
    desk.guard(desk.remember(PNPM))
    return desk.backup()


def test_a_later_clone_gets_the_cards_of_a_folder_that_is_gone(world, desk):
    desk.remember(PNPM)
    shutil.rmtree(desk.shop)
    path = world.root / "all.json"
    assert world.json("backup", path, env=desk.env)["cards"] == 1
    assert IS_WINDOWS or path.stat().st_mode & 0o777 == 0o600
    result = world.json("restore", path, "--yes")
    assert (result["applied"], result["added"], result["waiting"]) == (True, 1, ["acme/shop"])
    later = world.repo("later", remote="https://example.com/acme/shop.git")
    assert PNPM in world.start(cwd=later).context


def test_a_preview_changes_nothing_and_an_agent_cannot_restore(world, backup):
    done = world.culi("restore", backup)
    assert PNPM in done.stdout
    assert "--yes" in done.stdout
    assert "agent cannot" in world.culi("restore", backup, "-y", env={"CLAUDECODE": "1"}).stderr
    assert not world.home.exists()


def test_a_mined_card_keeps_its_quote_and_its_turn_is_not_mined_again(world, model):
    model.will(answer(lesson()))
    session = world.session().corrected()
    world.learn(session)
    (before,) = world.cards()
    path = world.root / "all.json"
    world.culi("uninstall", "--purge", "--yes", "--backup", path)
    assert not world.home.exists()
    assert "made-up-key" not in path.read_text()
    world.culi("restore", path, "--yes")
    (after,) = world.cards()
    assert after["evidence"][0]["quote"] == before["evidence"][0]["quote"]
    assert PNPM in world.start().context
    world.learn(session)
    assert world.cards()[0]["evidence"] == after["evidence"]
    assert after["evidence"][0]["quote"] not in json.dumps(model.data())


def test_restoring_erases_what_was_forgotten_there(world, desk, backup):
    world.culi("restore", backup, "--yes")
    desk.forget(desk.only_card().id)
    assert world.json("restore", desk.backup(), "--yes")["erased"] == 1
    assert b"pnpm" not in world.stored_bytes()


def changed(text, /, **values):
    document = json.loads(text)
    document["contents"]["cards"][0].update(values)
    document["sha256"] = file._checksum(document["contents"])
    return json.dumps(document)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace("pnpm", "yarn"), "has changed"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer release"),
        (lambda text: "", "no culi-learn backup"),
        (lambda text: "[" * 99_999, "no culi-learn backup"),
        (lambda text: '{"cards": []}', "no culi-learn backup"),
        (lambda text: "SQLite format 3\0 and no more" * 99, "damaged"),
        (lambda text: changed(text, text="word " * 99), "over 400"),
        (lambda text: changed(text, status="supreme"), "status"),
        (lambda text: changed(text, id="a]\nb"), "id"),
        (lambda text: changed(text, text="half \ud800"), "damaged"),
        (lambda text: changed(text, project="unlisted"), "does not list"),
        (lambda text: changed(text, scope="dir", qualifier="../x"), "outside"),
        (lambda text: changed(text, drafted_check={"pattern": [" "]}), "drafted_check"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(backup, damage, cause):
    backup.write_text(damage(backup.read_text()))
    with pytest.raises(UsageError, match=cause):
        file.read(backup)


def test_restored_text_is_cleaned(backup):
    backup.write_text(changed(backup.read_text(), text="Set\nPASSWORD=hunter2hunter2 \x1b"))
    assert file.read(backup).cards[0].text.strip() == "Set PASSWORD=[REDACTED]"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_again_reads_the_same(backup, encoding):
    before = file.read(backup)
    backup.write_text(backup.read_text(), encoding, newline="\r\n")
    assert file.read(backup) == before


def test_a_backup_replaces_no_other_file_and_no_backup_with_nothing(world, desk, backup):
    notes = world.root / "notes.txt"
    notes.write_text("mine")
    assert "is no backup" in world.culi("backup", notes, env=desk.env).stderr
    assert "nothing to back up" in world.culi("backup", backup).stderr
    assert notes.read_text() == "mine"
    assert PNPM in backup.read_text()


def test_no_backup_is_written_that_could_not_be_restored(world):
    card = world.add("word " * 99)
    path = world.root / "all.json"
    assert card in world.culi("uninstall", "--purge", "--yes", "--backup", path).stderr
    assert not path.exists()
    assert world.cards()


def test_a_damaged_database_is_mended_as_its_message_says(world, backup):
    world.add("Be brief.")
    (world.home / "learn.db").write_bytes(b"shopping list " * 999)
    assert "culi restore FILE" in world.culi("backup", backup).stderr
    assert world.json("restore", backup)["added"] == 1
    assert "is kept as" in world.culi("restore", backup, "--yes").stderr
    (card,) = world.cards()
    world.culi("forget", card["id"])
    assert b"shopping list" not in world.stored_bytes()


def test_a_migration_leaves_a_backup_without_sessions_until_a_forget(world, laptop):
    shutil.copytree(FORMAT_1, world.home)
    assert b"never edit dist/" in world.stored_bytes()
    world.learn(backend="offline")
    copy = world.home / "learn.db.format-1"
    assert b"never edit dist/" not in copy.read_bytes()
    laptop.restore(copy)
    (card,) = [card for card in laptop.cards().values() if card.text == PNPM]
    assert card.check.body == {"pattern": ["npm"]}
    assert world.json("restore", copy, "--yes")["added"] == 0
    world.culi("forget", card.id)
    assert not copy.exists()


def test_purging_offers_a_backup_outside_the_home(world):
    world.add(PNPM)
    inside = world.culi("uninstall", "--purge", "--yes", "--backup", world.home / "all.json")
    assert "outside" in inside.stderr
    answers = [("Erase", "y\n"), ("backup first", "\n"), ("File", "\n")]
    in_terminal("uninstall", "--purge", answers=answers)
    (kept,) = world.user_home.glob("culi-backup-*.json")
    assert PNPM in kept.read_text()
    assert not world.home.exists()


def test_an_export_accounts_for_every_card(world, laptop):
    gone = clone(world.root / "gone", "gone")
    secret = clone(world.root / "secret", "secret")
    world.add(PNPM, cwd=gone)
    world.add("Use tabs.", cwd=secret)
    world.add("Be brief.", status="candidate")
    world.add("Be kind.", project="", scope="global")
    world.culi("ignore", secret)
    shutil.rmtree(gone)

    notes = " ".join(world.json("export", "--all", "--target", "codex")["notes"])
    for reason in ("of acme/gone, whose", "of acme/secret, which is ignored", "waiting", "for all"):
        assert f"1 card {reason}" in notes
    assert "2 cards of other projects" in world.culi("export", "--target", "codex").stderr

    folder = world.root / "out"
    assert len(world.json("export", "--dir", folder, "--all", "--global")["files"]) == 2
    skipped = world.culi("import", folder, env=laptop.env).stderr
    assert "acme/gone" in skipped
    assert "culi restore" in skipped
