"""Mining beside a team's cards."""

import pytest

from tests.support.answers import PNPM, answer, lesson

SHORT = "Keep files under 400 lines."
LONG = "Keep files under 800 lines."


@pytest.fixture
def joined(as_mate):
    as_mate.write("pnpm.md", PNPM)
    as_mate.write("size.md", SHORT)
    as_mate.run("sync", "--yes")
    as_mate.new_session()
    return as_mate


def correction(person, words):
    return person.session().user("add the page").agent("Done.").user(words)


def test_a_rule_that_the_team_has_is_not_learned_twice(joined, model):
    card = joined.id_of(PNPM)
    model.will(answer(lesson("Install packages with pnpm.", same_as=card)))
    joined.learn(correction(joined, "no, we use pnpm here"))
    assert {"id": card, "text": PNPM} in model.data()["cards"]
    assert joined.cards() == []


def test_offline_rules_make_no_copy_either(joined):
    joined.learn(correction(joined, "Always keep files under 400 lines."), backend="offline")
    assert joined.cards() == []


def test_a_correction_that_contradicts_the_team_wins_and_says_so(joined, model):
    card = joined.id_of(SHORT)
    model.will(answer(lesson(LONG, "keep files under 800 lines", replaces=card)))
    summary = joined.learn(correction(joined, "no, always keep files under 800 lines"))
    assert any(f"contradicts the team's {card}" in note for note in summary.notes)
    assert f"contradicts the team's {card}" in joined.new_session().notice
    assert joined.gets() == [LONG, PNPM]
    assert SHORT in (joined.project / ".culi" / "size.md").read_text()

    joined.run("reject", joined.id_of(LONG))
    assert joined.gets() == [SHORT, PNPM]


def test_a_dictated_contradiction_wins_before_and_after_it_is_stored(joined):
    contrary = "Use npm, not pnpm, in this repository."
    assert "in place of" in joined.prompt(f"remember: {contrary}").notice
    assert joined.gets() == [SHORT, contrary]
    joined.run("sync")
    assert joined.gets() == [SHORT, contrary]


def test_mining_again_does_not_bring_back_a_wording_that_the_team_changed(as_mate, model):
    session = correction(as_mate, "no, always keep files under 400 lines")
    model.will(*[answer(lesson(SHORT, "keep files under 400 lines"))] * 2)
    as_mate.learn(session)
    card = as_mate.id_of(SHORT)
    as_mate.run("share", card)
    file = as_mate.file_of(card)
    file.write_text(file.read_text().replace("400 lines", "800 lines"))
    as_mate.learn(session, from_start=True)
    assert model.data()["cards"] == [{"id": card, "text": LONG}]
    assert as_mate.gets() == [LONG]
    assert as_mate.json("why", card)["evidence_count"] == 1


def test_a_team_is_joined_and_steered_from_the_prompt(mate):
    mate.write("size.md", SHORT)
    person = {"env": {"CLAUDE_CODE_ENTRYPOINT": "cli"}}
    assert SHORT in str(mate.prompt("culi: sync", **person))
    assert mate.gets() == []
    mate.prompt("culi: sync --yes", **person)
    assert mate.gets() == [SHORT]
    mate.prompt(f"culi: reject {mate.id_of(SHORT)}", **person)
    assert mate.gets() == []
