"""Hook output, in each host's shape. Codex discards a reply that has one unknown key."""

from culi_learn.cards.selection import block
from culi_learn.hook.payload import Payload

Reply = dict[str, object]


def reply(payload: Payload, lines: list[str], notice: str = "") -> Reply:
    """`lines` go to the model, and `notice` only to the user."""
    output: Reply = {"systemMessage": notice} if notice else {}
    if lines:
        context = block(lines)
        if payload.host == "gemini":  # it would put the file of an `@path` in its place
            context = context.replace("@", "\\@")
        specific = {"hookEventName": payload.event, "additionalContext": context}
        output["hookSpecificOutput"] = specific
    return output


def denial(payload: Payload, reason: str) -> Reply:
    if payload.host == "gemini":
        return {"decision": "deny", "reason": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": payload.event, **decision}}
