"""One folder under two spellings is one folder, from the commands through the hook to the model.

The rules of Windows and macOS are passed in. Their folders do not exist here, so the disk cannot
help, as with a folder that is gone.
"""

import json
import subprocess
import sys
from typing import NamedTuple

import pytest

from culi_learn.privacy import sightings
from culi_learn.privacy.consent import ignored_parts
from culi_learn.repository.gen.facts import collect
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system import paths
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.paths import LINUX, MACOS, WINDOWS
from tests.support.repos import commit
from tests.support.systems import with_posix_paths
from tests.support.world import Reply

RULE = "Follow the rule."
PRIVATE = "no, deploy only to the zanzibar cluster"


class Spellings(NamedTuple):
    system: str
    first: str
    second: str


SPELLINGS = [
    Spellings(WINDOWS, "C:\\Work\\Shop", "c:/work/shop"),
    Spellings(WINDOWS, "C:\\Work\\Shop", "\\\\?\\C:\\WORK\\shop"),
    Spellings(WINDOWS, "C:\\Work\\Shop", "/c/work/shop"),
    Spellings(WINDOWS, "\\\\Files\\Team\\Shop", "\\\\?\\UNC\\files\\team\\shop"),
    pytest.param(
        Spellings(MACOS, "/Users/Jo/Caf\u00e9", "/Users/jo/cafe\u0301"), marks=with_posix_paths
    ),
    pytest.param(Spellings(MACOS, "/private/var/Shop", "/var/shop"), marks=with_posix_paths),
    Spellings(LINUX, "C:\\Work\\Shop", "/c:/work/shop"),
]


@pytest.fixture(params=SPELLINGS, ids=lambda each: f"{each.system} {each.second}")
def folder(request, monkeypatch):
    monkeypatch.setattr(paths, "SYSTEM", request.param.system)
    return request.param


def under_the_rules(module, *arguments, given=""):
    program = (
        f"from culi_learn.system import paths; paths.SYSTEM = {paths.SYSTEM!r}\n"
        f"from culi_learn.{module}.main import main; main()"
    )
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def culi(*arguments):
    return under_the_rules("cli", *arguments, "--json")


def tell(event, cwd, session="s1", **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": cwd, **fields}
    return Reply(under_the_rules("hook", given=json.dumps(payload)))


def call(cwd, tool, session="s1", **given):
    return tell("PreToolUse", cwd, session, tool_name=tool, tool_input=given)


def test_ignoring_covers_sessions_there_and_calls_that_reach_in(world, model, folder):
    assert culi("ignore", folder.first)["folder"] == folder.first
    there = world.session(cwd=folder.second + "/api").corrected(PRIVATE)
    outside = world.session().user("add a footer").ran(f"cat {folder.second}/zanzibar.txt")
    outside.user("no, we use pnpm here")
    world.learn(there, outside)
    assert "pnpm" in model.sent
    assert "zanzibar" not in model.sent
    assert b"zanzibar" not in world.stored_bytes()
    assert culi("ignore", "--undo", folder.second)["folder"] == folder.first


def test_ignoring_erases_what_was_read(world, folder):
    there = world.session(cwd=folder.second).corrected(PRIVATE)
    outside = world.session().user("add a footer").ran(f"cat {folder.second}/heron.txt")
    world.learn(there, outside.user("no, we use pnpm here"), backend="offline")
    assert "heron" in str(world.rows("SELECT body FROM windows"))
    culi("ignore", folder.first)
    windows = str(world.rows("SELECT body FROM windows"))
    assert "zanzibar" not in windows
    assert "heron" not in windows


def test_it_is_one_project_in_the_persons_spelling(world, folder):
    world.add(RULE, cwd=folder.first)
    assert RULE in tell("SessionStart", folder.second).context
    world.add("Keep it short.", cwd=folder.second)
    (project,) = culi("projects")
    assert project["folders"] == [folder.first]
    assert project["cards"] == 2
    assert RULE not in tell("SessionStart", folder.second + "-fix", "s2").context


def test_path_triggers_and_folder_scopes(world, folder):
    limited = {"triggers": Triggers(paths=("Api/*.TS",)), "placed_by": PlacedBy.PERSON}
    world.add(RULE, cwd=folder.first, **limited)
    world.add("Keep it short.", cwd=folder.first, scope="dir", qualifier="Web")
    file = folder.second + "/api/a.ts"
    is_caseless = folder.system != LINUX
    assert (RULE in call(folder.first, "Read", file_path=file).context) == is_caseless
    prompt = f"look at {folder.second}/Api/a.TS"
    assert RULE in tell("UserPromptSubmit", folder.first, "s2", prompt=prompt).context
    file = folder.second + "/Web/a.css"
    assert "short" in call(folder.first, "Read", "s3", file_path=file).context


def test_a_file_guard(world, folder):
    card = world.add(RULE, cwd=folder.first)
    with open_database(Home(world.home)) as db:
        db.checks.set(card, Check(path=["Generated/**"]), Strength.BLOCK)
    name = "generated/a.ts"
    if folder.system == LINUX:
        name = "Generated/a.ts"
    assert call(folder.first, "Write", file_path=f"{folder.second}/{name}", content="x").denial
    assert call(folder.second, "Bash", command=f"rm {name}").denial
    assert call(folder.first, "Bash", command=f"cd '{folder.second}' && rm {name}").denial
    assert not call(folder.first, "Write", file_path=f"D:\\Work\\Shop\\{name}", content="x").denial


def test_a_fix_for_a_file(world, folder):
    fix = {"failed": folder.first + "/src/config.js", "worked": folder.first + "/src/config.ts"}
    world.add(RULE, cwd=folder.first, kind="fix", failure="file not found", **fix)

    def reading(path):
        failure = {"tool_input": {"file_path": path}, "error": "File does not exist."}
        return tell("PostToolUseFailure", folder.first, **failure).context

    assert not reading("D:\\src\\config.js")
    assert RULE in reading(folder.second + "/src/config.js")


def test_an_edit_is_sent_by_its_path_in_the_project(world, model, folder):
    session = world.session(cwd=folder.first).user("add a footer")
    session.edited(folder.second + "/src/Footer.tsx").edited("D:\\zanzibar\\a.txt")
    world.learn(session.agent("Done.").user("no, we use pnpm here"))
    assert "src/Footer.tsx" in model.sent
    assert "zanzibar" not in model.sent


def test_the_hooks_note_of_a_session_is_found_under_either(world, folder):
    home = Home(world.home)
    fields = {"transcript": folder.first + "/s.jsonl", "session_id": "s", "started_in": ""}
    sightings.save(home, sightings.Sighting(fields))
    assert sightings.load(home, folder.second + "/s.jsonl").session_id == "s"
    sightings.drop(home, folder.second + "/s.jsonl")
    assert sightings.load_all(home) == []


@pytest.mark.parametrize("system", [LINUX, MACOS])
@with_posix_paths
def test_only_linux_tells_work_from_capital_work(world, model, monkeypatch, system):
    monkeypatch.setattr(paths, "SYSTEM", system)
    (world.user_home / "work").mkdir()
    culi("ignore", "~/Work")
    world.learn(world.session(cwd=world.user_home / "work").corrected(PRIVATE))
    assert ("zanzibar" in model.sent) == (system == LINUX)
    assert Home(world.home).holds(str(world.home).upper()) == (system == MACOS)


def test_two_repositories_on_a_case_sensitive_mac_stay_apart(world, monkeypatch):
    monkeypatch.setattr(paths, "SYSTEM", MACOS)
    world.add(RULE, cwd=world.repo("App"))
    world.add("Keep it short.", cwd=world.repo("app"))
    assert RULE in tell("SessionStart", str(world.root / "App")).context
    assert RULE not in tell("SessionStart", str(world.root / "app"), "s2").context


def test_gen_leaves_out_a_folder_that_is_ignored_in_another_case(world, monkeypatch):
    monkeypatch.setattr(paths, "SYSTEM", MACOS)
    commit(world.repo(), {"Clients/a.py": "x = 1\n", "app.py": "y = 2\n"})
    culi("ignore", str(world.project / "CLIENTS"))
    with open_database(Home(world.home)) as db:
        ignored = ignored_parts(Home(world.home), db, str(world.project))
    assert collect(Git.at(str(world.project)), [], ignored).paths == {"app.py"}


@with_posix_paths
def test_a_list_from_notepad_under_wsl(world, model):
    world.home.mkdir()
    (world.home / "ignored.txt").write_bytes(b'\xef\xbb\xbf"C:\\My Work"\r\n/mnt/d/Clients\r\n')
    folders = ("/mnt/c/my work/app", "d:\\clients\\app")
    sessions = [world.session(cwd=each).corrected(PRIVATE) for each in folders]
    world.learn(*sessions, world.session().corrected())
    assert "pnpm" in model.sent
    assert "zanzibar" not in model.sent
