import pytest

from culi_learn.cards.scopes import NamedScope, UnknownLanguage, UnknownScope, parse, spell

TYPED = {
    " Global ": NamedScope("global"),
    "project:": NamedScope("project"),
    "language: Python": NamedScope("language", "python"),
    "lang:go": NamedScope("language", "go"),
    "branch": NamedScope("branch"),
    "branch:release/*": NamedScope("branch", "release/*"),
    "branch:bump@2": NamedScope("branch", "bump@2"),
}
IN_A_FILE = {
    "global": NamedScope("global"),
    "project": NamedScope("project"),
    "repo:acme/Shop": NamedScope("project", repository="acme/Shop"),
    "lang:rust": NamedScope("language", "rust"),
    "LANG:Py": NamedScope("language", "python"),
    "branch:@release/*": NamedScope("branch", "release/*"),
    "branch:shop@bump@2": NamedScope("branch", "bump@2", "shop"),
}


@pytest.mark.parametrize(("text", "named"), TYPED.items())
def test_a_typed_scope_is_read_and_spelled_back(text, named):
    assert parse(text, in_file=False) == named
    assert parse(spell(named, in_file=False), in_file=False) == named


@pytest.mark.parametrize(("text", "named"), IN_A_FILE.items())
def test_a_scope_in_a_file_is_read_and_spelled_back(text, named):
    assert parse(text, in_file=True) == named
    assert parse(spell(named, in_file=True), in_file=True) == named


@pytest.mark.parametrize("text", ["", "everywhere", "global:x", "project:shop", "repo:shop"])
def test_a_typed_scope_of_no_known_form_is_refused(text):
    with pytest.raises(UnknownScope):
        parse(text, in_file=False)


@pytest.mark.parametrize("text", ["", "lang", "repo:", "branch", "branch:main", "branch:shop@"])
def test_a_scope_in_a_file_must_be_complete(text):
    with pytest.raises(UnknownScope):
        parse(text, in_file=True)


@pytest.mark.parametrize("in_file", [False, True])
def test_an_unknown_language_is_named_as_it_was_written(in_file):
    with pytest.raises(UnknownLanguage) as refusal:
        parse("lang:Klingon", in_file=in_file)
    assert refusal.value.name == "Klingon"
