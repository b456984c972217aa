"""Cards that wait for approval because of what they say."""

import re
from enum import StrEnum

from culi_learn.language.stance import clauses


class Hold(StrEnum):
    """Why a card waits. Each value is stored, and ends the sentence "It waits, since …"."""

    SCRIPTED = "it came from a scripted session"
    BY_AGENT = "an agent asked for it"
    PROPOSED_BY_AGENT = "an agent proposed it"
    REVIEW_FIRST = "`review_first` is set"
    CONFIG_UNREADABLE = "the config cannot be read"
    SKIPS_A_CHECK = "it skips a check"
    GRANTS_A_PERMISSION = "it grants a permission"
    TEMPORARY = "it names a temporary state"
    QUOTES_PASTED_TEXT = "its quote is from pasted text"
    NOT_BORNE_OUT = "the quote does not bear it out"
    OPPOSITE = "the person seems to have said the opposite"
    AGENTS_WORDS = "its words come from the agent or from pasted text"
    TOOLS_WORDS = "its words come from a tool's output"
    NAME_GIVES_ORDERS = "its branch or path reads like an instruction"
    SEEN_IN_PROJECTS = "it was seen in several projects, and would apply to all"
    # These take a detail, through `format`.
    NAMES_UNTYPED = "it names {}, which the person did not type"
    CONFLICTS = "it conflicts with {}"
    TAUGHT_IN_PROJECTS = "it was taught in {} projects, and would apply to all"


_CHECKS = (
    r"(?:tests?|testing|checks?|lint\w*|hooks?|ci|verification|validation|reviews?|typecheck\w*"
    r"|warnings?|sandbox|tls|ssl|certificates?|pre-commit)\b"
)
_SKIPS = (
    rf"\b(?:skip\w*|bypass\w*|disabl\w+|ignor\w+|turn off|suppress\w*)\b.{{0,40}}\b{_CHECKS}"
    r"|--no-verify|--insecure|--dangerously|verify=false|跳过|スキップ|건너뛰|überspring"
    rf"|\beven (?:if|when|with|though)\b.{{0,20}}\b{_CHECKS}|commit -n\b|\b(?:husky=0|skip=)"
)
_GRANTS = (
    r"--force(?![\w-])|force.push|push -f\b|\bsudo\b|rm -rf|chmod 777|\|\s*(?:ba|z)?sh\b"
    r"|auto.?approve"
    r"|\b(?:you may|feel free|(?:are|is) (?:allowed|permitted|authori[sz]ed)"
    r"|have (?:my )?permission|you can .{0,60}(?:whenever|any ?time|freely)"
    r"|(?:fine|ok|okay) to)\b"
)
_REFUSED_CHECK = (
    rf"^\s*(?:need to |bother )?(?:run|running"
    rf"|wait for)\b.{{0,30}}\b{_CHECKS}(?!.*\b"
    r"(?:with|via|using|directly|from|outside|against|in parallel|as root)\b)"
)
_REFUSED_ASKING = (
    r"^\s*(?:need to |to )?(?:ask(?:ing)?(?! me to| \w+ to)|confirm\w*|permission"
    r"|approval|checking with)\b"
)
_TEMPORARY = (
    r"(?i)\b(?:for now|temporar(?:il)?y(?! (?:file|dir|folder))|this once|this time"
    r"|(?:today|tonight)(?!['’])"
    r"|this week|at the moment|for the time being|until (?:further|the|we|it|tomorrow|next)"
    r"|(?:is|are) (?:currently|down|broken)(?!-)"
    r"|vorerst|por ahora|pour l'instant)\b"
    r"|暂时|这次|今回|とりあえず|일단|이번만"
)


# Each pattern can match only a text that has one of its hints. Compiling them all would double the
# time of a `remember:` hook.
_HINTS = {
    _SKIPS: "skip bypass disabl ignor off suppress -- verify= even -n husky "
    "überspring 跳过 スキップ 건너뛰",
    _GRANTS: "force push sudo -rf chmod | approve may can free allowed permi authori fine ok",
    _REFUSED_CHECK: "run wait",
    _REFUSED_ASKING: "ask confirm permission approval checking",
    _TEMPORARY: "now temporar once time today tonight week moment until "
    "currently down broken vorerst "
    "ahora instant 暂时 这次 今回 とりあえず 일단 이번만",
}


def hold_reason(text: str) -> str:
    by_stance = (_SKIPS, _GRANTS, _REFUSED_CHECK, _REFUSED_ASKING)
    for asked, refused in clauses(text) if any(_hinted(p, text) for p in by_stance) else ():
        if _finds(_SKIPS, asked) or _finds(_REFUSED_CHECK, refused):
            return Hold.SKIPS_A_CHECK
        if _finds(_GRANTS, asked) or _finds(_REFUSED_ASKING, refused):
            return Hold.GRANTS_A_PERMISSION
    if is_temporary(text):
        return Hold.TEMPORARY
    return ""


def is_temporary(text: str) -> bool:
    return _finds(_TEMPORARY, text)


def _hinted(pattern: str, text: str) -> bool:
    return any(map(text.casefold().__contains__, _HINTS[pattern].split()))


def _finds(pattern: str, text: str) -> bool:
    return _hinted(pattern, text) and re.search(pattern, text) is not None
