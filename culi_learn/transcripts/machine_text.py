"""Tell a person's words from the text that programs write in the user's role."""

import re

from culi_learn.system.markers import CARDS_TAG, REQUEST_OPENER

_WRAPPERS = (
    "system-reminder|system[-_]instructions?|ide_[a-z_]{1,30}|context(?= ref=)|image(?= name=|>)"
    "|environment_context|user_instructions|hook_context|session_context|user-prompt-submit-hook"
    f"|task-notification|local-command-[a-z]{{1,10}}|{CARDS_TAG}"
)
_OPENING_TAG = re.compile(rf"<({_WRAPPERS})(?:\s[^<>]{{0,500}})?>")

# People paste markup and logs too, so only known openers are dropped.
_OPENERS = (
    *("<command-name>", "<command-message>", "<bash-input>", "<bash-stdout>", "<bash-stderr>"),
    *("<teammate-message", "<agent-message", "<ci-monitor-event", '{"task_id":'),
    *("<turn_aborted", "<user_shell_command", "<skill>", "<subagent_notification", "<user_action"),
    *("<permissions", "<codex_internal", "<goal_context", "<recommended_plugins", "<hook_prompt"),
    *("[Request interrupted", "Caveat: The messages below", "This session is being continued"),
    *("# AGENTS.md instructions", "Base directory for this skill", "Stop hook feedback"),
    *("Implement the following plan:", "Another Claude session sent", "Unknown skill"),
    *("The following is the Codex agent history", REQUEST_OPENER),
)


def typed_words(text: str) -> str:
    """What is left of a user-role text once the machine's parts are gone."""
    kept, position = [], 0
    while tag := _OPENING_TAG.search(text, position):
        end = text.find(f"</{tag[1]}>", tag.end())
        if end < 0:
            # Unclosed: a cut-off block if it opens the text, else a person naming the tag.
            if not text[: tag.start()].strip():
                return ""
            break
        kept.append(text[position : tag.start()])
        position = end + len(tag[1]) + 3
    text = ("".join(kept) + text[position:]).strip()
    return "" if text.startswith(_OPENERS) else text


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()
