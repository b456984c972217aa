from tests.support.answers import PNPM, answer, lesson


def states(world):
    return {card["text"]: (card["status"], card["confidence"]) for card in world.cards()}


def test_inferred_cards_fade_at_most_daily_and_stated_ones_do_not(world, travel):
    world.add("Inferred.", stated=False, confidence=0.8)
    world.add("Stated.", confidence=0.8)
    travel(days=40)
    world.learn(backend="offline")
    faded = states(world)
    assert 0.6 < faded["Inferred."][1] < 0.8
    travel(minutes=600)
    world.learn(backend="offline")
    assert states(world) == faded
    travel(days=100)
    assert world.learn(backend="offline").retired == 1
    assert states(world)["Inferred."][0] == "retired"
    assert states(world)["Stated."] == (
        "active",
        0.8,
    )


def test_candidates_expire_and_old_words_are_purged_but_never_count_twice(world, model, travel):
    model.will(answer(lesson(explicit=False), style=[{"text": "Terse", "quote": "we use"}]))
    session = world.session().corrected().agent("Switching to kumquat.")
    world.learn(session)
    travel(days=29)
    world.learn()
    assert states(world)[PNPM][0] == "candidate"
    travel(days=2)
    world.learn()
    assert states(world)[PNPM][0] == "retired"
    assert b"date picker" not in world.stored_bytes()
    assert b"kumquat" not in world.stored_bytes()
    assert world.learn(world.session().raw(session.path.read_bytes())).usage.calls == 0
    travel(days=60)
    world.learn()
    assert world.rows("SELECT * FROM observations") == []


def teach(world, model, project, **fields):
    model.will(answer(lesson(**fields)))
    return world.learn(world.session(cwd=world.repo(project)).corrected())


def test_a_rule_of_two_projects_is_proposed_once_as_global(world, model):
    teach(world, model, "one")
    assert teach(world, model, "two").promoted == 1
    (proposal,) = world.cards("candidate")
    assert (proposal["text"], proposal["scope"]) == ("Use pnpm, not npm.", "global")
    assert not world.start(cwd=world.project).context
    assert teach(world, model, "three").promoted == 0
    world.culi("approve", proposal["id"])
    for project in ("shop", "one"):
        assert world.start(cwd=world.root / project).context.count("pnpm") == 1


def test_a_rejected_proposal_stays_away_and_leaves_the_projects_cards(world, model):
    teach(world, model, "one")
    teach(world, model, "two")
    world.culi("reject", world.cards("candidate")[0]["id"])
    assert teach(world, model, "three").promoted == 0
    assert len(world.cards("active")) == 3


def test_low_confidence_or_other_peoples_words_are_not_promoted(world, model):
    teach(world, model, "one", confidence=0.7)
    assert teach(world, model, "two", confidence=0.8).promoted == 0
    for project in ("one", "two"):
        world.add("Use tabs.", cwd=world.root / project, origin="import")
    assert world.learn().promoted == 0


def test_forgetting_a_card_erases_the_proposal_made_from_it(world, model):
    teach(world, model, "one")
    teach(world, model, "two")
    world.culi("forget", *(card["id"] for card in world.cards("active")))
    assert b"pnpm" not in world.stored_bytes()
