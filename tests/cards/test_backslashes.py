"""A rule may write its paths as Windows does."""

import pytest

from culi_learn.cards.checks.drafts import from_text
from culi_learn.store.card import Card


@pytest.mark.parametrize(
    "rule",
    [
        "Never edit `src\\generated`.",
        "Never edit files in `.\\src\\generated\\`.",
        "Don't edit anything under src\\generated\\.",
        "Do not modify `api\\schema.json` by hand.",
        "Never edit `src\\gen\\*.ts`.",
        "Run `scripts\\check.sh` before committing.",
    ],
)
def test_the_check_is_that_of_the_rule_with_forward_slashes(rule):
    expected = from_text(Card(rule.replace("\\", "/")))
    assert expected
    assert from_text(Card(rule)) == expected


def test_a_backslash_shows_a_path_without_a_code_span():
    assert list(from_text(Card("Never edit src\\generated.")).path) == ["src/generated"]


@pytest.mark.parametrize("name", ["C:\\Windows\\win.ini", "\\\\files\\team", "..\\other", "\\d+"])
def test_what_is_no_path_in_the_project_gives_no_check(name):
    assert not from_text(Card(f"Never edit `{name}`."))
