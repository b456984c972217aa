"""Put cards in front of the agent: at the start of a context, and on each prompt."""

from culi_learn.cards.selection import HEADING, bullet, fitting
from culi_learn.hook.consent import see_session
from culi_learn.hook.memory import Memory
from culi_learn.hook.payload import Payload
from culi_learn.hook.reply import Reply, reply
from culi_learn.hook.session import Session, record_delivery
from culi_learn.system.home import Home
from culi_learn.system.markers import DICTATION

# Gemini CLI does not say when it has compressed the context, so its cards come again in time.
_GEMINI_PROMPTS_BETWEEN_DELIVERIES = 20
_MOST_WITHDRAWALS_IN_WORDS = 5


def at_start(home: Home, payload: Payload) -> Reply:
    from culi_learn.hook.notice import notice

    _see(home, payload)
    memory = Memory(home, payload)
    session = Session(home, payload, memory)
    withdrawn = _withdraw(memory, session) if payload.text("source") != "startup" else []
    cards = _standing(memory, session, withdrawn)
    line = notice(home, payload, memory) if payload.text("source") != "compact" else ""
    _book(home, payload, memory, session, cards, always=True)
    return reply(payload, _lines(cards, withdrawn), line)


def to_subagent(home: Home, payload: Payload) -> Reply:
    # Claude Code gives these two none of the instruction files.
    memory = Memory(
        home, payload, reads_files=payload.text("agent_type") not in ("Explore", "Plan")
    )
    cards = fitting(memory.remembered | memory.standing())
    return reply(payload, _lines(cards, []))


def on_prompt(home: Home, payload: Payload) -> Reply:
    from culi_learn.cards.matching import matching

    if payload.in_subagent:
        return {}
    _see(home, payload)
    memory = Memory(home, payload)
    session, prompt, line = Session(home, payload, memory), payload.prompt, ""
    if prompt[:9].lower() in DICTATION:
        from culi_learn.hook.remember import remember

        made, line = remember(home, payload, memory, prompt)
        session.has(made)  # the agent is reading these very words
        prompt = ""
    withdrawn = _withdraw(memory, session)
    if not 0 <= session.prompts < _GEMINI_PROMPTS_BETWEEN_DELIVERIES:
        cards = _standing(memory, session, withdrawn)
    else:
        session.prompts += payload.host == "gemini"
        # Exported or not: the host read its files before these changed.
        changed = memory.cards.standing_changed_since(session.seen_change)
        cards = fitting(session.lacks(memory.remembered | changed), withdrawn)
        if reworded := [card for card in cards if card in session.had]:
            withdrawn.append(f"The earlier wording of {', '.join(reworded)} no longer applies.")
    cards |= matching(memory, prompt, session.had | dict.fromkeys(cards, 0))
    _book(home, payload, memory, session, cards)
    return reply(payload, _lines(cards, withdrawn), line)


def _see(home: Home, payload: Payload) -> None:
    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        see_session(home, payload)
    except OSError:
        pass  # on a full disk the agent should still get its cards


def _standing(memory: Memory, session: Session, withdrawn: list[str]) -> dict[str, str]:
    session.had, session.prompts = {}, -1 if memory.is_busy else 0
    session.has(memory.in_files())
    return fitting(memory.remembered | memory.standing(), withdrawn)


def _withdraw(memory: Memory, session: Session) -> list[str]:
    """Take back the cards that the session had and that no longer apply. Returns their lines."""
    if not session.had or (memory.latest_change <= session.seen_change and not memory.hidden):
        return []
    standing = memory.cards.applying_among(session.had)
    known = memory.lookup.last_words(session.had)
    gone = {card: text for card, text in known.items() if card not in standing}
    gone |= dict.fromkeys(memory.hidden.intersection(session.had), "")
    gone = {card: text for card, text in gone.items() if card not in memory.remembered}
    session.had = {card: checksum for card, checksum in session.had.items() if card not in gone}
    in_words = len(gone) <= _MOST_WITHDRAWALS_IN_WORDS
    lines = [bullet(card, text if in_words and text else "The card") for card, text in gone.items()]
    return ["These were withdrawn and no longer apply:", *lines] if lines else []


def _lines(cards: dict[str, str], withdrawn: list[str]) -> list[str]:
    bullets = [bullet(card, text) for card, text in cards.items()]
    return [*withdrawn, *([HEADING, *bullets] if bullets else [])]


def _book(
    home: Home,
    payload: Payload,
    memory: Memory,
    session: Session,
    cards: dict[str, str],
    *,
    always: bool = False,
) -> None:
    session.has(cards)
    if not memory.is_busy:
        session.seen_change = memory.latest_change
    try:
        session.save()
        if cards or always:
            record_delivery(home, payload, memory, cards)
    except OSError:
        pass  # on a full disk the agent should still get its cards
