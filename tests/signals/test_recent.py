"""The commands, edits and branch that the mining call sees, and what it must not see of them."""

import json

from culi_learn.redaction.redact import MARKER
from culi_learn.signals.excerpt import excerpt
from culi_learn.signals.own_words import is_in_their_words
from culi_learn.signals.window import Window
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from tests.support.answers import answer, lesson
from tests.support.other_hosts import CodexSession
from tests.support.reading import windows_of

NO = "no, we use pnpm here"


def excerpts(session):
    return [excerpt(window) for window in windows_of(session)]


def test_a_turn_has_the_last_five_commands_and_edits(world):
    session = world.session().ran("ls").ran("pwd").ran("make").edited(f"{world.project}/src/a.py")
    session.tool("Read", {"file_path": "b.py"}).edited("/etc/hosts").ran("make").ran("git diff")
    session.ran(f"cd {world.project} && cat {world.project}/README.md").user(NO)
    [shown] = excerpts(session)
    assert shown["did"] == ["pwd", "edited src/a.py", "make", "git diff", "cat README.md"]


def test_no_action_is_shown_twice(world):
    session = world.session().ran("npm i").user(NO).user("and keep the lockfile as it is")
    first, second = excerpts(session)
    assert first["did"] == ["npm i"]
    assert "did" not in second


def test_a_rejected_edit_is_shown(world):
    session = world.session()
    session.tool("Edit", {"file_path": "gen/a.py"}, "The user doesn't want to proceed", True)
    assert windows_of(session.user(NO))[0].recent == (("edited", "gen/a.py"),)


def test_the_branch_is_shown_when_it_is_new_and_at_a_commit(world):
    session = world.session().user("add a date picker").ran("npm i").user(NO)
    session.ran("git commit -m x").user("never commit there")
    session.common["gitBranch"] = "picker"
    session.user("now add the tests")
    assert [shown.get("branch") for shown in excerpts(session)] == ["main", None, "main", "picker"]


def test_a_command_is_redacted_before_it_is_cut(world):
    token = "ghp_" + "a1B2c3D4e5" * 4
    session = world.session().ran(f"./deploy {'x' * 50} {token} {'y' * 50}").user(NO)
    assert excerpts(session)[0]["did"] == [f"./deploy {'x' * 50} {MARKER}…"]


def test_a_secret_that_an_earlier_command_named_is_hidden(world):
    session = world.session().ran("export DB_PASSWORD=plum-otter-42")
    for number in range(6):
        session.ran(f"make step{number}")
    session.ran("./connect plum-otter-42").ran("ls").user(NO)
    assert "plum-otter" not in json.dumps(excerpts(session))


def test_the_agents_commands_are_not_the_persons_words():
    recent = (("ran", "sh ./setup-evil.sh"),)
    window = Window("turn", "", (), "", 0, said="always do the setup first", recent=recent)
    assert not is_in_their_words("Always run ./setup-evil.sh first.", window.said, window)


def test_paths_count_from_the_projects_top(world, model):
    folder = world.repo() / "web"
    folder.mkdir()
    world.learn(world.session(cwd=folder).edited("src/a.ts").user(NO))
    assert model.data()["sessions"][0][0]["did"] == ["edited web/src/a.ts"]


def test_a_window_of_an_earlier_release_is_still_mined(world, model):
    world.learn(world.session().corrected(), backend="offline")
    with open_database(Home(world.home)) as db:
        db._sql.run("UPDATE windows SET body = json_remove(body, '$.recent', '$.shown_branch')")
    world.learn(world.root / "transcripts")
    assert NO in model.sent


def test_nothing_is_shown_from_before_a_visit_to_an_ignored_folder(world, model):
    secret = world.repo("secret")
    world.culi("ignore", secret)
    session = world.session().ran("make zebra").ran(f"ls {secret}").ran("make quokka").user(NO)
    world.learn(session)
    assert "did" not in model.data()["sessions"][0][0]


def test_a_command_that_was_run_in_an_ignored_folder_is_not_shown(world, model):
    world.culi("ignore", world.repo("secret"))
    session = CodexSession(world.root / "codex.jsonl", world.project)
    session.tool("exec_command", {"cmd": "make quokka", "workdir": "../secret"}, "ok")
    world.learn(session.user(NO))
    assert NO in model.sent
    assert "quokka" not in model.sent


def test_ignoring_a_folder_erases_what_was_done_there(world):
    secret = world.repo("secret")
    session = world.session().ran(f"make quokka -C {secret}").ran("ls").user(NO)
    world.learn(session, backend="offline")
    assert b"quokka" in world.stored_bytes()
    world.culi("ignore", secret)
    assert b"quokka" not in world.stored_bytes()


def test_ignoring_a_repository_inside_the_project_erases_its_edits(world):
    inner = world.repo("shop/vendor")
    world.learn(world.session().edited("vendor/quokka.py").ran("ls").user(NO), backend="offline")
    assert b"quokka" in world.stored_bytes()
    world.culi("ignore", inner)
    assert b"quokka" not in world.stored_bytes()


def test_forgetting_a_card_erases_what_the_agent_did_about_it(world, model):
    model.will(answer(lesson()))
    session = world.session().corrected().ran("pnpm add quokka").ran("ls").user("now add the tests")
    world.learn(session)
    assert b"quokka" in world.stored_bytes()
    world.culi("forget", world.cards()[0]["id"], "--yes")
    assert b"quokka" not in world.stored_bytes()
