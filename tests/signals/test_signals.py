import pytest

from culi_learn.language.failures import classify
from culi_learn.signals.pasted import trim
from tests.support.answers import answer, lesson
from tests.support.reading import windows_of

LOG = "\n".join(f"2026-01-01 10:00:{n:02} ERROR worker[{n}] lost (code=7)" for n in range(60))


@pytest.mark.parametrize(
    "words", ["不对，用 pnpm", "Nein, nimm pnpm statt npm", "Không phải, dùng pnpm", "käytä pnpm"]
)
def test_corrections_in_other_languages_count(world, model, words):
    model.will(answer(lesson("pnpm!", words)))
    world.learn(world.session().ran("npm install").user(words))
    assert world.cards("active")[0]["evidence"][0]["quote"] == words


@pytest.mark.parametrize(
    "words",
    ["没问题，继续", "Yes, go ahead!", "ja, mach weiter", "네 진행해 주세요", "👍", "2", "/theme"],
)
def test_an_acknowledgement_causes_no_call(world, model, words):
    assert world.learn(world.session().ran("npm install").user(words)).clean == 1
    assert not model.requests


def test_own_sentences_survive_wherever_they_sit_among_logs():
    said, pasted = trim(
        f"It crashed.\n{LOG}\nRead the logs yourself next time.\n{LOG}\n日志在 var 里。"
    )
    assert said == "It crashed.\n[…]\nRead the logs yourself next time.\n[…]\n日志在 var 里。"
    assert "ERROR worker[0]" in pasted
    assert len(pasted) < 400


def test_long_prose_keeps_the_rule_in_its_middle():
    filler = "The page then shows the next step of the form. " * 100
    said, _ = trim(f"{filler}Never log card numbers. {filler}")
    assert "Never log card numbers." in said
    assert len(said) <= 2000


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("cat: x: No such file or directory", "file not found"),
        ("ModuleNotFoundError: No module named 'x'", "module not found"),
        ("Exit code 127\nsh: 1: x: not found", "command not found"),
        ("bash: ./x: Permission denied", "permission denied"),
        ("File content (900KB) exceeds maximum allowed size", "file too large"),
        ("EISDIR: illegal operation on a directory", "is a directory"),
        ("SyntaxError: invalid syntax", "syntax error"),
        ("Traceback (most recent call last):\nKeyError: 1", "runtime error"),
        ("Command timed out after 2m", "timeout"),
        ("zsh: no matches found: *.x", "no matches"),
        ("patch rejected by user", "user rejected"),
        ("Sibling tool call errored", "sibling error"),
        ("Exit code 3", "exit code"),
        ("curl: (7) Connection refused", "connection error"),
        ("error: could not compile `app`", "build failure"),
        ("Something odd", "unknown"),
    ],
)
def test_failure_classes(output, name):
    assert classify(output, shell=False) == name


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("pytest", "pytest: command not found", "uv run pytest"),
        ("pytest tests", "ModuleNotFoundError: No module named 'app'", "python -m pytest tests"),
        ("python x.py", "python: command not found", "python3 x.py"),
        ("npm install", "This project is configured to use pnpm", "pnpm install"),
        ("npm test", "ENOENT: no such file package.json", "cd web && npm test"),
        ("pip install x", "error: externally-managed-environment", "uv pip install x"),
        ("make tests", "make: *** No rule to make target 'tests'.", "make test"),
        ("tool list --short", "unknown flag: --short", "tool list"),
        (
            "git push",
            "fatal: no upstream. Use git push --set-upstream",
            "git push --set-upstream origin x",
        ),
        ("./build.sh", "./build.sh: Permission denied", "bash ./build.sh"),
        ("cat app.toml", "cat: app.toml: No such file or directory", "cat conf/app.toml"),
    ],
)
def test_fixes(world, failed, error, worked):
    session = world.session().failed(failed, error).ran("ls").ran(f"{worked} 2>&1 | tail -5")
    assert [(w.failed, w.worked) for w in windows_of(session)] == [(failed, worked)]


@pytest.mark.parametrize(
    ("failed", "error", "later", "output"),
    [
        ("pytest", "2 failed", "pytest tests/test_one.py", "ok"),
        ("pytest", "pytest: command not found", "git status", "ok"),
        ("pytest", "pytest: command not found", "which pytest", "ok"),
        ("pytest", "pytest: command not found", "uv run pytest | tail", "uv: command not found"),
        ("tool deploy", "unknown command deploy", "tool --help", "ok"),
        ("cat a.py", "cat: a.py: No such file or directory", "cat b.py", "ok"),
        ("grep foo src", "", "grep bar src", "ok"),
        ("npm run lint", "error: 3 problems", "npm run build", "ok"),
    ],
)
def test_what_merely_follows_a_failure_is_no_fix(world, failed, error, later, output):
    assert windows_of(world.session().failed(failed, error).ran(later, output)) == []


def test_tests_that_pass_after_an_edit_teach_nothing(world):
    session = world.session()
    for _ in range(3):
        session.failed("pytest", "ImportError: cannot import name x").edited()
    assert windows_of(session.ran("uv run pytest")) == []


def test_a_loop_is_one_window_with_its_waste_and_its_fix(world, model):
    session = world.session()
    for lines in range(4):
        session.failed(f"pytest | head -{lines}0", "pytest: command not found" + " ." * 200)
    (loop,) = windows_of(session.ran("uv run pytest"))
    assert (loop.kind, loop.repeats, loop.worked) == ("loop", 4, "uv run pytest")
    assert loop.wasted_tokens == 4 * ((17 + 437) // 4)
    model.will(answer(lesson("Run tests with `uv run pytest`.", "uv run pytest", confidence=0.7)))
    world.learn(session)
    (card,) = world.cards("candidate")  # a fix is never something that the person stated
    assert (card["kind"], card["evidence_count"], card["tokens_saved"]) == (
        "fix",
        1,
        loop.wasted_tokens,
    )


def test_reading_the_same_thing_three_times_is_a_loop_unless_it_changed(world):
    same, changed = world.session(), world.session()
    for _ in range(3):
        same.ran("cat big.log", "x" * 4000)
        changed.ran("cat big.log", "x" * 4000).edited()
    assert [(w.kind, w.wasted_tokens) for w in windows_of(same)] == [("loop", 2004)]
    assert windows_of(changed) == []
