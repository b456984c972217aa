"""The parts of a prompt that the host marked as pasted. It marks dictation the same way."""

import re

PASTE_TAG = "pasted_content"
_OPENING = re.compile(rf"<{PASTE_TAG}(?P<attributes>\s[^<>]{{0,200}})?>")


def split_pastes(text: str, gap: str) -> tuple[str, str]:
    """The text with `gap` in place of each paste, and the pastes."""
    own = []
    pastes = []
    position = 0
    while opening := _OPENING.search(text, position):
        # The closing tag repeats the paste's random id, so that the paste cannot end itself.
        closing = f"</{PASTE_TAG}{opening['attributes'] or ''}>"
        end = text.find(closing, opening.end())
        if end < 0:
            closing = f"</{PASTE_TAG}>"
            end = text.rfind(closing, opening.end())
        if end < 0:
            end = len(text)
        own += [text[position : opening.start()], gap]
        pastes.append(text[opening.end() : end].strip())
        position = end + len(closing)
    return "".join(own) + text[position:], "\n".join(pastes)
