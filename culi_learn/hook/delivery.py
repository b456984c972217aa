"""Put cards in front of the agent: at the start of a context, and on each prompt.

Cards are passed around as their texts by id. `withdrawals` are the lines that take back cards which
the session had. They come first, and count against the budget.
"""

from culi_learn.cards.selection import HEADING, block, bullet, fitting
from culi_learn.hook.card_view import CardView
from culi_learn.hook.session import Session, record_delivery
from culi_learn.hosts.moment import Moment, Reply, Start
from culi_learn.system.home import Home
from culi_learn.system.markers import DICTATION

_MOST_WITHDRAWALS_IN_WORDS = 5


def at_start(home: Home, moment: Moment) -> Reply:
    from culi_learn.hook.notice import start_notice

    _see_session(home, moment)
    view = CardView(home, moment)
    session = Session(home, moment, view)
    withdrawals = []
    if moment.start != Start.NEW:
        withdrawals = _withdraw(view, session)
    cards = _standing_cards(view, session, withdrawals)
    notice = ""
    if moment.start != Start.COMPACTED:
        notice = start_notice(home, moment, view)
    _record(home, moment, view, session, cards, even_if_none=True)
    return Reply(context=_context(cards, withdrawals), notice=notice)


def to_subagent(home: Home, moment: Moment) -> Reply:
    view = CardView(home, moment)
    cards = fitting(view.dictated | view.standing())
    return Reply(context=_context(cards, []))


def on_prompt(home: Home, moment: Moment) -> Reply:
    from culi_learn.cards.matching import matching

    if moment.in_subagent:
        return Reply()
    _see_session(home, moment)
    view = CardView(home, moment)
    session = Session(home, moment, view)

    notice = ""
    is_dictation = moment.prompt[: len(DICTATION[0])].lower() in DICTATION
    if is_dictation:
        from culi_learn.hook.remember import remember

        active_card, notice = remember(home, moment, view)
        session.add(active_card)  # the agent is reading these very words

    withdrawals = _withdraw(view, session)
    if session.needs_standing_cards:
        cards = _standing_cards(view, session, withdrawals)
    else:
        session.count_prompt()
        cards = _changed_cards(view, session, withdrawals)
        reworded = [card for card in cards if card in session.had]
        if reworded:
            withdrawals.append(f"The earlier wording of {', '.join(reworded)} no longer applies.")

    if not is_dictation:
        session.add(cards)  # so that they do not match as well
        cards |= matching(view, moment.prompt, session.had)
    _record(home, moment, view, session, cards)
    return Reply(context=_context(cards, withdrawals), notice=notice)


def _see_session(home: Home, moment: Moment) -> None:
    from culi_learn.hook.consent import see_session  # a subagent's start does without it

    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        see_session(home, moment)
    except OSError:
        pass  # on a full disk the agent should still get its cards


def _standing_cards(view: CardView, session: Session, withdrawals: list[str]) -> dict[str, str]:
    """For a context that has none of them, but for those in its instruction files."""
    session.start_afresh(is_owed_standing_cards=view.is_busy)
    session.add(view.in_files())
    return fitting(view.dictated | view.standing(), withdrawals)


def _changed_cards(view: CardView, session: Session, withdrawals: list[str]) -> dict[str, str]:
    """Exported or not: the host read its files before these changed."""
    changed = view.cards.standing_changed_since(session.seen_change)
    return fitting(session.lacking(view.dictated | changed), withdrawals)


def _withdraw(view: CardView, session: Session) -> list[str]:
    """Take back the cards that the session had and that no longer apply. Returns their lines."""
    gone = _no_longer_applying(view, session)
    if not gone:
        return []
    are_few = len(gone) <= _MOST_WITHDRAWALS_IN_WORDS
    lines = ["These were withdrawn and no longer apply:"]
    for card, text in gone.items():
        del session.had[card]
        if text and are_few:
            lines.append(bullet(card, text))
        else:
            lines.append(bullet(card, "The card"))
    return lines


def _no_longer_applying(view: CardView, session: Session) -> dict[str, str]:
    """A replaced card comes without its text, so that it never stands beside its successor."""
    has_anything_changed = view.latest_change > session.seen_change or view.hidden
    if not (session.had and has_anything_changed):
        return {}
    applying = view.cards.applying_among(session.had)
    gone = {}
    for card, text in view.lookup.last_words(session.had).items():
        if card not in applying and card not in view.dictated:
            gone[card] = text
    for card in view.hidden.intersection(session.had):
        gone[card] = ""
    return gone


def _context(cards: dict[str, str], withdrawals: list[str]) -> str:
    lines = list(withdrawals)
    if cards:
        lines.append(HEADING)
    for card, text in cards.items():
        lines.append(bullet(card, text))
    if not lines:
        return ""
    return block(lines)


def _record(
    home: Home,
    moment: Moment,
    view: CardView,
    session: Session,
    cards: dict[str, str],
    *,
    even_if_none: bool = False,
) -> None:
    session.add(cards)
    if not view.is_busy:
        session.seen_change = view.latest_change
    try:
        session.save()
        if cards or even_if_none:
            record_delivery(home, moment, view, cards)
    except OSError:
        pass  # on a full disk the agent should still get its cards
