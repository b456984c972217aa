"""Front matter and bullets of the Markdown files that hosts and people keep."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from culi_learn.documents.marked_block import MARKER, plain
from culi_learn.language.headings import FORBIDDING
from culi_learn.language.words import words
from culi_learn.redaction.redact import redact
from culi_learn.system.text import one_line

_MAX_FRONT_MATTER_CHARS = 20_000
# A rule of dashes opens front matter only if, after any comments, a key follows.
_FRONT_MATTER_OPENING = re.compile(r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w\"' -]+:)")
_FRONT_MATTER_CLOSING = re.compile(r"(?m)^---[ \t]*$")
_RULE_KEY = re.compile(r"(?mi)^ *(?:globs|paths|applyTo|alwaysApply):")
_UNQUOTED_VALUE = re.compile(
    r"(?mi)^(?P<start> *(?:(?:globs|paths|applyTo|description):|-) +)(?P<value>[^|>\s].*)$"
)
_FILE_NAME = re.compile(r"(?i)[\w.-]+\.mdc?")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Bullet:
    text: str
    line: int
    short_text: str  # with only the headings that plainly forbid, as older imports have it
    first_heading: str = ""

    @property
    def below_first_heading(self) -> str:
        return self.text.removeprefix(self.first_heading).lstrip()

    def text_in(self, project_name: str) -> str:
        """A title that only names the project limits nothing."""
        if words(project_name) and words(self.first_heading) == words(project_name):
            return self.below_first_heading
        return self.text


def normalised(text: str) -> str:
    """Text pasted from a web page or a terminal, as it would have been typed."""
    text = _COLOUR_CODE.sub("", text.lstrip("\ufeff").replace("\xa0", " "))
    return unicodedata.normalize("NFC", text)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, with lower-case keys and every scalar as text, and the body.

    The body keeps its line numbers. Raises ValueError with the cause and the fix.
    """
    text = "\n".join(normalised(text).splitlines())
    opening = _FRONT_MATTER_OPENING.match(text)
    if not opening:
        return {}, text
    closing = _FRONT_MATTER_CLOSING.search(text, opening.end(), _MAX_FRONT_MATTER_CHARS)
    if not closing:
        raise ValueError("its front matter does not end within 20,000 characters. Add a `---` line")
    fields = _parse_front_matter(text[: closing.start()])
    if not isinstance(fields, dict):
        return {}, text
    blank_lines = "\n" * text.count("\n", 0, closing.end())
    body = blank_lines + text[closing.end() :]
    return {key.lower(): value for key, value in fields.items()}, body


def joined(fields: Mapping[str, object], body: str) -> str:
    front = yaml.safe_dump(dict(fields), sort_keys=False, allow_unicode=True, width=10_000)
    return f"---\n{front}---\n\n{body}\n"


def bullets(body: str) -> Iterator[Bullet]:
    """List items outside code and comments, each with the words that it cannot stand without."""
    with_dashes = re.sub(r"(?m)^([ \t]*)•", r"\1-", body)
    tokens = MarkdownIt().disable("inline").parse(with_dashes)
    headings: dict[str, str] = {}  # those in force, by tag
    leads = [""]  # what introduces the list at each depth
    is_in_our_block = False
    for index, token in enumerate(tokens):
        if token.type == "html_block" and (marker := MARKER.match(token.content)):
            is_in_our_block = marker["side"].lower() == "begin"
        if token.type == "list_item_open":
            leads.append("")
        elif token.type == "list_item_close":
            leads.pop()
        if token.type != "inline":
            continue
        # Text stands between the tokens that open and close its heading or paragraph.
        text = one_line(redact(plain(token.content)))  # a line's end can mark a secret
        opener = tokens[index - 1]
        starts_an_item = _type_at(tokens, index - 2) == "list_item_open"
        precedes_a_list = _type_at(tokens, index + 2).endswith("list_open")
        if opener.type == "heading_open":
            headings = _with_heading(headings, opener.tag, text)
            leads[-1] = ""
        elif precedes_a_list and _introduces(text):
            leads[-1] = _as_lead(text)
        elif starts_an_item:
            bullet = _bullet(list(headings.values()), [*leads, text], _line_of(token))
            if is_in_our_block:  # its bullets were written to stand alone
                bullet = replace(bullet, text=bullet.short_text, first_heading="")
            yield bullet
        else:
            leads[-1] = ""


def lone_paragraph(body: str) -> list[Bullet]:
    """The text, if it is one paragraph under at most a heading."""
    tokens = MarkdownIt().disable("inline").parse(body)
    headings: dict[str, str] = {}
    if _type_at(tokens, 0) == "heading_open":
        headings = _with_heading({}, tokens[0].tag, one_line(redact(plain(tokens[1].content))))
        tokens = tokens[3:]
    if [token.type for token in tokens] != ["paragraph_open", "inline", "paragraph_close"]:
        return []
    text = one_line(redact(plain(tokens[1].content)))
    return [_bullet(list(headings.values()), [text], _line_of(tokens[1]))]


def _bullet(headings: list[str], parts: list[str], line: int) -> Bullet:
    """Any heading may turn a bullet into its opposite, and no list of words can tell which."""
    parts = [part for part in parts if part]
    forbidding = [heading for heading in headings if FORBIDDING.search(heading)]
    return Bullet(
        text=" ".join([*headings, *parts]),
        line=line,
        short_text=" ".join([*forbidding, *parts]),
        first_heading="".join(headings[:1]),
    )


def _parse_front_matter(text: str) -> object:
    """Editors write a rule's globs and its description unquoted, which is not YAML."""
    try:
        return _parse_yaml(text)
    except ValueError:
        if not _RULE_KEY.search(text):
            raise
    return _parse_yaml(_UNQUOTED_VALUE.sub(_quoted, text))


def _quoted(line: re.Match[str]) -> str:
    value = line["value"].partition(" #")[0].strip()
    if line["start"].lstrip().lower().startswith("description") or not _is_yaml(value):
        return line["start"] + "'" + value.replace("'", "''") + "'"
    return line[0]


def _is_yaml(value: str) -> bool:
    try:
        _parse_yaml(value)
    except ValueError:
        return False
    return True


def _parse_yaml(text: str) -> object:
    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        where = ""
        mark = getattr(error, "problem_mark", None)
        if mark:
            where = f" at line {mark.line + 1}"
        raise ValueError(
            f"its front matter is not valid YAML{where}. "
            "Indent with spaces, and put quotes around a value that holds `: `"
        ) from None


def _type_at(tokens: list[Token], index: int) -> str:
    if 0 <= index < len(tokens):
        return tokens[index].type
    return ""


def _line_of(token: Token) -> int:
    if token.map is None:
        return 0
    return token.map[0] + 1


def _with_heading(headings: dict[str, str], tag: str, text: str) -> dict[str, str]:
    """A heading ends those of its own level and below: h2 ends h2 and h3."""
    in_force = {higher: lead for higher, lead in headings.items() if higher < tag}
    if text and not _FILE_NAME.fullmatch(text):
        in_force[tag] = _as_lead(text)
    return in_force


def _introduces(text: str) -> bool:
    bare = text.strip("*_ ")
    if bare.endswith((":", "：")):
        return True
    is_a_sentence = bare.endswith((".", "!", "。"))
    return not is_a_sentence and FORBIDDING.search(bare) is not None


def _as_lead(text: str) -> str:
    return text.replace("**", "").strip(":： ") + ":"
