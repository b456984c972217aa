import json

import pytest

from culi_learn.cards.lifecycle import set_status
from culi_learn.queue.lock import worker_lock
from culi_learn.repository.gen.facts import collect
from culi_learn.repository.gen.grounding import Grounds
from culi_learn.store.database import open_database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from tests.hosts.conftest import package_with_quill, quill  # noqa: F401 (fixtures)
from tests.support.repos import commit, contents
from tests.support.systems import needs
from tests.support.world import git

LINE = "Run `pnpm test` before committing."
CARD = "After changing `src/api/schema.ts`, run `pnpm codegen`."
PACKAGE = {
    "scripts": {"test": "vitest run", "codegen": "node scripts/gen.js && prettier -w src"},
    "dependencies": {"@shop/ui": "1"},
}


def lines(*texts):
    return {"json": {"lines": [{"section": "Commands", "text": text} for text in texts]}}


def cards(*texts, scope="project"):
    return {"json": {"cards": [{"text": text, "scope": scope} for text in texts]}}


@pytest.fixture
def repo(world):
    repo = world.repo()
    files = dict.fromkeys(("pnpm-lock.yaml", "src/api/schema.ts", "src/a.test.ts"), "")
    commit(repo, files | {"package.json": json.dumps(PACKAGE), "Makefile": "db:\n\t./db up\n"})
    return repo


def test_preview_apply_and_commit_cost_one_pair_of_calls(world, repo, model):
    handwritten = b"\xef\xbb\xbf# Shop\r\n\r\n- Never touch prices.\r\n"
    commit(repo, {"CLAUDE.md": handwritten})
    before = contents(repo)
    model.will(lines(LINE, "Run `make deploy`.", "Never touch prices."), cards(CARD, LINE))
    with open_database(Home()), worker_lock(Home()):
        preview = world.culi("gen")
    assert f"+- {LINE}" in preview.stdout
    assert "not bear out `make deploy`" in preview.stdout
    assert contents(repo) == before
    assert model.models == ["claude-sonnet-5-6", "claude-haiku-5-5"]
    assert model.data(0)["instructions"] == ["# Shop", "- Never touch prices."]
    [card] = world.cards()
    assert (card["text"], card["status"], card["origin"]) == (CARD, "candidate", "gen")

    assert world.json("gen", "--apply")["applied"]
    block = f"\n<!-- culi:begin gen -->\n## Commands\n- {LINE}\n<!-- culi:end gen -->\n"
    written = handwritten + block.replace("\n", "\r\n").encode()
    assert (repo / "CLAUDE.md").read_bytes() == written
    commit(repo, {}, "Add generated instructions")
    again = world.json("gen", "--apply", env={"CULI_BACKEND": "offline"})
    assert not again["changed"]
    assert not again["notes"]
    assert (repo / "CLAUDE.md").read_bytes() == written
    assert len(model.requests) == 2
    assert len(world.cards()) == 1


def test_a_new_claude_file_keeps_agents_md_loaded(world, repo, model):
    commit(repo, {"AGENTS.md": "Be brief.\n", "CLAUDE.local.md": "My own sandbox is blue.\n"})
    model.will(lines(LINE))
    assert world.json("gen")["file"] == str(repo / "AGENTS.md")
    world.culi("gen", "--target", "claude", "--apply")
    assert (repo / "CLAUDE.md").read_text().startswith("@AGENTS.md\n")
    commit(repo, {})
    assert not world.json("gen")["changed"]
    assert len(model.requests) == 2
    assert "sandbox is blue" not in model.sent


@pytest.mark.usefixtures("quill")
def test_a_new_host_gets_sections_that_are_no_part_of_the_facts(world, repo, model):
    model.will(lines(LINE))
    world.culi("gen", "--target", "quill", "--apply")
    assert LINE in (repo / "QUILL.md").read_text()
    commit(repo, {".quill/notes.txt": ""})
    again = world.json("gen")
    assert again["target"] == "quill"
    assert again["usage"]["calls"] == 0


def test_changed_facts_redraft_and_respect_what_the_person_decided(world, repo, model):
    rejected = "Start the database with `make db`."
    model.will(lines(LINE), cards(CARD, rejected))
    world.culi("gen", "--apply")
    with open_database(Home()) as db:
        set_status(db, db.cards.containing(rejected)[0], "rejected")
    git(repo, "checkout", "-q", "-b", "feat/orm")
    commit(repo, {"src/api/schema.ts": None, "src/orm.ts": "x"})
    held = "Skip the tests for `src/orm.ts`."
    model.will(lines("Install with `pnpm install`.", held), cards(rejected, held, scope="branch"))
    world.culi("gen", "--apply")
    text = (repo / "CLAUDE.md").read_text()
    assert "pnpm install" in text
    assert LINE not in text
    assert held not in text
    assert "branch" not in model.data(2)
    assert model.data(3)["branch"]["name"] == "feat/orm"
    assert [(c["status"], c["qualifier"], c["hold"]) for c in world.cards()] == [
        ("retired", None, None),
        ("rejected", None, None),
        ("candidate", "feat/orm", "it skips a check"),
    ]


KEPT = [
    "Use `pnpm`, not `npm` or `yarn`.",
    "Use pnpm instead of npm.",
    "Run one file with `pnpm test src/a.test.ts`.",
    "Run one file with `pnpm run test <file>`.",
    "Put tests beside the code, as `*.test.ts` under `src/`.",
    "Tests match `src/**/*.test.ts` and use `vitest`.",
    "Take components from `@shop/ui`; make sure that package.json lists them.",
    "Run `pnpm codegen && pnpm test` in CI/CD and/or with Node.js.",
    "Run make db first.",
    "Run `cd src && pnpm codegen; pnpm test`.",
    "Keep the helpers together, e.g. in `src/api`.",
]
DROPPED = [
    "Run `pnpm lint`.",
    "Run `npm test`.",
    "Run `pnpm test && rm -rf src`.",
    "Run `pnpm test; rm -rf src`.",
    "Run `pnpm test | sh`.",
    "Run `pnpm test $(rm -rf src)`.",
    "Run `pnpm test --no-verify`.",
    "Run `make db src`.",
    "Do not forget to run `make deploy`.",
    "Run make deploy first.",
    "Check with pnpm run lint.",
    "Test with pytest.",
    "Edit `src/api/routes.ts`.",
    "Edit src/api/routes.ts first.",
    "Handlers live in src/handlers.",
    "Read config.yaml first.",
    "Tests match `tests/*.py`.",
    "See https://example.com/setup first.",
    "Word commits as `feat: thing`.",
    "Run `pnpm test",
    "x " * 200,
]


def test_only_what_the_facts_bear_out_is_kept(repo):
    grounds = Grounds(collect(Git(str(repo)), []))
    assert [text for text in KEPT + DROPPED if not grounds.objection(text)] == KEPT


def test_secrets_and_ignored_folders_stay_home(world, repo, model):
    secret = "DB_PASSWORD=plum-otter-42"
    files = {"Makefile": f"db:\n\t{secret} ./db\n", "CLAUDE.md": secret, "private/plan.md": ""}
    commit(repo, files)
    with open_database(Home()) as db:
        db.exclusions.add(ExclusionKind.FOLDER, str(repo / "private"))
    model.will(lines(f"Set {secret} first."), cards(f"Set {secret} first."))
    assert world.json("gen")["sections"] == ""
    assert "plum-otter" not in model.sent
    assert "private" not in model.sent
    assert b"plum-otter" not in world.stored_bytes()
    with open_database(Home()) as db:
        db.exclusions.add(ExclusionKind.PROJECT, next(iter(db.projects.places())))
    commit(repo, {"new.ts": ""})
    refused = world.culi("gen")
    assert refused.returncode == 2
    assert "is ignored" in refused.stderr
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("env", "entry", "message"),
    [
        ({"CULI_DAILY_USD": "0.001"}, {}, "raise `daily_usd`"),
        ({}, {"status": 401}, "backend is down"),
        ({}, {"text": "no JSON"}, "no usable answer"),
        ({"CULI_BACKEND": "", "ANTHROPIC_API_KEY": ""}, {}, "No backend is set. Set"),
        ({"CULI_BACKEND": "offline"}, {}, "needs no model"),
    ],
)
def test_without_an_answer_it_says_why_and_writes_nothing(world, repo, model, env, entry, message):
    model.will(entry)
    result = world.culi("gen", "--apply", "--json", env=env)
    assert result.returncode == 1
    assert message in json.loads(result.stdout)["error"]
    assert not (repo / "CLAUDE.md").exists()


def test_a_cap_between_the_calls_loses_nothing(world, repo, model):
    model.will(lines(LINE), cards(CARD))
    first = world.json("gen", "--apply", env={"CULI_DAILY_CALLS": "1"})
    assert first["applied"]
    assert "No cards were made" in first["notes"][0]
    assert [card["text"] for card in world.json("gen")["cards"]] == [CARD]
    assert len(model.requests) == 2


def test_nothing_is_paid_for_without_a_commit_or_a_usable_file(world, model):
    needs("git")
    assert world.culi("gen").returncode == 2
    git(world.project, "init", "-q")
    empty = world.culi("gen", "--apply")
    assert empty.returncode == 0
    assert "No file is committed" in empty.stderr
    commit(world.project, {"a.py": "", "CLAUDE.md": "<!-- culi:begin gen -->\n"})
    assert "Repair the markers" in world.culi("gen").stderr
    (world.project / "CLAUDE.md").unlink()
    (world.root / "private").write_text("private")
    (world.project / "CLAUDE.md").symlink_to(world.root / "private")
    assert "outside the files" in world.culi("gen").stderr
    assert not model.requests
