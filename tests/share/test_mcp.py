import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from culi_learn.cli.mcp import mcp
from culi_learn.system.errors import CuliError
from tests.support.answers import PNPM, answer, lesson
from tests.support.stocked import sql, stock
from tests.support.world import BIN


def call(*calls):
    """The results of (tool, arguments) pairs, from the real client over stdio."""

    async def session():
        server = StdioServerParameters(command=str(BIN / "culi"), args=["mcp"], env={**os.environ})
        async with Client(server) as client:
            return [await client.call_tool(*one) for one in calls]

    return asyncio.run(session())


def search(query):
    return "search_cards", {"query": query}


def propose(text):
    return "propose_card", {"text": text}


def texts(result):
    return sorted(card["text"] for card in result.structured_content["result"])


def test_search_shows_only_active_cards_in_scope(world):
    world.repo()
    stock(PNPM, "不要编辑生成的文件")
    stock("Global pnpm.", scope="global")
    stock("Main pnpm.", scope="branch", qualifier="ma*")
    stock("Other branch pnpm.", scope="branch", qualifier="feat/*")
    stock("Rust pnpm.", scope="language", qualifier="rust")
    stock("Waiting pnpm.", status="candidate")
    stock("Other project pnpm.", folder=world.repo("api"))
    plain, hostile, chinese = call(search("pnpm"), search('pnpm" NEAR(*'), search("编辑"))
    assert texts(plain) == texts(hostile) == ["Global pnpm.", "Main pnpm.", PNPM]
    assert texts(chinese) == ["不要编辑生成的文件"]
    assert "private" not in str(plain)


def test_a_proposal_is_a_candidate_and_no_support(world, model):
    stock("Indent with tabs.", status="rejected")
    stock("Use npm, not pnpm.", folder=world.repo("api"))
    secret = "Set DB_PASSWORD=plum-otter-42\nfirst"
    proposals = [PNPM, PNPM, "Indent with tabs", "long " * 81, secret]
    *results, found = call(*map(propose, proposals), search("pnpm"))
    assert [result.is_error for result in results] == [False, False, False, True, False]
    assert "rejected" in results[2].content[0].text
    assert "400" in results[3].content[0].text
    assert texts(found) == []
    assert b"plum-otter" not in world.stored_bytes()
    model.will(answer(lesson(explicit=False)))
    world.learn(world.session().corrected())
    waiting = [(card["origin"], card["evidence_count"]) for card in world.cards("candidate")]
    assert waiting == [("mcp", 1), ("mcp", 0)]


def test_an_ignored_project_gives_and_takes_nothing(world):
    stock(PNPM, scope="global")
    sql("INSERT INTO exclusions VALUES ('folder', ?)", str(world.project))
    found, proposed = call(search("pnpm"), propose("Indent with tabs."))
    assert texts(found) == []
    assert proposed.is_error
    assert len(world.cards()) == 1


@pytest.mark.parametrize(("value", "is_off"), [("1", True), ("0", False)])
def test_disabling_means_what_it_means_to_the_hook(world, monkeypatch, value, is_off):
    stock(PNPM)
    monkeypatch.setenv("CULI_DISABLE", value)
    found, proposed = call(search("pnpm"), propose("Indent with tabs."))
    assert (texts(found) == []) == is_off
    assert proposed.is_error == is_off


def test_without_the_sdk_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(CuliError, match=r"pip install '\.\[mcp\]'"):
        mcp()
