"""`culi audit`, and the replay of past sessions beneath it."""

import json
import time

import pytest

from culi_learn.redaction.redact import MARKER
from culi_learn.store.check import Check
from tests.support.answers import PNPM
from tests.support.other_hosts import HOSTS, CodexSession

NO_NPM = Check(pattern=["npm"])
ON_MAIN = Check(pattern=["git commit"], on_branch=["main"])
LINT_FIRST = Check(pattern=["gh pr create"], unless_ran=["make lint"])
REJECTED = "The user doesn't want to proceed"


@pytest.fixture
def kept(world):
    folder = world.user_home / ".claude/projects/p"
    return lambda **options: world.session(**{"folder": folder} | options)


def excerpts(world, card, *paths):
    [audited] = [found for found in world.json("audit", *paths)["cards"] if found["id"] == card]
    return [breach["excerpt"] for breach in audited["breaches"]]


def test_it_says_which_imported_rule_is_broken_and_changes_nothing(world, kept):
    rules = "- Use pnpm, not npm.\n- Never run `git reset --hard`.\n- Keep answers short.\n"
    (world.project / "CLAUDE.md").write_text(rules)
    world.culi("import", "CLAUDE.md")
    kept(at=time.time() - 1000).ran("npm install dayjs").ran("pnpm test")
    [card] = [card["id"] for card in world.cards() if "pnpm" in card["text"]]
    stored = (world.home / "learn.db").read_bytes()

    printed = world.culi("audit").stdout

    assert "npm install dayjs" in printed
    assert "No action matched the check: 1 card." in printed
    assert "No check, so not audited: 1 card." in printed
    assert f"Next: `culi guard {card}`" in printed
    assert (world.home / "learn.db").read_bytes() == stored


def test_it_counts_before_and_after_the_card_was_learned(world, kept):
    kept(at=time.time() - 1000).ran("git commit -m a")
    later = kept(at=time.time() - 100).ran("git commit -m b")
    later.common["gitBranch"] = "picker"
    later.ran("git commit -m c")
    world.add("Commit on a branch.", drafted_check=ON_MAIN, created_at=time.time() - 500)

    [card] = world.json("audit")["cards"]

    assert card["before"] == {"came_up": 1, "broken": 1}
    assert card["after"] == {"came_up": 2, "broken": 1}
    assert card["breaches"][1]["session"] == later.id
    assert card["breaches"][1]["excerpt"] == "git commit -m b"


@pytest.mark.parametrize("host", HOSTS)
def test_every_hosts_commands_are_replayed(world, host):
    session = HOSTS[host](world.root / "s.jsonl", world.project).user("go on").ran("npm ci")
    assert excerpts(world, world.add(PNPM), session.path) == ["npm ci"]


def test_written_text_is_quoted_by_its_line(world, kept):
    text = {"old_string": "print(1)", "new_string": "print(1)\nprint(total)"}
    kept().tool("Edit", {"file_path": f"{world.project}/src/a.py", **text})
    card = world.add("Log.", drafted_check=Check(path=["*.py"], contains=["print("]))
    assert excerpts(world, card) == ["edited src/a.py: print(total)"]


def test_a_rejected_call_counts_but_is_no_excuse(world, kept):
    session = kept().tool("Bash", {"command": "make lint"}, REJECTED, True)
    session.tool("Bash", {"command": "gh pr create"}, REJECTED, True)
    assert excerpts(world, world.add("Lint.", drafted_check=LINT_FIRST)) == ["gh pr create"]


def test_an_excuse_lasts_until_the_next_edit_and_only_in_its_session(world, kept):
    kept().ran("make lint").ran("gh pr create -t a").edited().ran("gh pr create -t b")
    kept().ran("make lint")
    kept().ran("gh pr create -t c")
    card = world.add("Lint.", drafted_check=LINT_FIRST)
    assert sorted(excerpts(world, card)) == ["gh pr create -t b", "gh pr create -t c"]


def test_a_subagent_is_a_part_of_its_session(world, kept):
    parent = kept(at=time.time() - 100).edited()
    folder = parent.path.with_suffix("") / "subagents"
    kept(folder=folder, at=parent.at, sessionId=parent.id, isSidechain=True).ran("make lint")
    parent.at += 10
    parent.ran("gh pr create")
    world.add("Lint.", drafted_check=LINT_FIRST)
    found = world.json("audit")
    assert found["sessions"] == 1
    assert found["cards"][0]["came_up"] == 1
    assert found["cards"][0]["broken"] == 0


def test_a_fork_does_not_count_what_it_inherited(world, kept):
    parent = kept().ran("npm ci")
    fork = kept(at=parent.at)
    for record in parent.records:
        fork.write(record | {"sessionId": fork.id})
    fork.ran("npm test")
    assert excerpts(world, world.add(PNPM)) == ["npm ci", "npm test"]


def test_a_call_is_judged_on_the_branch_where_it_began(world, kept):
    arguments = {"command": "git commit -m a && git switch -c picker"}
    kept().tool("Bash", arguments, "ok", gitBranch="picker")
    assert len(excerpts(world, world.add("Branch.", drafted_check=ON_MAIN))) == 1


def test_switches_are_followed_where_the_host_notes_only_the_first_branch(world):
    session = CodexSession(world.root / "s.jsonl", world.project, git={"branch": "main"})
    session.ran("git commit -m a").ran("git switch -c picker").ran("git commit -m b")
    card = world.add("Branch.", drafted_check=ON_MAIN)
    assert excerpts(world, card, session.path) == ["git commit -m a"]


def test_each_card_is_held_to_its_scope(world, kept):
    kept(gitBranch="release/1").ran("npm run a").ran("cd web && npm run b").edited("x.go")
    kept(cwd=world.repo("other")).ran("npm run c").edited("api/x.go").ran("npm run d")
    kept().ran("npm run e")
    scopes = {
        "abe": {},
        "abcde": {"scope": "global", "project": ""},
        "ab": {"scope": "branch", "qualifier": "release/*"},
        "b": {"scope": "dir", "qualifier": "web"},
        "d": {"scope": "language", "project": "", "qualifier": "go"},
    }
    for expected, scope in scopes.items():
        card = world.add(f"Rule {expected}.", drafted_check=NO_NPM, **scope)
        assert "".join(sorted(line[-1] for line in excerpts(world, card))) == expected


def test_a_card_is_not_broken_where_a_narrower_one_overrides_it(world, kept):
    kept().ran("npm ci").ran("cd legacy && npm test")
    card = world.add(PNPM)
    world.add("Use npm here.", scope="dir", qualifier="legacy", overrides=card)
    assert excerpts(world, card) == ["npm ci"]


def test_what_is_excluded_is_not_replayed(world, kept):
    secret = world.repo("secret")
    world.culi("ignore", secret)
    kept(cwd=secret).ran("npm run ignored")
    disabled = kept().user("add a zebra").ran("npm run disabled")
    world.see(disabled, "Stop", env={"CULI_DISABLE": "1"})
    fork = kept()
    for record in disabled.records:
        fork.write(record | {"sessionId": fork.id})
    visitor = kept().ran(f"ls {secret}").ran("npm run muted")
    visitor.user("back to the picker").ran("npm ci")
    card = world.add(PNPM, scope="global", project="")
    assert excerpts(world, card) == ["npm ci"]


def test_excerpts_hide_the_sessions_secrets(world, kept):
    session = kept().agent("What is the registry password?").user("marzipan")
    session.ran("export DB_PASSWORD=plum-otter-42").ran("npm run login marzipan plum-otter-42")
    assert excerpts(world, world.add(PNPM)) == [f"npm run login {MARKER} {MARKER}"]


def test_a_long_line_is_quoted_where_it_matched(world, kept):
    kept().ran(f"echo {'word ' * 100} && npm ci")
    [excerpt] = excerpts(world, world.add(PNPM))
    assert excerpt.endswith("&& npm ci")


@pytest.mark.parametrize("flags", [[], ["--off"]])
def test_no_guard_is_advised_once_the_person_has_decided(world, kept, flags):
    kept().ran("npm ci")
    world.culi("guard", world.add(PNPM), *flags)
    assert "culi guard" not in world.culi("audit").stdout


def test_with_no_cards_it_says_how_to_get_some(world):
    assert "culi import" in world.culi("audit").stdout
    assert not world.home.exists()


def test_a_path_that_does_not_exist_is_an_error(world):
    assert "does not exist" in world.culi("audit", "nowhere").stderr


def test_the_report_has_the_audit(world, kept):
    kept().ran("npm install '<b>'")
    card = world.add(PNPM)
    written = world.json("report")
    page = (world.home / "report.html").read_text()
    assert "npm install &#39;&lt;b&gt;&#39;" in page
    assert f"culi guard {card}" in page
    assert "npm install" in json.dumps(written["audit"])


@pytest.mark.parametrize(
    "odd",
    [
        {"cwd": "/a\0b"},
        {"cwd": "C:\\work\\shop"},
        {"cwd": ""},
        {"cwd": "/" + "long/" * 2000},
        {"timestamp": "9999-12-31T23:59:59-23:00"},
        {"timestamp": ""},
        {"sessionId": ""},
    ],
)
def test_an_odd_session_costs_no_other(world, kept, odd):
    session = kept()
    session.common |= odd
    session.user("go on").edited("a\0b").ran("cd ~nobody/\0 && npm test")
    mover = kept().ran("ls")
    mover.common |= odd
    mover.edited("src/a.py").ran("git switch x; npm test")
    kept().ran("npm ci")
    assert "npm ci" in excerpts(world, world.add(PNPM, scope="global", project=""))
