"""What one agent of a running session has been given, since its context began."""

import time

from culi_learn.cards.delivery.matching import Matches
from culi_learn.cards.delivery.picks import MOST_CARDS, MOST_REPLY_BYTES, Pick, fitting
from culi_learn.hook.card_view import CardView
from culi_learn.hook.memory import STANDING_CARDS_OWED, Memory, checksum
from culi_learn.hosts.moment import Moment
from culi_learn.queue.publish import publish_note
from culi_learn.system.home import Home


class Session:
    def __init__(self, home: Home, moment: Moment, view: CardView) -> None:
        self._memory = Memory(home, moment, moment.subagent)
        stored = self._memory.stored
        # Each card in its context, with the checksum of the wording that it got.
        self.had: dict[str, int] = dict(stored.get("had", {}))
        # Those that came at the start, and come once more at their command or path.
        self.early: set[str] = set(stored.get("early", ()))
        self.told: set[str] = set(stored.get("told", ()))  # that it may have broken them
        # The calls that a guard has denied once, and whether each has since been let through.
        self.denied: dict[str, bool] = dict(stored.get("denied", {}))
        self.answered_call: int = stored.get("answered_call", 0)  # the last one, before it ran
        self.seen_change: int = stored.get("seen_change", view.latest_change)
        self.seen_team: str = stored.get("seen_team", view.index.team_version())
        self._prompts = self._memory.prompts
        if moment.has_lost_context:
            self._prompts = STANDING_CARDS_OWED
        self._prompts_between_deliveries = moment.prompts_between_deliveries

    @property
    def needs_standing_cards(self) -> bool:
        if self._prompts == STANDING_CARDS_OWED:
            return True
        if not self._prompts_between_deliveries:
            return False
        return self._prompts >= self._prompts_between_deliveries

    def start_afresh(self, texts: dict[str, str], *, is_owed_standing_cards: bool) -> None:
        """`texts` are the cards with which the context begins."""
        self.had = {}
        self.told = set()
        self.add(texts)
        self.early = set(texts)
        self._prompts = 0
        if is_owed_standing_cards:
            self._prompts = STANDING_CARDS_OWED

    def note_prompt(self) -> None:
        """A retry that has passed does not cover the next request's work."""
        self.denied = {call: False for call, has_passed in self.denied.items() if not has_passed}
        if self._prompts_between_deliveries:  # only where needed, since a change costs a write
            self._prompts += 1

    def lacks(self, pick: Pick) -> bool:
        """Whether it has not had the card in these words."""
        return self.had.get(pick.card) != checksum(pick.text)

    def add(self, texts: dict[str, str]) -> None:
        for card, text in texts.items():
            self.had[card] = checksum(text)
            self.early.discard(card)

    def take(
        self, matches: Matches, most: int = MOST_CARDS, room_bytes: int = MOST_REPLY_BYTES
    ) -> list[Pick]:
        picks = matches.best(self.had, self.early)[:most]
        picks = fitting(picks, room_bytes)
        self.add(texts_of(picks))
        return picks

    def save(self) -> bool:
        """Returns whether it will be remembered."""
        return self._memory.save(
            {
                "had": self.had,
                "early": sorted(self.early),
                "told": sorted(self.told),
                "denied": self.denied,
                "answered_call": self.answered_call,
                "seen_change": self.seen_change,
                "seen_team": self.seen_team,
                "prompts": self._prompts,
            }
        )


def texts_of(picks: list[Pick]) -> dict[str, str]:
    return {pick.card: pick.text for pick in picks}


def record_delivery(
    home: Home, moment: Moment, view: CardView, picks: list[Pick], text: str
) -> None:
    """The note also names the place, since a worktree may be gone when its session is read."""
    note = {
        "root": view.place.root,
        "aliases": view.place.aliases,
        "session_id": moment.session_id,
        "at": time.time(),
        "cards": [pick.card for pick in picks],
        "moment": moment.kind,
        "reasons": [pick.why for pick in picks],
        "size_bytes": len(text.encode()),
    }
    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        publish_note(home, "delivered", note)
    except OSError:
        pass  # on a full disk the agent should still get its cards
