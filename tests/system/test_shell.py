import pytest

from culi_learn.system.shell import commands, first_word, written_steps


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("cd app && make test; ls", [["cd", "app"], ["make", "test"], ["ls"]]),
        ("git commit -m 'a && b; c'", [["git", "commit", "-m", "'a && b; c'"]]),
        ('grep --include="*.py" x | wc', [["grep", '--include="*.py"', "x", "|", "wc"]]),
        ("(cd app && make)", [["cd", "app"], ["make"]]),
        ("echo $(pwd)", [["echo", "$(pwd)"]]),
        ("FLAG=1 /usr/bin/make", [["FLAG=1", "/usr/bin/make"]]),
        ("echo it's", [["echo", "it", "s"]]),
        (" ; && ", []),
    ],
)
def test_steps_keep_their_words_as_they_were_written(line, steps):
    assert written_steps(line) == steps


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("FLAG=1 /usr/bin/make 'a b' 2>&1", [["make", "a b"]]),
        ("nice -n 5 make", [["nice", "-n", "5", "make"], ["make"]]),
        ("bash -lc 'make'", [["bash", "-lc", "make"], ["make"]]),
        ('echo "at $(pwd)"', [["pwd"], ["echo", "at $()"]]),
        ("cat <<END\nmake `pwd`\nEND\nls", [["cat"], ["pwd"], ["ls"]]),
        ("cat <<'END'\nmake `pwd`\nEND", [["cat"]]),
        ("ls # make", [["ls"]]),
    ],
)
def test_commands_are_what_would_run(line, found):
    assert commands(line) == found


def test_the_first_word_keeps_its_folder():
    assert first_word("'/opt/my tools/run' --fast") == "/opt/my tools/run"
