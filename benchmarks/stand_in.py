"""A mock API that answers placing requests as a stand-in model has. Mining finds nothing.

A request that it has no answer for is written to the folder as `request-N.json`. Give that file and
nothing else to a model, and save its answer beside it as `answer-N.json`. Neither is kept in the
repository, since both hold text from the corpus.
"""

import json
from pathlib import Path
from typing import Any

from tests.support.mock_anthropic import MockAnthropic


class StandIn(MockAnthropic):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.unanswered = 0
        # By the card's text, since its id differs from run to run.
        self._placements: dict[str, dict[str, Any]] = {}
        folder.mkdir(parents=True, exist_ok=True)
        for answer in folder.glob("answer-*.json"):
            request = answer.with_name(answer.name.replace("answer", "request"))
            sent = _data(json.loads(request.read_text()))["cards"]
            texts = {card["id"]: card["text"] for card in sent}
            for placement in json.loads(answer.read_text())["cards"]:
                self._placements[texts[placement["id"]]] = placement

    def take(self, record: dict[str, Any], raw: str) -> dict[str, Any]:
        super().take(record, raw)
        if "sessions" in _data(record["body"]):
            return {"json": {"lessons": []}}
        cards = _data(record["body"])["cards"]
        known = [card for card in cards if card["text"] in self._placements]
        if not known:
            self.unanswered += 1
            number = len(list(self.folder.glob("answer-*.json"))) + self.unanswered
            (self.folder / f"request-{number}.json").write_text(
                json.dumps(record["body"], indent=1)
            )
        placed = [self._placements[card["text"]] | {"id": card["id"]} for card in known]
        return {"json": {"cards": placed}}


def environment_for(model: MockAnthropic) -> dict[str, str]:
    return {
        "CULI_BACKEND": "anthropic",
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "made-up-key",
    }


def _data(body: dict[str, Any]) -> dict[str, Any]:
    _opener, _, data = body["messages"][0]["content"].partition("\n")
    return json.loads(data)
