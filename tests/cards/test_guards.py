import json
import random

import pytest

from culi_learn.cards.checks.pattern import patterns_of
from culi_learn.store.card import Card
from culi_learn.system.patterns import violated
from culi_learn.system.shell import commands
from tests.support.answers import PNPM


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm ci",
        "ls;npm i",
        "ls\nnpm i",
        "CI=1 FOO='a b' npm test",
        "sudo -u web env CI=1 /usr/bin/npm i",
        "timeout -k 5 60 npm test 2>&1 | tail",
        "2>/dev/null npm i",
        "(cd web; npm i)",
        'echo "$(npm bin)"',
        "echo `npm bin`",
        "diff <(npm ls) old",
        "bash -lc 'cd x && npm i'",
        "eval 'npm i'",
        "if true; then npm i; fi",
        "ls | xargs -n 1 npm view",
        "'npm' i",
        "find . -name x -exec npm i \\;",
        "function f { npm i; }; f",
        "case $x in a) ls;; b) npm i;; esac",
        "case $x in a) ls;; esac; npm i",
        "[[ -f x ]] && npm i",
        "ls && \\\n  npm i",
        "cat <<EOF\n$(npm -v)\nEOF",
        "cat <<'EOF' >x\nit's\nEOF\nnpm i",
    ],
)
def test_a_command_that_would_run_is_matched(line):
    assert violated(["npm"], line) == "npm"


@pytest.mark.parametrize(
    "line",
    [
        "pnpm install",
        "npm-check",
        "echo npm install",
        'git commit -m "drop npm; npm install is slow"',
        "echo '$(npm i)'",
        "echo \\; npm",
        "grep -r 'npm' . # && npm i",
        "command -v npm",
        "ls > npm",
        "tools=(npm yarn)",
        "[[ $x =~ (npm|yarn) ]]",
        "case $x in yarn|npm) ls;; npm) ls;; esac",
        "cat <<'EOF'\nnpm install\n$(npm i)\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't use it (ever)\nnpm install\nEOF\n)\"",
        "echo 'unclosed && npm i",
    ],
)
def test_words_that_would_not_run_are_not_matched(line):
    assert violated(["npm"], line) is None


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("git push --force", "git -C web push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git commit -m push", False),
        ("rm -rf", "rm -f -r build", True),
        ("rm -rf", "rm -r build", False),
        ("pip install", "uv pip install x", False),
    ],
)
def test_arguments_and_flags(pattern, line, expected):
    assert bool(violated([pattern], line)) == expected


def test_no_line_breaks_the_parser():
    pieces = [*"'\"`\\()<>&|;#\n $", "$(", "<<", "<<-E", "E", "sh -c ", "eval ", "sudo ", "a", "2"]
    chance = random.Random(5)
    lines = ["".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(5000)]
    for line in [*lines, "$(" * 50_000, "eval " * 5000, "sudo " * 5000]:
        assert all(words for words in commands(line))


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        (PNPM, ["npm"]),
        ("use pnpm, not npm", ["npm"]),
        ("Use pnpm instead of npm or yarn for installs.", ["npm", "yarn"]),
        ("Never run `git reset --hard`.", ["git reset --hard"]),
        ("Don't use pip install directly; use `uv add`.", ["pip install"]),
        ("Never push unless asked.", ["git push"]),
        ("Never force-push to main.", ["git push --force", "git push -f"]),
        ("Run `uv run pytest`, not bare `pytest`.", ["pytest"]),
        ("不要用 npm，用 pnpm", ["npm"]),
        ("Never commit secrets.", []),
        ("Never push to main.", []),
        ("Never use rm -rf outside the build folder.", ["rm -rf"]),
        ("Don't make large changes.", []),
        ("Never edit `dist/`.", []),
        ("Keep answers short.", []),
    ],
)
def test_the_pattern_is_read_off_the_card(text, patterns):
    assert patterns_of(Card(text)) == patterns


def test_the_pattern_of_a_fix_spares_the_command_that_worked():
    assert patterns_of(Card("", failed="pytest -x", worked="uv run pytest -x")) == ["pytest"]
    assert patterns_of(Card("", failed="make tests", worked="make test")) == ["make tests"]


def before(world, command, **options):
    return world.tell("PreToolUse", tool_name="Bash", tool_input={"command": command}, **options)


def test_a_guard_is_previewed_then_denies_and_its_hook_comes_and_goes(world):
    folder = world.user_home / ".claude" / "projects" / "p"
    world.session(folder=folder).ran("npm install dayjs").ran("echo npm")
    world.session(folder=folder, cwd=world.repo("other")).ran("npm ci")
    world.culi("install", "--yes", "--backend", "offline", "--host", "codex")
    card, settings = world.add(PNPM), world.user_home / ".codex" / "hooks.json"
    unguarded = settings.read_text()
    preview = world.json("guard", card, "--dry-run")
    assert (preview["patterns"], preview["matched"]) == (["npm"], {"npm install dayjs": 1})
    assert settings.read_text() == unguarded
    assert not before(world, "npm i").denial

    assert "stopped 1 of 2 commands" in world.culi("guard", card).stdout

    assert "PreToolUse" in json.loads(settings.read_text())["hooks"]
    decision = before(world, "npm i")["hookSpecificOutput"]
    assert decision["permissionDecision"] == "deny"
    assert PNPM in decision["permissionDecisionReason"]
    gemini = world.tell("BeforeTool", host="gemini", tool_input={"command": "npm i"})
    assert gemini["decision"] == "deny"
    assert not before(world, "pnpm i").denial
    assert before(world, "npm i", cwd=world.root / "other") == {}
    world.culi("guard", card, "--off")
    assert settings.read_text() == unguarded
    assert not before(world, "npm i").denial


def test_a_guard_ends_with_its_card(world):
    card = world.add("Keep the lockfile as it is.")
    assert "--pattern" in world.culi("guard", card).stderr
    world.culi("guard", card, "--pattern", "cargo update")
    assert before(world, "cargo update -p serde")
    world.culi("reject", card)
    assert before(world, "cargo update -p serde") == {}
    assert "culi approve" in world.culi("guard", card).stderr


def test_a_guard_follows_its_cards_words_and_status_and_no_agent_lifts_it(world):
    world.culi("install", "--yes", "--host", "codex")
    card, settings = world.add(PNPM), world.user_home / ".codex" / "hooks.json"
    world.culi("guard", card)
    for command in (["guard", card, "--off"], ["reject", card], ["forget", card]):
        assert world.culi(*command, env={"CLAUDECODE": "1"}).returncode == 1
    world.culi("reject", card)
    assert "PreToolUse" not in settings.read_text()
    world.culi("approve", card)
    assert "PreToolUse" in settings.read_text()
    world.culi("edit", card, "Use npm, not pnpm.")
    assert not before(world, "npm i").denial
    assert "PreToolUse" not in settings.read_text()


def test_a_dry_run_of_turning_a_guard_off_previews_that(world):
    card = world.add(PNPM)
    assert "has no guard" in world.culi("guard", card, "--off", "--dry-run").stdout
    world.culi("guard", card)
    assert "no longer stop `npm`" in world.culi("guard", card, "--off", "--dry-run").stdout
    assert world.cards()[0]["guards"] == ["npm"]
