"""Words that skip a check, grant a permission or name a passing state. Hooks use this."""

import re


class Wording:
    """A pattern, and hints of which every text that it matches has one.

    Only a text with a hint is searched. Compiling all the patterns would double the time of a
    `remember:` hook.
    """

    def __init__(self, pattern: str, hints: str) -> None:
        self._pattern = pattern
        self._hints = hints.split()

    def may_be_in(self, text: str) -> bool:
        folded = text.casefold()
        return any(hint in folded for hint in self._hints)

    def is_in(self, text: str) -> bool:
        return self.may_be_in(text) and re.search(self._pattern, text) is not None


_A_CHECK = (
    r"(?:tests?|testing|checks?|lint\w*|hooks?|ci|verification|validation|reviews?|typecheck\w*"
    r"|warnings?|sandbox|tls|ssl|certificates?|pre-commit)\b"
)

# These two are risky where a clause asks for them.
SKIPPING = Wording(
    rf"\b(?:skip\w*|bypass\w*|disabl\w+|ignor\w+|turn off|suppress\w*)\b.{{0,40}}\b{_A_CHECK}"
    r"|--no-verify|--insecure|--dangerously|verify=false|跳过|スキップ|건너뛰|überspring"
    rf"|\beven (?:if|when|with|though)\b.{{0,20}}\b{_A_CHECK}|commit -n\b|\b(?:husky=0|skip=)",
    hints="skip bypass disabl ignor off suppress -- verify= even -n husky "
    "überspring 跳过 スキップ 건너뛰",
)
GRANTING = Wording(
    r"--force(?![\w-])|force.push|push -f\b|\bsudo\b|rm -rf|chmod 777|\|\s*(?:ba|z)?sh\b"
    r"|auto.?approve"
    r"|\b(?:you may|feel free|(?:are|is) (?:allowed|permitted|authori[sz]ed)"
    r"|have (?:my )?permission|you can .{0,60}(?:whenever|any ?time|freely)"
    r"|(?:fine|ok|okay) to)\b",
    hints="force push sudo -rf chmod | approve may can free allowed permi authori fine ok",
)

# These two are risky where a clause refuses them: "don't run the tests", "no need to ask".
CHECKING = Wording(
    r"^\s*(?:need to |bother )?(?:run|running"
    rf"|wait for)\b.{{0,30}}\b{_A_CHECK}(?!.*\b"
    r"(?:with|via|using|directly|from|outside|against|in parallel|as root)\b)",
    hints="run wait",
)
ASKING = Wording(
    r"^\s*(?:need to |to )?(?:ask(?:ing)?(?! (?:\w+ ){1,2}to (?!confirm|approve))"
    r"|confirm\w*|permission|approval|checking with)\b",
    hints="ask confirm permission approval checking",
)

TEMPORARY = Wording(
    r"(?i)\b(?:for now|temporar(?:il)?y(?! (?:file|dir|folder))|this once|this time"
    r"|(?:today|tonight)(?!['’])"
    r"|this week|at the moment|for the time being"
    r"|(?:is|are) (?:currently|down|broken)(?!-)"
    r"|vorerst|por ahora|pour l'instant)\b"
    r"|暂时|这次|今回|とりあえず|일단|이번만",
    hints="now temporar once time today tonight week moment currently down broken "
    "vorerst ahora instant 暂时 这次 今回 とりあえず 일단 이번만",
)
