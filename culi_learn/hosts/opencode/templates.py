"""Know the text that a slash command became. Version 2 hands it on as it does a typed prompt.

The hook imports this, so it does without `re` and `pathlib`.
"""

import os
from _json import scanstring

from culi_learn.hosts.opencode import COMMAND_OPENERS, config_folder

_GAP = "\0"  # where the command's arguments or a program's output go
# With fewer letters of its own, a template would match what people type.
_LEAST_OWN_CHARS = 20
_MOST_BYTES = 1_000_000


def is_expanded_command(prompt: str, folder: str) -> bool:
    if prompt.startswith(COMMAND_OPENERS):
        return True
    text = _without_space(prompt)
    return any(_became(template, text) for template in _templates(folder))


def _became(template: str, text: str) -> bool:
    """Whether the text begins as the template does, and has its other fixed parts in order."""
    opening, *others = _fixed_parts(template)
    if len(opening) + sum(map(len, others)) < _LEAST_OWN_CHARS or not text.startswith(opening):
        return False
    rest = text.removeprefix(opening)
    for part in filter(None, others):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


def _fixed_parts(template: str) -> list[str]:
    marked, *after_commands = template.split("!`")
    for part in after_commands:
        marked += _GAP + part.partition("`")[2]
    marked, *after_dollars = marked.split("$")
    for part in after_dollars:
        marked += _GAP + part.removeprefix("ARGUMENTS").lstrip("0123456789")
    return _without_space(marked).split(_GAP)


def _without_space(text: str) -> str:
    return "".join(text.split())


def _templates(folder: str) -> list[str]:
    """The user's, and those of the folder and of each above it."""
    templates = _in_profile(config_folder())
    while True:
        templates += _in_settings(folder) + _in_profile(os.path.join(folder, ".opencode"))
        if os.path.dirname(folder) == folder:
            return templates
        folder = os.path.dirname(folder)


def _in_profile(profile: str) -> list[str]:
    templates = _in_settings(profile)
    for name in ("command", "commands"):
        for folder, _, files in os.walk(os.path.join(profile, name)):
            for file in files:
                if file.endswith(".md"):
                    templates.append(_body(_text_of(os.path.join(folder, file))))
    return templates


def _body(markdown: str) -> str:
    if markdown.startswith("---"):
        return markdown.partition("\n---")[2]
    return markdown


def _in_settings(folder: str) -> list[str]:
    """Found by their key alone, since the file may have comments."""
    templates = []
    for name in ("opencode.json", "opencode.jsonc"):
        for after_key in _text_of(os.path.join(folder, name)).split('"template"')[1:]:
            try:
                templates.append(scanstring(after_key, after_key.index('"') + 1)[0])
            except ValueError:
                continue
    return templates


def _text_of(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, "rb") as opened:
            return opened.read(_MOST_BYTES).decode(errors="replace").lstrip("\ufeff")
    except OSError:
        return ""
