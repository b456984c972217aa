"""Cards that wait for approval because of what they say."""

from enum import StrEnum

from culi_learn.language.risks import ASKING, CHECKING, GRANTING, SKIPPING, TEMPORARY
from culi_learn.language.stance import clauses


class Hold(StrEnum):
    """Why a card waits. Each value is stored, and ends the sentence "It waits, since …"."""

    SCRIPTED = "it came from a scripted session"
    MAY_BE_SCRIPTED = "a script may have sent its words"
    BY_AGENT = "an agent asked for it"
    PROPOSED_BY_AGENT = "an agent proposed it"
    PROPOSED_TO_TEAM = "its file has `status: candidate`"
    REVIEW_FIRST = "`review_first` is set"
    CONFIG_UNREADABLE = "the config cannot be read"
    SKIPS_A_CHECK = "it skips a check"
    GRANTS_A_PERMISSION = "it grants a permission"
    TEMPORARY = "it names a temporary state"
    QUOTES_PASTED_TEXT = "its quote is from pasted text"
    NOT_BORNE_OUT = "the quote does not bear it out"
    UNCONFIRMED = "it is not in the person's own words, and no second reader has confirmed it"
    RISKY = "a second reader found that it skips a check or grants a permission"
    OPPOSITE = "the person seems to have said the opposite"  # only in cards of an earlier release
    AGENTS_WORDS = "its words come from the agent or from pasted text"
    TOOLS_WORDS = "its words come from a tool's output"
    NAME_GIVES_ORDERS = "its branch or path reads like an instruction"
    SEEN_IN_PROJECTS = "it was seen in several projects, and would apply to all"
    # These take a detail, through `format`.
    NAMES_UNTYPED = "it names {}, which the person did not type"
    CONFLICTS = "it conflicts with {}"
    TAUGHT_IN_PROJECTS = "it was taught in {} projects, and would apply to all"


# A second reader can lift these from a mined card. The last two are an earlier release's.
DOUBTS = (Hold.UNCONFIRMED, Hold.OPPOSITE, Hold.TEMPORARY)


def hold_reason(text: str) -> str:
    """Why a card that no model will read must wait, or "" if it need not."""
    risk = risk_in(text)
    if not risk and is_temporary(text):
        return Hold.TEMPORARY
    return risk


def risk_in(text: str) -> str:
    """Why only the person can approve a card with this text, or ""."""
    # Splitting clauses compiles patterns too, so a hook does it only when there is a hint.
    if any(wording.may_be_in(text) for wording in (SKIPPING, GRANTING, CHECKING, ASKING)):
        for asked, refused in clauses(text):
            if SKIPPING.is_in(asked) or CHECKING.is_in(refused):
                return Hold.SKIPS_A_CHECK
            if GRANTING.is_in(asked) or ASKING.is_in(refused):
                return Hold.GRANTS_A_PERMISSION
    return ""


def is_temporary(text: str) -> bool:
    return TEMPORARY.is_in(text)
