"""Headings under which a bullet means its opposite."""

import re

FORBIDDING = re.compile(
    r"(?i)\b(?:don[’']?ts?|not|never|avoid\w*|forbidden|prohibited|banned|anti-?patterns?|bad"
    r"|wrong|deprecated|nicht|niemals|jamais|nunca)\b|禁止|不要|금지"
)
