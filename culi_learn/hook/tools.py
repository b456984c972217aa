"""Around a tool call: guards before it, and the known fix after it has failed."""

from culi_learn.cards.selection import bullet
from culi_learn.hook.memory import Memory
from culi_learn.hook.payload import Payload
from culi_learn.hook.reply import Reply, denial, reply
from culi_learn.system.home import Home

_ALARMS = ("error", "fatal", "fail", "denied", "not found", "no such", "unknown", "no module")


def before_tool(home: Home, payload: Payload) -> Reply:
    """Only ever denies: an "allow" would skip the user's own permission check."""
    from culi_learn.cards.guards.matching import violated

    memory = Memory(home, payload)
    guards = memory.cards.guards()
    if guards and (pattern := violated(list(guards), payload.command)):
        card, text = guards[pattern]
        return denial(payload, f"{text} (The user's guard {card} stops `{pattern}`.)")
    return {}


def after_tool(home: Home, payload: Payload) -> Reply:
    call, output = payload.command or payload.text("tool_input", "file_path"), payload.failure
    if payload.event == "PostToolUse" and not any(word in output.lower() for word in _ALARMS):
        return {}
    if not (call and output):
        return {}
    from culi_learn.cards.fixes import fixes_for
    from culi_learn.hook.session import record_delivery

    memory = Memory(home, payload)
    if not (cards := fixes_for(memory, call, output, is_path=not payload.command)):
        return {}
    record_delivery(home, payload, memory, cards)
    bullets = [bullet(card, text) for card, text in cards.items()]
    return reply(payload, ["This has failed here before. What was learned then:", *bullets])
