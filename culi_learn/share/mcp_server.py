"""The MCP server: an agent searches its project's cards, and proposes new ones."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from culi_learn.cards.admission import Intake
from culi_learn.cards.delivery.selection import Selection
from culi_learn.cards.dictation import card_text
from culi_learn.cards.holds import Hold
from culi_learn.cards.search import search
from culi_learn.privacy.checkout import checkout_at
from culi_learn.privacy.consent import is_ignored
from culi_learn.queue import spool
from culi_learn.share.team import joined
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import open_database, scratch_copy
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, is_disabled

_MAX_RESULTS = 20
_MAX_WAITING = 50
_MAX_QUERY_CHARS = 4000
_CONFIDENCE = 0.6


def build(home: Home, folder: str, version: str) -> MCPServer:
    server = MCPServer("culi", version=version, log_level="WARNING")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def search_cards(query: str, limit: int = 5) -> list[dict[str, str]]:
        """Search the rules and lessons that the user has taught for this project, by keywords."""
        with _explained(), scratch_copy(home) as db:
            spool.apply(home, db)
            if is_disabled() or is_ignored(home, db, folder):
                return []
            joined.lay_all_over(home, db, folder)
            here = Selection(db.index(), folder)
            applying = {card.id for card in here.holding() if here.is_near(card)}
            found = [card for card in search(db, query[:_MAX_QUERY_CHARS]) if card.id in applying]
        most = max(1, min(limit, _MAX_RESULTS))
        return [
            {"id": card.id, "kind": card.kind, "scope": card.scope, "text": card.text}
            for card in found[:most]
        ]

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True))
    def propose_card(text: str) -> str:
        """Propose a lasting rule or lesson for this project, in a sentence or two (at most 400
        characters). It has no effect until the user approves it."""
        with _explained():
            return _propose(home, folder, card_text(text))

    return server


def _propose(home: Home, folder: str, text: str) -> str:
    if os.path.exists(home.paused) or is_disabled():
        raise CuliError("The user has turned learning off, so nothing was stored.")
    with open_database(home) as db, db.transaction():
        spool.apply(home, db)
        project = checkout_at(home, db, folder).project
        team = joined.roster_of(home, db, project, folder)
        if team and (twins := team.saying(text)):
            return _known_already(twins[0])
        waiting = db.cards.find(project=project, status="candidate", origin=Origin.MCP)
        if len(waiting) >= _MAX_WAITING:
            raise CuliError(f"{_MAX_WAITING} proposals are waiting for `culi review` already.")
        draft = Card(
            text,
            kind="lesson",
            project=project,
            confidence=_CONFIDENCE,
            origin=Origin.MCP,
            hold=Hold.PROPOSED_BY_AGENT,
        )
        outcome, card = Intake(db).admit(draft)
    if outcome == "added":
        return f"Stored as the candidate {card.id}. The user can approve it with `culi review`."
    return _known_already(card)


def _known_already(card: Card) -> str:
    return f"Nothing was stored: {card.id} says the same, and is {card.status}."


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK shows the agent no other error's message."""
    try:
        yield
    except CuliError as error:
        raise ToolError(str(error)) from None
