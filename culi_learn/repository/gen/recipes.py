"""The tasks of a Makefile or a justfile: each one's command, and in one line what it does."""

import re

from culi_learn.redaction.redact import redact

# After a recipe's names: the rest of that line, unless it is an assignment, and the indented lines.
_AFTER_NAMES = r"(?![:=])(?P<rest>.*)(?P<body>(?:\n[ \t].*)*)"
_MAKE_RECIPE = re.compile(r"(?m)^(?P<names>[A-Za-z][\w -]*)::?" + _AFTER_NAMES)
_JUST_RECIPE = re.compile(r"(?m)^@?(?P<names>[A-Za-z][\w-]*+)(?: [^:\n]*)?:" + _AFTER_NAMES)
_DEFINE_BLOCK = re.compile(r"(?ms)^define .*?(?:^endef|\Z)")


def of_makefile(text: str) -> dict[str, str]:
    return _recipes("make", _MAKE_RECIPE, text)


def of_justfile(text: str) -> dict[str, str]:
    return _recipes("just", _JUST_RECIPE, text)


def _recipes(tool: str, pattern: re.Pattern[str], text: str) -> dict[str, str]:
    text = redact(text)  # before any line is joined, cut or left out
    text = text.replace("\\\n", " ")
    text = _DEFINE_BLOCK.sub("", text)
    found = {}
    for recipe in pattern.finditer(text):
        needs, _, comment = recipe["rest"].partition("#")
        sets_a_variable = "=" in needs
        if sets_a_variable:
            continue
        summary = _summary(comment.strip("# "), needs.strip(), recipe["body"])
        for name in recipe["names"].split():
            found[f"{tool} {name}"] = summary
    return found


def _summary(comment: str, needs: str, body: str) -> str:
    parts = []
    if comment:
        parts.append(comment)
    if needs:
        parts.append(f"after {needs}")
    for line in body.split("\n"):
        step = line.strip().lstrip("@")
        if step and not step.startswith(("#", "echo ")):
            parts.append(step)
    return "; ".join(parts)
