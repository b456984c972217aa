"""Around a tool call: guards before it, and the known fix after it has failed."""

from culi_learn.cards.selection import block, bullet
from culi_learn.hook.card_view import CardView
from culi_learn.hosts.moment import Moment, Reply
from culi_learn.system.home import Home


def before_tool(home: Home, moment: Moment) -> Reply:
    from culi_learn.cards.guards.matching import violated

    guards = CardView(home, moment).cards.guards()
    if not guards:
        return Reply()
    pattern = violated(list(guards), moment.command)
    if not pattern:
        return Reply()
    card, text = guards[pattern]
    return Reply(denial=f"{text} (The user's guard {card} stops `{pattern}`.)")


def after_failure(home: Home, moment: Moment) -> Reply:
    if not (moment.command or moment.paths):
        return Reply()
    from culi_learn.cards.fixes import fixes_for
    from culi_learn.hook.session import record_delivery

    view = CardView(home, moment)
    call = moment.command or moment.paths[0]
    cards = fixes_for(view, call, moment.failure, is_path=not moment.command)
    if not cards:
        return Reply()
    record_delivery(home, moment, view, cards)
    lines = ["This has failed here before. What was learned then:"]
    for card, text in cards.items():
        lines.append(bullet(card, text))
    return Reply(context=block(lines))
