"""Front matter and bullets of the Markdown files that hosts and people keep."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml
from markdown_it import MarkdownIt

from culi_learn.documents.marked_block import plain
from culi_learn.system.text import one_line

_MAX_FRONT_MATTER_CHARS = 20_000
# Under such a heading a bullet means its opposite.
_FORBIDDING = re.compile(
    r"(?i)\b(?:don[’']?ts?|not|never|avoid\w*|forbidden|prohibited|banned|anti-?patterns?|bad"
    r"|wrong|deprecated|nicht|niemals|jamais|nunca)\b|禁止|不要|금지"
)


@dataclass(frozen=True)
class Bullet:
    text: str
    line: int


def normalised(text: str) -> str:
    """Text pasted from a web page or a terminal, as it would have been typed."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text.lstrip("\ufeff").replace("\xa0", " "))
    return unicodedata.normalize("NFC", text)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, with lower-case keys and every scalar as text, and the body.

    The body keeps its line numbers. Raises ValueError with the cause and the fix.
    """
    text = "\n".join(normalised(text).splitlines())
    if not (opening := re.match(r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w\"' -]+:)", text)):
        return {}, text
    closing = re.compile(r"(?m)^---[ \t]*$").search(text, opening.end(), _MAX_FRONT_MATTER_CHARS)
    if not closing:
        raise ValueError("its front matter does not end within 20,000 characters. Add a `---` line")
    try:
        fields = yaml.load(text[: closing.start()], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            f"its front matter is not valid YAML{f' at line {mark.line + 1}' if mark else ''}. "
            "Indent with spaces, and put quotes around a value that holds `: `"
        ) from None
    if not isinstance(fields, dict):
        return {}, text
    body = "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]
    return {key.lower(): value for key, value in fields.items()}, body


def joined(fields: Mapping[str, object], body: str) -> str:
    front = yaml.safe_dump(dict(fields), sort_keys=False, allow_unicode=True, width=10_000)
    return f"---\n{front}---\n\n{body}\n"


def bullets(body: str) -> Iterator[Bullet]:
    """List items outside code and comments, each with the words that it cannot stand without."""
    tokens = MarkdownIt().disable("inline").parse(re.sub(r"(?m)^([ \t]*)•", r"\1-", body))
    headings: dict[str, str] = {}  # the forbidding ones in force, by tag
    leads = [""]  # what introduces the list at each depth
    for index, token in enumerate(tokens):
        if token.type == "list_item_open":
            leads.append("")
        elif token.type == "list_item_close":
            leads.pop()
        elif token.type == "inline":
            text, opener = one_line(plain(token.content)), tokens[index - 1]
            if opener.type == "heading_open":
                headings = {tag: lead for tag, lead in headings.items() if tag < opener.tag}
                headings[opener.tag] = _as_lead(text) if _FORBIDDING.search(text) else ""
                leads[-1] = ""
                continue
            is_item = tokens[max(0, index - 2)].type == "list_item_open"
            opens_list = index + 2 < len(tokens) and tokens[index + 2].type.endswith("list_open")
            if opens_list and _introduces(text):
                leads[-1] = _as_lead(text)
            elif is_item:
                whole = " ".join(filter(None, (*headings.values(), *leads, text)))
                yield Bullet(whole, token.map[0] + 1 if token.map else 0)
            else:
                leads[-1] = ""


def _introduces(text: str) -> bool:
    bare = text.strip("*_ ")
    return bare.endswith((":", "：")) or bool(_FORBIDDING.search(bare) and bare[-1] not in ".!。")


def _as_lead(text: str) -> str:
    return text.replace("**", "").strip(":： ") + ":"
