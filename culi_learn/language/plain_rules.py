"""Sentences that are worded so plainly as rules that no model is needed to see it."""

import re

from culi_learn.language.words import terms

_LEAD = (
    r"(?i)^(?:(?:no|nope|nein|also|and|but|ok|okay|please|btw|oh|wait|actually"
    r"|remember(?: to| that)?|不对|không phải)\b[\s,:!.，-]*)+"
)
_STANDING = (
    r"(?i)^(?:(?:you|we) (?:should |must )?)?(?:always|never)\b(?! mind)"
    r"|^\w+ (?:should|must) (?:always|never)\b|^(?:from now on|going forward|in (?:the )?future)\b"
    r"|^(?:we (?:use|don'?t use|do not use|no longer use|prefer)|i (?:prefer|no longer use))\b"
    r"|^(?:don'?t|do not) (?:ever\b|.{3,60}\b(?:without (?:my|asking)|unless i\b))"
    r"|^(?:don'?t use|do not use|stop using|use|prefer)\b.{2,80}\bin this (?:repo|project|codebase)"
    r"|^(?:use|prefer|nimm|benutze) [\w.@/ -]{2,25},? (?:not|instead of|rather than|over"
    r"|statt) [\w.@/-]+(?: \w+)?\W*$"
    r"|^(?:we|you) (?:should not|shouldn'?t|must not) ever\b|^(?:stop|quit) (?:adding|calling)\b"
    r"|^stop using\b|^(?:immer|niemals|toujours|siempre|nunca|sempre|всегда|никогда)\b"
    r"|^(?:以后|永远|总是|一律|今後|常に|必ず|항상|앞으로|절대)"
)
# Only a rule as an answer to something that the agent did.
_CORRECTING = r"(?i)^(?:(?:don'?t|do not) )?(?:use|dùng|用) ?[\w.-]+(?: here| instead)?\W*$"
_NEEDS_CONTEXT = (
    r"(?i)\b(?:it|them|that one|these|those|above|below|option|this(?! (?:repo|project"
    r"|codebase)))\b"
)
_LONGEST_RULE_CHARS = 200


def rule_in(sentence: str, *, answers_the_agent: bool) -> str:
    """The rule without what leads up to it, or "" if the sentence is none."""
    rule = re.sub(_LEAD, "", sentence.lstrip("-* "))
    is_correction = answers_the_agent and re.search(_CORRECTING, rule)
    if not (is_correction or re.search(_STANDING, rule)):
        return ""
    if re.search(_NEEDS_CONTEXT, rule) or not terms(rule):
        return ""
    if len(rule) > _LONGEST_RULE_CHARS or rule.endswith(("?", "？", ":")):
        return ""
    return rule
