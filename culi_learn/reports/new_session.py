"""What a new session would get at its start, at a prompt and at a tool call. Nothing is changed."""

from typing import TypedDict

from culi_learn.cards.checks.action import Action
from culi_learn.cards.checks.firing import Deeds
from culi_learn.cards.delivery import picks
from culi_learn.cards.delivery.breaches import breaches, checks_with_excuses
from culi_learn.cards.delivery.matching import for_action, for_prompt, site_of
from culi_learn.cards.delivery.picks import BYTES_IN_A_TOKEN, HEADING, SHORT_HEADING, Pick
from culi_learn.cards.delivery.selection import Selection
from culi_learn.cards.delivery.start import at_start
from culi_learn.store.database import Database
from culi_learn.system.edit import Edit
from culi_learn.system.shell import grammar_at


class Given(TypedDict):
    id: str
    text: str
    moment: str  # start, prompt, command or path
    why: str


class Fired(TypedDict):
    id: str
    text: str
    strength: str
    why: str


class NewSession(TypedDict):
    """The JSON of `culi preview`."""

    cards: list[Given]
    checks: list[Fired]
    in_files: int  # cards that the host reads from its instruction files
    waiting: int  # cards that hold here, and that these moments do not bring
    tokens: int
    budget_tokens: int


def new_session(
    db: Database,
    folder: str,
    host: str,
    budget_tokens: int,
    *,
    prompt: str,
    commands: list[str],
    paths: list[str],
) -> NewSession:
    """A path is taken to be edited."""
    selection = Selection(db.index(), folder, host)
    session = _Session(selection)
    room = picks.room_beside([], budget_tokens * BYTES_IN_A_TOKEN)
    session.give("start", HEADING, at_start(selection, room))
    session.early = set(session.had)
    session.give("prompt", HEADING, for_prompt(selection, prompt).best(session.had))
    site = site_of(selection, folder)
    for path in paths:
        session.act("path", Action(site, edits=[Edit(path)]))
    for command in commands:
        session.act("command", Action(site, line=command, grammar=grammar_at(folder)))

    holding = selection.holding()
    return NewSession(
        cards=session.given,
        checks=session.fired,
        in_files=sum(map(selection.is_in_files, holding)),
        waiting=sum(card.id not in session.had for card in holding),
        tokens=session.size_bytes // BYTES_IN_A_TOKEN,
        budget_tokens=budget_tokens,
    )


class _Session:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._deeds = Deeds()
        self.had = set(selection.in_files())
        self.early: set[str] = set()
        self.given: list[Given] = []
        self.fired: list[Fired] = []
        self.size_bytes = 0

    def give(self, moment: str, heading: str, chosen: list[Pick]) -> None:
        self.size_bytes += len(picks.block(picks.section(heading, chosen)).encode())
        for pick in chosen:
            self.had.add(pick.card)
            self.early.discard(pick.card)
            self.given.append(Given(id=pick.card, text=pick.text, moment=moment, why=pick.why))

    def act(self, moment: str, action: Action) -> None:
        for found in breaches(self._selection, action, self._deeds):
            card = found.card
            self.fired.append(
                Fired(id=card.id, text=card.text, strength=found.strength, why=found.in_words)
            )
        self._deeds.note(action, checks_with_excuses(self._selection))
        matches = for_action(self._selection, action)
        self.give(moment, SHORT_HEADING, matches.best(self.had, self.early))
