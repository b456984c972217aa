import itertools

import pytest

from culi_learn.store.database import scratch_copy
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from tests.store.test_projects import project_ids
from tests.support.world import git

REMOVED = (
    "code/app-worktrees/app-4te",
    "code/app/.worktrees/2",
    "code/app/.claude/worktrees/x",
    "code/app/assets",
    "manager/workspaces/app/lisbon",
)
PUSHED = "To example.com:acme/app.git\n   1a2b3c4..5d6e7f8  fix -> fix"


def count_projects(world, folders):
    with scratch_copy(Home(world.home)) as db:
        for folder in folders:
            db.projects.register(locate(str(world.root / folder)))
        return len(db.projects.places())


def learn_after(world, folder, command, output):
    session = world.session(cwd=world.root / folder).ran(command, output).corrected()
    world.learn(session, backend="offline")
    return dict(world.rows("SELECT path, project FROM transcripts")).get(str(session.path))


def test_removed_worktrees_make_one_project_in_any_order(world):
    for order in itertools.permutations(REMOVED):
        assert count_projects(world, order) == 1, order


@pytest.mark.parametrize(
    "folders",
    [
        ("code", "code/app", "code/api"),
        ("acme/app-worktrees/x", "globex/app-worktrees/x"),
        ("user/workspaces/acme/shop", "user/workspaces/acme/clinic"),
        ("user/.tool/worktrees/shop/x", "user/.tool/worktrees/clinic/x"),
        ("a/app/.worktrees/1", "b/app/.worktrees/1", "manager/workspaces/app/lisbon"),
    ],
)
def test_namesakes_and_siblings_stay_apart(world, folders):
    assert count_projects(world, folders) == len(folders)


@pytest.mark.parametrize("folder", [*REMOVED[:3], REMOVED[4], "user/.codex/worktrees/4f2a/app"])
def test_the_real_checkout_gets_what_a_removed_worktree_was_taught(world, folder):
    world.add("Use pnpm.", cwd=world.root / folder)
    assert "Use pnpm." in world.start(cwd=world.repo("code/app")).context


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git add -A && git push -u origin fix 2>&1 | tail -3", PUSHED),
        ("git remote -v", "origin\thttps://me:token123@example.com/acme/app (fetch)"),
        ("gh pr create --body \"$(cat <<'X'\nHi\nX\n)\"", "https://example.com/acme/app/pull/7\n"),
        ("git worktree list", "{root}/real  1a2b3c4 [main]\n{root}/lisbon  5d6e7f8 [fix]"),
    ],
)
def test_a_sessions_own_commands_show_its_repository(world, command, output):
    [real] = project_ids(world, world.repo("real", "git@example.com:acme/app"))
    assert learn_after(world, "lisbon", command, output.format(root=world.root)) == real
    assert b"token123" not in world.stored_bytes()


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat README.md", PUSHED),
        ("cat README.md; git push", PUSHED),
        ("git push; tail -3 notes.txt", PUSHED),
        ("cd ../other && git push", PUSHED),
        ("git push mirror", PUSHED),
        ("git push", f"{PUSHED}\nTo example.com:me/own.git"),
        ("git push", f"remote: {PUSHED}"),
        ("gh pr view 7", "https://example.com/acme/app/pull/7"),
    ],
)
def test_other_output_moves_no_session(world, command, output):
    [real] = project_ids(world, world.repo("real", "git@example.com:acme/app"))
    assert learn_after(world, "lisbon", command, output) != real


def test_output_takes_no_worktree_out_of_its_repository(world):
    app = world.repo("app", "git@example.com:acme/app")
    _, shop = project_ids(world, app, world.repo("shop"))
    assert learn_after(world, "shop-worktrees/x", "git push", PUSHED) == shop


@pytest.mark.parametrize("folder", ["app-worktrees/x", "manager/workspaces/app/x", "lisbon"])
def test_a_removed_worktree_of_an_ignored_repository_is_not_read(world, folder):
    world.culi("ignore", world.repo("app", "git@example.com:acme/app"))
    learn_after(world, folder, "git push", PUSHED * (folder == "lisbon"))
    assert b"pnpm" not in world.stored_bytes()


def test_scan_counts_projects_as_the_worker_does(world):
    store = world.user_home / ".claude" / "projects" / "any"
    for folder in REMOVED:
        world.session(cwd=world.root / folder, folder=store).corrected()
    for folder in (REMOVED[0], "elsewhere"):
        world.session(cwd=world.root / folder, folder=store).ran("git push", PUSHED).corrected()
    assert [project["name"] for project in world.json("scan")["projects"]] == ["acme/app"]
    world.learn(from_start=True, backend="offline")
    assert [project["name"] for project in world.json("projects")] == ["acme/app"]


def test_a_submodule_gets_its_parents_cards_and_keeps_its_own(world):
    app = world.repo("app")
    (app / ".git/modules").mkdir()
    git(app, "clone", "--separate-git-dir", app / ".git/modules/lib", world.repo("kit"), "lib")
    world.add("Use pnpm.", cwd=app)
    world.add("Use tabs.", cwd=app / "lib")
    inside = world.start(cwd=app / "lib").context
    assert "Use pnpm." in inside
    assert "Use tabs." in inside
    assert "Use tabs." not in world.start("s2", cwd=app).context
