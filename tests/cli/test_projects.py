import pytest

from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from tests.support.world import git

KIT = "https://example.com/kits/starter.git"


@pytest.fixture
def pair(world):
    repos = []
    for name in ("acme/shop", "globex/clinic"):
        repos.append(world.repo(name, f"git@example.com:{name}"))
        git(repos[-1], "remote", "add", "upstream", KIT)
    return repos


def delivered(world, folder):
    return world.culi("preview", cwd=folder).stdout


def test_a_shared_template_makes_no_project(world, pair):
    shop, clinic = pair
    world.prompt("remember: Use pnpm.", cwd=shop)
    assert "pnpm" not in world.start("s2", cwd=clinic).context
    world.culi("remember", "Use tabs.", cwd=clinic)
    listed = world.json("projects")
    assert [project["remotes"] for project in listed] == [
        ["example.com/acme/shop"],
        ["example.com/globex/clinic"],
    ]
    assert [project["cards"] for project in listed] == [1, 1]


def test_a_fork_that_keeps_the_name_is_joined(world):
    world.add("Use pnpm.", cwd=world.repo("source", KIT))
    fork = world.repo("fork", "git@example.com:me/starter")
    git(fork, "remote", "add", "upstream", KIT)
    assert "pnpm" in delivered(world, fork)


def test_a_renamed_fork_of_an_ignored_repository_is_ignored(world, pair):
    world.culi("ignore", world.repo("source", KIT))
    world.learn(world.session(cwd=pair[0]).corrected(), backend="offline")
    assert b"pnpm" not in world.stored_bytes()


@pytest.mark.parametrize("leaving", ["acme/shop", "globex/clinic", "../globex/clinic"])
def test_a_split_undoes_a_merge(world, pair, leaving):
    shop, clinic = pair
    world.add("Use pnpm.", "Write tests.", cwd=shop)
    world.add("Use tabs.", "write tests", cwd=clinic)
    assert world.json("projects", "merge", "acme/shop", clinic)["cards"] == 3
    assert "tabs" in delivered(world, shop)
    done = world.json("projects", "split", leaving)
    assert [project["cards"] for project in done["projects"]] == [2, 2]
    assert "tabs" not in delivered(world, shop)
    assert "tabs" in delivered(world, clinic)


def test_a_split_of_two_clones_lasts(world):
    one, two = world.repo("one", KIT), world.repo("two", KIT)
    world.add("Write tests.", cwd=one)
    world.learn(world.session(cwd=two).corrected(), backend="offline")
    assert len(world.json("projects", "split", two)["copied"]) == 1
    for folder in (one, two):
        world.learn(world.session(cwd=folder).user("no, that is wrong"), backend="offline")
    world.add("Use tabs.", cwd=two)
    assert len(world.json("projects")) == 2
    assert "tabs" not in world.start(cwd=one).context
    assert "Write tests." in world.start("s2", cwd=two).context


def test_repositories_that_an_earlier_release_joined_can_be_parted(world, pair):
    shop, clinic = pair
    with open_database(Home(world.home)) as db:
        project = db.projects.register(locate(str(shop)))
        for alias in [*locate(str(clinic)).aliases[:-1], "remote:example.com/kits/starter"]:
            db._sql.upsert("aliases", {"alias": alias, "project": project})
    world.learn(world.session(cwd=clinic).corrected(), backend="offline")
    world.culi("projects", "split", project)
    assert [card["project"] for card in world.cards()] == ["globex/clinic"]
    assert len(world.json("projects")) == 2


def test_a_removed_worktree_can_be_taken_out(world):
    world.add("Write tests.", cwd=world.repo("app"))
    gone = world.root / "manager/workspaces/app/lisbon"
    world.learn(world.session(cwd=gone).corrected(), backend="offline")
    world.culi("projects", "split", gone)
    world.learn(world.session(cwd=gone).corrected(), backend="offline")
    assert len(world.json("projects")) == 2


def test_merging_with_an_ignored_project_ignores_both(world):
    shop, clinic = world.repo("shop"), world.repo("clinic")
    world.learn(world.session(cwd=shop).user("look at the walrus"), backend="offline")
    world.culi("ignore", clinic)
    assert world.json("projects", "merge", shop, clinic)["ignored"]
    assert b"walrus" not in world.stored_bytes()
    parted = world.json("projects", "split", clinic)["projects"]
    assert [project["ignored"] for project in parted] == [True, True]


def test_patterns_stay_with_the_checkout_in_which_they_were_turned_on(world, pair):
    shop, clinic = pair
    world.add("Use pnpm.", cwd=shop)
    world.culi("patterns", "on", clinic)
    git(clinic, "remote", "set-url", "origin", "git@example.com:acme/shop")
    world.add("Use tabs.", cwd=clinic)
    assert len(world.json("projects")) == 1
    assert [each["folder"] for each in world.json("patterns")] == [str(clinic)]
    world.culi("projects", "split", clinic)
    assert len(world.json("projects")) == 2
    assert [each["folder"] for each in world.json("patterns")] == [str(clinic)]


@pytest.mark.parametrize("words", [("merge", "."), ("merge", ".", "."), ("split", "nowhere")])
def test_what_cannot_be_done_is_refused(world, words):
    assert "error" in world.json("projects", *words)


def test_a_proposal_does_not_outlive_a_split(world, pair):
    shop, clinic = pair
    guarded = world.json("remember", "Use pnpm, not npm.", cwd=shop)["id"]
    world.culi("guard", guarded, "--yes", cwd=shop)
    world.culi("remember", "Use npm, not pnpm.", cwd=clinic)
    world.culi("projects", "merge", shop, clinic)
    assert world.json("tidy", "--backend", "offline")["proposals"]
    world.culi("projects", "split", clinic)
    assert "proposal" not in world.start(cwd=shop).notice
    assert not world.json("tidy", "--apply", "--backend", "offline")["proposals"]
    assert len(world.cards("active")) == 2


def test_forget_erases_the_twin_that_a_merge_retired(world, pair):
    for repo in pair:
        world.culi("remember", "Never mention Initech in commits.", cwd=repo)
    world.culi("projects", "merge", *pair)
    (kept,) = world.cards("active")
    world.culi("forget", kept["id"])
    assert not world.cards()
    assert b"Initech" not in world.stored_bytes()


def test_forget_names_the_copy_that_a_split_made(world, pair):
    shop, clinic = pair
    world.culi("projects", "merge", shop, clinic)
    card = world.add("Never mention Initech in commits.", cwd=shop)
    world.culi("projects", "split", clinic)
    told = world.culi("forget", card).stdout
    (copy,) = world.cards("active")
    assert f"`culi forget {copy['id']}`" in told
    assert copy["project"] in told
