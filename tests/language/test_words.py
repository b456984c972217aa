import pytest

from culi_learn.language import stop_words
from culi_learn.language.stems import stem
from culi_learn.language.words import terms, words


def test_an_unspaced_run_gives_its_character_pairs():
    assert words("Use 数据库, 不 pnpm") == ["use", "数据", "据库", "不", "pnpm"]


@pytest.mark.parametrize("text", ["हमेशा हिन्दी में लिखें", "தமிழில் எழுது", "বাংলায় লিখুন"])
def test_a_vowel_sign_stays_in_its_word(text):
    assert words(text) == text.split()


def test_terms_drop_filler_and_fold_plurals():
    assert terms("Always use the class names, as is") == ["class", "name"]


@pytest.mark.parametrize("name", ["IN_ANY_REQUEST", "IN_ANY_RULE", "NO_PROGRAM"])
def test_stop_words_are_spelled_as_the_terms_that_they_must_match(name):
    listed = sorted(getattr(stop_words, name))
    assert terms(" ".join(listed)) == listed


@pytest.mark.parametrize(
    "family",
    [
        "migrate migrating migration migrated",
        "deploy deployed deploying deployment",
        "commit committed committing",
    ],
)
def test_forms_of_one_word_share_a_stem(family):
    assert len(set(map(stem, family.split()))) == 1


def test_different_words_keep_different_stems():
    assert stem("comment") != stem("commit")


def test_a_word_in_another_script_is_its_own_stem():
    assert stem("数据") == "数据"
