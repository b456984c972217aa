import shutil

from tests.support.world import git


def project_ids(world, *folders):
    sessions = [world.session(cwd=folder).corrected() for folder in folders]
    for session in sessions:
        world.learn(session, backend="offline")
    known = dict(world.rows("SELECT path, project FROM transcripts"))
    return [known[str(session.path)] for session in sessions]


def test_a_project_is_a_repository_not_a_folder_name(world):
    api, namesake = world.repo("acme/api"), world.repo("globex/api")
    (api / "src").mkdir()
    worktree = world.root / "acme" / "api-fix"
    git(api, "worktree", "add", "-q", worktree)
    first, second, other = project_ids(world, api / "src", worktree, namesake)
    assert first == second != other
    git(api, "worktree", "remove", worktree)
    assert project_ids(world, worktree, worktree / "deep", api / "gone") == [first] * 3


def test_clones_and_renames_share_a_project(world):
    https = world.repo("one", "https://me:token123@example.com/Acme/api.git")
    ssh = world.repo("two", "git@example.com:acme/api")
    assert len(set(project_ids(world, https, ssh))) == 1
    assert b"token123" not in world.stored_bytes()
    local = world.repo("local")
    git(world.root, "clone", "-q", local, "copy")
    before, copy = project_ids(world, local, world.root / "copy")
    assert [before] == [copy] == project_ids(world, local.rename(world.root / "renamed"))


def test_a_folder_that_is_reused_for_another_repository_is_another_project(world):
    before = project_ids(world, world.repo("app", "git@example.com:acme/app"))
    shutil.rmtree(world.root / "app")
    assert project_ids(world, world.repo("app", "git@example.com:globex/app")) != before


def test_a_session_belongs_where_it_started(world):
    session = world.session(cwd=world.repo("first")).user("look next door")
    session.common["cwd"] = str(world.repo("second"))
    world.learn(session.corrected(), backend="offline")
    assert [card["project"] for card in world.cards()] == ["first"]


def test_dots_spaces_underscores_and_drive_letters(world):
    store = world.user_home / ".claude" / "projects"
    real, windows = world.root / "dev.local" / "my_app v2", r"C:\Staff\sam.lee\Tax Tool"
    real.mkdir(parents=True)
    world.session(cwd=real, folder=store / "-dev-local-my-app-v2").corrected()
    world.session(cwd=windows, folder=store / "C--Staff-sam-lee-Tax-Tool").corrected()
    before = set(world.root.rglob("*"))
    assert {project["name"] for project in world.json("scan")["projects"]} == {
        "my_app v2",
        "Tax Tool",
    }
    assert set(world.root.rglob("*")) == before
    world.learn(from_start=True, backend="offline")
    assert {root for (root,) in world.rows("SELECT root FROM projects")} == {str(real), windows}
