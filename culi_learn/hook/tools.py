"""At a tool call: find what bears on it. This runs at every call, and most end here."""

from __future__ import annotations

import os

from culi_learn.cards.checks.action import Action
from culi_learn.cards.checks.firing import Deeds
from culi_learn.cards.delivery.breaches import breaches, checks_with_excuses
from culi_learn.cards.delivery.matching import Matches, for_action, site_of
from culi_learn.hosts.moment import Kind, Moment, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.cards.delivery.picks import Pick
    from culi_learn.hook.card_view import CardView
    from culi_learn.system.home import Home


def at_tool(home: Home, moment: Moment, view: CardView) -> Reply:
    reply = _for_the_call(home, moment, view)
    has_room = moment.takes_context and not (reply.context or reply.denial)
    if moment.announces_compaction and has_room and _is_owed_standing_cards(home, moment):
        from culi_learn.hook.delivery import after_compaction

        return after_compaction(home, moment, view)
    return reply


def _is_owed_standing_cards(home: Home, moment: Moment) -> bool:
    from culi_learn.hook.memory import STANDING_CARDS_OWED, Memory

    return Memory(home, moment, moment.subagent).prompts == STANDING_CARDS_OWED


def _for_the_call(home: Home, moment: Moment, view: CardView) -> Reply:
    if not (moment.command or moment.paths):
        return Reply()
    action = Action(
        site_of(view, moment.working_folder or os.getcwd()),
        line=moment.command,
        grammar=moment.grammar,
        paths=moment.paths,
        edits=moment.edits,
        has_run=moment.kind != Kind.TOOL_USE,
    )
    matches = Matches(view)
    if moment.takes_context:
        matches = for_action(view, action)
    fixes = _fixes(moment, view)
    with_excuses = checks_with_excuses(view)

    done = Deeds()
    done.note(action, with_excuses)
    alters_an_excuse = with_excuses and (action.writes or done.ran)
    may_break_a_card = breaches(view, action, Deeds())
    if not (matches or fixes or may_break_a_card or alters_an_excuse):
        return Reply()

    from culi_learn.hook.tool_reply import ToolReply

    return ToolReply(home, moment, view, action).make(matches, fixes, with_excuses)


def _fixes(moment: Moment, view: CardView) -> list[Pick]:
    if moment.kind != Kind.FAILURE:
        return []
    from culi_learn.cards.delivery.fixes import fixes_for

    call = moment.command or moment.paths[0]
    return fixes_for(view, call, moment.failure, is_path=not moment.command, grammar=moment.grammar)
