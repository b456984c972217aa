"""What the ledger books when counts are missing, or a request is taken back."""

import json

import pytest

from culi_learn.llm import ledger
from culi_learn.llm.backend import Request
from culi_learn.llm.choose import choose
from culi_learn.llm.metered import MeteredModel, Question, Withdrawn
from culi_learn.llm.verdict import Verdict, schema_of
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from tests.llm.backends.conftest import CLIENTS, receipts
from tests.support.answers import answer, lesson

REQUEST = Request("Be brief.", schema_of(Verdict), {})
every_api = pytest.mark.parametrize("name", ["anthropic", "openai", "ollama"])


@every_api
@pytest.mark.parametrize(
    ("sent", "written"), [(None, None), (900, None), (None, 90), (-9000, 90), (900, -9000), (0, 0)]
)
def test_unusable_counts_keep_the_answer_and_the_reservation(world, use, name, sent, written):
    use(name).will(answer(lesson(), usage={"input_tokens": sent, "output_tokens": written}))
    assert world.learn(world.session().corrected()).created == 1
    (call,) = receipts(world)
    assert call["cost_usd"] is None
    assert call["charged_usd"] > 0.002


def test_a_stream_with_no_usage_keeps_the_answer(world, model):
    model.will(answer(lesson(), usage=None))
    assert world.learn(world.session().corrected()).created == 1


def test_a_prompt_written_whole_to_a_cache_fits_its_reservation(world, model):
    most = REQUEST.most_usage
    usage = {"input_tokens": 0, "output_tokens": most.output_tokens}
    model.will({"usage": usage | {"cache_creation_input_tokens": most.input_tokens}})
    settings = config.load(Home())
    with open_database(Home()) as db:
        metered = MeteredModel(choose(settings, automatic=False), db, settings)
        metered.ask(Question("mine", REQUEST, json.loads))
        reserved = metered.worst_case_usd(REQUEST, "claude-haiku-5-5")
    assert metered.totals.cost_usd == pytest.approx((most.input_tokens * 0.125 + 2000) / 1e6)
    assert metered.totals.cost_usd <= reserved


@pytest.mark.parametrize("name", ["anthropic", "openai", "ollama", *CLIENTS])
def test_a_request_withdrawn_at_the_last_moment_is_neither_sent_nor_booked(world, use, name):
    wire = use(name)
    answers = iter([True, False, True, True])
    question = Question("mine", REQUEST, json.loads, may_send=lambda: next(answers))
    settings = config.load(Home())
    with open_database(Home()) as db:
        metered = MeteredModel(choose(settings, automatic=False), db, settings)
        with pytest.raises(Withdrawn):
            metered.ask(question)
        assert not wire.requests
        assert metered.totals.calls == 0
        assert db.calls.spent(ledger.today()) == ledger.Spend(0, 0)
        metered.ask(question)
        assert db.calls.spent(ledger.today()).calls == 1  # the mirror restored nothing
