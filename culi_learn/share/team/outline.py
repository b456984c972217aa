"""Where the keys and the body stand in a file that has front matter, by line."""

import re
from dataclasses import dataclass

# Not found with a YAML parser, since people leave globs unquoted.
_KEY = re.compile(r"""(?P<indent> *)["']?(?P<name>\w[^:"']*)["']? *:""")


@dataclass(frozen=True)
class Outline:
    keys: list[tuple[str, slice]]  # each with its value, but not the comments after it
    closing: int  # the second `---`
    indent: str


def outline_of(lines: list[str]) -> Outline:
    opening = next(number for number, line in enumerate(lines) if line.strip())
    closing = [line.rstrip() for line in lines].index("---", opening + 1)
    keys: list[tuple[str, slice]] = []
    indent = ""
    for number, line in enumerate(lines[:closing]):
        key = _KEY.match(line)
        if key and (not keys or key["indent"] == indent):
            indent = key["indent"]
            keys.append((key["name"].strip().lower(), slice(number, number + 1)))
        elif keys and line.strip()[:1] not in ("", "#"):
            name, place = keys[-1]
            keys[-1] = (name, slice(place.start, number + 1))
    return Outline(keys, closing, indent)
