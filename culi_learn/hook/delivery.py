"""Put cards in front of the agent: at the start of a context, and on each prompt.

`withdrawals` are the lines that take back cards which the session had. They come first, and count
against the budget.
"""

from culi_learn.cards.delivery.picks import (
    BYTES_IN_A_TOKEN,
    HEADING,
    MOST_REPLY_BYTES,
    SHORT_HEADING,
    Pick,
    block,
    bullet,
    fitting,
    room_beside,
    section,
)
from culi_learn.cards.delivery.start import at_start as start_cards
from culi_learn.cards.delivery.start import is_due_at_start
from culi_learn.hook import late_outcome
from culi_learn.hook.card_view import CardView
from culi_learn.hook.session import Session, record_delivery, texts_of
from culi_learn.hosts.moment import Moment, Reply, Start
from culi_learn.store.index import TEAM, Tier
from culi_learn.system.budget import budget_tokens
from culi_learn.system.home import Home
from culi_learn.system.markers import COMMAND_WORD, DICTATION

_MOST_WITHDRAWALS_IN_WORDS = 5
_MOST_CHANGES = 200
_OPENING_CHARS = 20  # room for backticks and spaces before `culi:`
_NO_COMMAND = "culi: this is no command of culi's, so the agent got it. `culi: help` lists them."


def at_start(home: Home, moment: Moment, view: CardView) -> Reply:
    from culi_learn.hook.notice import start_notice

    _see_session(home, moment)
    session = Session(home, moment, view)
    withdrawals = []
    if moment.start != Start.NEW:
        withdrawals = _withdraw(view, session)
    picks = _standing_cards(home, moment, view, session, withdrawals)
    notice = ""
    if moment.shows_notices and moment.start != Start.COMPACTED:
        notice = start_notice(home, moment, view)
    context = block(withdrawals + section(HEADING, picks))
    _save(view, session)
    record_delivery(home, moment, view, picks, context)
    return Reply(context=context, notice=notice)


def to_subagent(home: Home, moment: Moment, view: CardView) -> Reply:
    session = Session(home, moment, view)
    reply = _only_standing_cards(home, moment, view, session)
    if moment.subagent:
        session.save()
    return reply


def at_compaction(home: Home, moment: Moment, view: CardView) -> Reply:
    session = Session(home, moment, view)
    session.start_afresh({}, is_owed_standing_cards=True)
    session.save()
    return Reply()


def after_compaction(home: Home, moment: Moment, view: CardView) -> Reply:
    """A long turn goes on after a compaction, with no prompt that could bring the cards."""
    session = Session(home, moment, view)
    reply = _only_standing_cards(home, moment, view, session)
    _save(view, session)
    return reply


def _only_standing_cards(home: Home, moment: Moment, view: CardView, session: Session) -> Reply:
    picks = _standing_cards(home, moment, view, session, [])
    context = block(section(HEADING, picks))
    if picks:
        record_delivery(home, moment, view, picks, context)
    return Reply(context=context)


def on_prompt(home: Home, moment: Moment, view: CardView) -> Reply:
    if moment.in_subagent:
        return Reply()
    _see_session(home, moment)
    notices = [late_outcome.take(home, moment)]
    if moment.takes_commands and COMMAND_WORD in moment.prompt[:_OPENING_CHARS].lower():
        from culi_learn.system.typed_commands import addressed_to_us, command_in

        command = command_in(moment.prompt)
        if command:
            from culi_learn.hook.commands import answer

            return Reply(answer=_as_lines([*notices, answer(home, moment, command)]))
        if addressed_to_us(moment.prompt):
            notices.append(_NO_COMMAND)

    session = Session(home, moment, view)
    is_dictation = moment.prompt[: len(DICTATION[0])].lower() in DICTATION
    if is_dictation:
        from culi_learn.hook.remember import remember

        active_card, notice = remember(home, moment, view)
        notices.append(notice)
        session.add(active_card)  # the agent is reading these very words

    withdrawals = _withdraw(view, session)
    heading = HEADING
    if session.had and not session.needs_standing_cards:
        heading = SHORT_HEADING
    if session.needs_standing_cards:
        picks = _standing_cards(home, moment, view, session, withdrawals)
    else:
        session.note_prompt()
        picks = fitting(_changed_cards(view, session), _room(home, withdrawals))
        reworded = [pick.card for pick in picks if pick.card in session.had]
        if reworded:
            withdrawals.append(f"The earlier wording of {', '.join(reworded)} no longer applies.")
        session.add(texts_of(picks))

    if not is_dictation:
        from culi_learn.cards.delivery.matching import for_prompt

        room = room_beside(withdrawals + section(HEADING, picks), MOST_REPLY_BYTES)
        picks += session.take(for_prompt(view, moment.prompt), room_bytes=room)
    context = block(withdrawals + section(heading, picks))
    _save(view, session)
    if context:
        record_delivery(home, moment, view, picks, context)
    return Reply(context=context, notice=_as_lines(notices))


def _as_lines(texts: list[str]) -> str:
    return "\n".join(filter(None, texts))


def _see_session(home: Home, moment: Moment) -> None:
    from culi_learn.hook.consent import see_session  # a subagent's start does without it

    try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
        see_session(home, moment)
    except OSError:
        pass  # on a full disk the agent should still get its cards


def _room(home: Home, withdrawals: list[str]) -> int:
    return room_beside(withdrawals, budget_tokens(home) * BYTES_IN_A_TOKEN)


def _standing_cards(
    home: Home, moment: Moment, view: CardView, session: Session, withdrawals: list[str]
) -> list[Pick]:
    """For a context that has none of them, but for those in its instruction files."""
    from culi_learn.hook.old_lines import lacks_tool_moments

    room = _room(home, withdrawals)
    picks = fitting(_dictated(view), room)
    room -= sum(pick.size_bytes for pick in picks)
    has_tool_moments = moment.has_tool_moments and not lacks_tool_moments(home, moment.host)
    stored = start_cards(view, room, has_tool_moments=has_tool_moments)
    picks += [pick for pick in stored if pick.card not in view.dictated]
    session.start_afresh(view.in_files() | texts_of(picks), is_owed_standing_cards=view.is_busy)
    return picks


def _dictated(view: CardView) -> list[Pick]:
    return [Pick(card, text, "just dictated") for card, text in view.dictated.items()]


def _changed_cards(view: CardView, session: Session) -> list[Pick]:
    """Exported or not: the host read its files before these changed."""
    picks = _dictated(view)
    if view.latest_change > session.seen_change:
        for _, number, _ in view.changes_since(session.seen_change)[:_MOST_CHANGES]:
            card = view.index.card(number)
            is_reworded = card.id in session.had and view.holds(card)
            if card.id not in view.dictated and (is_reworded or is_due_at_start(view, card)):
                picks.append(Pick.of(card, "new since the start"))
    if view.index.team_version() != session.seen_team:
        picks += _team_cards(view, session)
    return [pick for pick in picks if session.lacks(pick)]


def _team_cards(view: CardView, session: Session) -> list[Pick]:
    """After a pull: those that were reworded, and those that no trigger would bring."""
    picks = []
    for card in view.index.cards_of(TEAM):
        is_reworded = card.id in session.had and view.holds(card)
        if is_reworded or (card.tier < Tier.PLACED and is_due_at_start(view, card)):
            picks.append(Pick.of(card, "new from the team"))
    return picks


def _withdraw(view: CardView, session: Session) -> list[str]:
    """Take back the cards that the session had and that no longer apply. Returns their lines."""
    gone = _no_longer_holding(view, session)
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


def _no_longer_holding(view: CardView, session: Session) -> dict[str, str]:
    """A replaced card comes without its text, so that it never stands beside its successor."""
    has_team_changed = view.index.team_version() != session.seen_team
    if not (view.latest_change > session.seen_change or view.hidden or has_team_changed):
        return {}
    gone = {}
    for card_id in session.had.keys() - view.dictated.keys():
        card = view.index.card_with_id(card_id)
        if card_id in view.hidden or (card and not view.holds(card)):
            gone[card_id] = ""
        elif (last_words := view.index.last_words(card_id)) is not None:
            gone[card_id] = last_words
    return dict(sorted(gone.items()))


def _save(view: CardView, session: Session) -> None:
    if not view.is_busy:
        session.seen_change = view.latest_change
        session.seen_team = view.index.team_version()
    session.save()
