import random
import subprocess
import sys
import time

import pytest

from culi_learn.cards.checks.action import Action, Site
from culi_learn.cards.checks.firing import Bounds, Deeds, breach, comes_up
from culi_learn.cards.checks.wording import in_words
from culi_learn.store.check import Check
from culi_learn.system.edit import Edit

ON_MAIN = Check(pattern=["git commit"], on_branch=["main"])
LINT_FIRST = Check(pattern=["gh pr create"], unless_ran=["make lint"])
NO_LOGGING = Check(path=["*.ts"], contains=["console.log"])


@pytest.fixture
def act(world):
    (world.project / "web").mkdir()
    (world.project / "README.md").write_text("Shop\n")

    def action(line="", branch="main", folder="", **fields):
        site = Site(str(world.project / folder), [str(world.project)], branch)
        return Action(site, line=line, **fields)

    return action


def fires(check, action):
    return bool(breach(check, action, Deeds()))


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("echo a > x; echo b >> y; ls &> z; ls >| w", "x y z w"),
        ("> x", "x"),
        ("{ ls; pwd; } > x", "x"),
        ("cat <<EOF > x\n> y\nEOF", "x"),
        ("ls | sudo tee -a x y", "x y"),
        ("sed -i 's/a/b/' x y", "x y"),
        ("sed -i '' -e 's/a/b/' -e 1d x", "x"),
        ("perl -0pi -e 's/a/b/' x", "x"),
        ("rm -rf x -- -y", "x -y"),
        ("touch -d yesterday x", "x"),
        ("mv x y", "y x"),
        ("git mv x web", "web/x x"),
        ("cp /etc/hosts x", "x"),
        ("cp -t web x y", "web/x web/y"),
        ("curl -o x https://example.com", "x"),
        ("find web -name '*.ts' -exec sed -i 1d {} +", "web/*.ts"),
        ("echo x y | xargs rm", "x y"),
        ("cd web && touch x ../y", "web/x y"),
        ("(cd web; touch x); touch y", "web/x y"),
        ("bash -c 'cd web; touch x'; touch y", "web/x y"),
        ("cd web; cd -; touch x", "x"),
        ("pushd web; touch x; popd; touch y", "web/x y"),
        ('cd web; cd "$(git rev-parse --show-toplevel)"; touch x', "x"),
        ('OUT=web; echo a > "$OUT/x"', "web/x"),
        ("cat x; sed -n 1p x; grep a < x; cp x /tmp/copy; git rm --cached x", ""),
        ("ls > /dev/null 2>&1; ls >&2; ls > /tmp/x; ls > ~/x", ""),
        ("echo '>' x \"> y\"; [[ a > b ]]; (( n > 1 )); echo $((n > 1))", ""),
        ("diff <(ls) x", ""),
        ('cd "$ELSEWHERE" && touch x', ""),
        ('D=$(mktemp -d); touch "$D/x"', ""),
        ("cd /tmp && touch x", ""),
    ],
)
def test_the_files_that_a_line_writes(act, line, written):
    assert [write.path for write in act(line).writes] == written.split()


def test_a_line_that_has_run_may_have_left_the_site_in_its_folder(act):
    action = act("cd web && touch x", folder="web", has_run=True)
    assert action.paths == ["web/x"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat > a.ts <<'EOF'\nconsole.log(1)\nEOF", True),
        ("cat <<EOF | tee a.ts\nconsole.log(1)\nEOF", True),
        ("echo 'console.log(1)' >> a.ts", True),
        ("sed -i 's/debug(/console.log(/' a.ts", True),
        ("sed -i '3i console.log(1)' a.ts", True),
        ("sed -i '/console.log/d' a.ts", False),
        ("sed -i 's/console\\.log(a)/console.log(b)/' a.ts", False),
        ("grep -v console.log b.ts > a.ts", False),
        ("echo 'console.log(1)' > a.js; touch a.ts", False),
    ],
)
def test_text_written_through_the_shell_is_looked_at(act, line, expected):
    assert fires(NO_LOGGING, act(line)) == expected


def test_text_that_was_there_before_is_no_breach(act, world):
    (world.project / "a.ts").write_text("console.log(1)\n")
    assert not fires(NO_LOGGING, act("echo 'console.log(2)' > a.ts"))
    assert not fires(NO_LOGGING, act(edits=[Edit("a.ts", "console.log(2)", "console.log(1)")]))
    assert fires(NO_LOGGING, act("echo 'console.log(2)' >> a.ts"))


def test_only_a_new_file_can_lack_something(act):
    check = Check(path=["*.md"], lacks=["Licence"])
    assert fires(check, act("echo Hello > new.md"))
    assert not fires(check, act("echo Licence > new.md"))
    assert not fires(check, act("echo Hello >> README.md"))
    assert not fires(check, act("rm new.md"))


@pytest.mark.parametrize(
    ("branch", "line", "expected"),
    [
        ("main", "git commit", True),
        ("main", "cd web && rtk git commit", True),
        ("main", "git checkout README.md && git commit", True),
        ("main", "git checkout gone.py && git commit", True),
        ("main", "git checkout topic -- web && git commit", True),
        ("main", "git branch topic && git commit", True),
        ("main", "(cd /tmp && git switch topic); git commit", True),
        ("main", "git switch topic && git switch - && git commit", True),
        ("main", "git commit && git checkout -b topic", True),
        ("main", "echo git checkout topic; git commit", True),
        ("topic", "git checkout -q main && git commit", True),
        ("topic", "(git switch main); git commit", True),
        ("main", "git checkout -b topic main && git commit", False),
        ("main", "rtk git switch -c topic && git commit", False),
        ("main", "git checkout -b topic || git checkout topic; git commit", False),
        ("main", "git switch - && git commit", False),
        ("main", 'git checkout "$NAME" && git commit', False),
        ("main", "git checkout --detach && git commit", False),
        ("main", "gh pr checkout 3 && git commit", False),
        ("main", "git -C ../other commit", False),
        ("main", "cd /tmp && git commit", False),
        ("main", "git worktree add trees/a -b a && cd trees/a && git commit", False),
        ("topic", "git switch a || git switch main; git commit", False),
        ("", "git commit", False),
    ],
)
def test_the_branch_is_followed_through_a_line(act, branch, line, expected):
    assert fires(ON_MAIN, act(line, branch)) == expected


def test_a_repository_inside_the_project_has_a_branch_of_its_own(act, world):
    world.repo("shop/vendor/lib")
    assert not fires(ON_MAIN, act("cd vendor/lib && git commit"))


def test_after_a_switch_has_run_the_first_branch_is_unknown(act):
    assert not fires(ON_MAIN, act("git commit && git switch main", has_run=True))
    assert fires(ON_MAIN, act("git switch main && git commit", has_run=True))


@pytest.mark.parametrize(
    ("branch", "line", "expected"),
    [
        ("main", "git push", True),
        ("main", "git push -u origin HEAD", True),
        ("topic", "git push origin HEAD:main", True),
        ("topic", "git push origin topic main", True),
        ("main", "git push origin topic", False),
        ("main", "git push --tags", False),
        ("topic", "git push", False),
    ],
)
def test_a_push_acts_on_the_branch_that_it_names(act, branch, line, expected):
    check = Check(pattern=["git push"], on_branch=["main"])
    assert fires(check, act(line, branch)) == expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ([], True),
        (["make lint"], False),
        (["touch a.py", "make lint"], False),
        (["make lint", "touch a.py"], True),
        (["make lint > report.txt"], False),
        (["make lint 2>&1 | tee report.txt"], False),
        (["make lint", "make test > test.log", "rm test.log"], False),
        (["make lint", "ls > /dev/null", "echo a > /tmp/body.md"], False),
        (["echo make lint"], True),
    ],
)
def test_a_run_excuses_until_the_next_edit_in_one_line_or_in_several(act, before, expected):
    deeds = Deeds()
    for line in before:
        deeds.note(act(line), [LINT_FIRST])
    assert bool(breach(LINT_FIRST, act("gh pr create"), deeds)) == expected
    assert fires(LINT_FIRST, act(" && ".join([*before, "gh pr create"]))) == expected


def test_an_edit_in_the_line_voids_a_run_before_the_line(act):
    deeds = Deeds(ran=["make lint"])
    assert breach(LINT_FIRST, act("sed -i 1d a.py && gh pr create"), deeds)
    assert not breach(LINT_FIRST, act("gh pr create > address.txt"), deeds)
    assert deeds.ran == {"make lint"}


def test_a_run_later_in_the_line_is_no_excuse(act):
    assert fires(LINT_FIRST, act("gh pr create && make lint"))


def test_a_changed_file_excuses_for_the_session(act):
    check = Check(pattern=["git commit"], unless_changed=["CHANGELOG.md"])
    deeds = Deeds()
    assert fires(check, act("git commit"))
    assert not fires(check, act("echo Fixed >> CHANGELOG.md && git commit"))
    deeds.note(act(edits=[Edit("CHANGELOG.md")]), [check])
    deeds.note(act(edits=[Edit("a.py")]), [check])
    assert not breach(check, act("git commit"), deeds)


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("git commit -m 'WIP: pay'", True),
        ("git commit -m \"$(cat <<'EOF'\nPay\n\nWIP\nEOF\n)\"", True),
        ("git commit -F - <<EOF\nWIP\nEOF", True),
        ("echo WIP | git commit -F -", True),
        ('TEXT="WIP: pay"; git commit -m "$TEXT"', True),
        ("grep WIP notes; git commit -m Pay && echo WIP", False),
        ("cat > notes <<EOF\nWIP\nEOF\ngit commit -m Pay # WIP", False),
    ],
)
def test_a_literal_is_sought_in_the_command_and_not_in_its_neighbours(act, line, holds):
    assert fires(Check(pattern=["git commit"], contains=["WIP"]), act(line)) == holds
    assert fires(Check(pattern=["git commit"], lacks=["WIP"]), act(line)) != holds


def test_a_check_holds_only_within_its_bounds(act):
    check = Check(pattern=["npm"], path=["*.js"])
    bounds = Bounds("web", but_not=["web/old"])
    assert breach(check, act("cd web && npm ci"), Deeds(), bounds) == "npm"
    assert breach(check, act("touch web/a.js"), Deeds(), bounds) == "*.js"
    assert not comes_up(check, act("npm ci; touch website/a.js web/old/a.js"), bounds)


def test_a_check_in_words():
    assert in_words(ON_MAIN) == "`git commit` on the branch `main`"
    assert in_words(NO_LOGGING) == "writing `*.ts` with `console.log`"


def test_no_line_breaks_a_check(act):
    pieces = [*"'\"`\\()<>&|;#\n\0 $-~/", "$(", "<<E", "E", "a=", "$a", "${", "((", "))", "$'"]
    words = "git checkout push -b cd popd sh -c sed -i s/ mv -t find -exec tee rtk uv run xargs"
    pieces += [f" {word} " for word in words.split()]
    check = Check(pattern=["git push -f", "sh"], path=["*"], unless_ran=["sed"], lacks=["a"])
    chance = random.Random(7)
    for _ in range(5000):
        breach(check, act("".join(chance.choices(pieces, k=chance.randrange(25)))), Deeds())


@pytest.mark.parametrize(
    "piece",
    ["git commit;", "cd a;", "touch a;", "a=$a$a;", "rtk git ", "sh <<E\n", "echo a|", "((", "$("],
)
def test_a_long_line_takes_time_in_proportion(act, piece):
    def seconds(chars):
        started = time.process_time()
        action = act(piece * (chars // len(piece)))
        breach(Check(pattern=["git commit"], unless_ran=["make"], contains=["x"]), action, Deeds())
        return time.process_time() - started

    assert seconds(200_000) < 30 * seconds(20_000) + 0.5


def test_an_ordinary_line_imports_its_own_parser_and_nothing_more(world):
    program = """
import sys
sys.path.insert(0, sys.argv[1])
from culi_learn.cards.checks import action, firing, wording
from culi_learn.store.check import Check
before = set(sys.modules)
line = "cd web && git status 2>/dev/null | head; sed -n 1,9p a.py"
done = action.Action(action.Site("/shop", ["/shop"], "main"), line=line)
firing.breach(Check(pattern=["git push", "npm"], path=["dist/"]), done, firing.Deeds())
print(*set(sys.modules) - before, *{"re", "typing", "enum", "collections"} & before)
"""
    source = sys.modules["culi_learn"].__path__[0] + "/.."
    done = subprocess.run([sys.executable, "-IS", "-c", program, source], capture_output=True)
    assert done.stderr == b""
    assert set(done.stdout.split()) - {b"culi_learn.system.windows_paths"} == {
        b"culi_learn.system.posix_shell"
    }
