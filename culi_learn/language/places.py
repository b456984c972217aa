"""Words that tie a sentence to the project at hand."""

import re

_THIS_PROJECT = r"(?i),?\s+(?:(?:in|for) this (?:repo|repository|project|codebase)\b|here(?=\W*$))"


def without_this_project(text: str) -> str:
    return re.sub(_THIS_PROJECT, "", text)
