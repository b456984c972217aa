"""Read a prompt such as `culi: approve c1a2b3c`. Hooks act on it, and readers leave it out."""

from culi_learn.system.markers import COMMAND_WORD

_MOST_IDS = 50
_MOST_CHARS = 2000
_AROUND_A_WORD = "`'\"“”‘’[]()<>【】「」.。!?;:"
_FLAG_MARKS = ("-", "—", "–")  # some keyboards turn two hyphens into a dash


class Form:
    """`changes` says that only a person may give it."""

    def __init__(self, usage: str, *, changes: bool, least: int = 0, most: int = 0) -> None:
        self.usage = usage
        self.changes = changes
        self.word_counts = range(least, most + 1)


# Each runs the `culi` command of its name, with the flags that were typed.
FORMS = {
    "cards": Form("cards [WORD]", changes=False, most=1),
    "why": Form("why [ID]", changes=False, most=1),
    "approve": Form("approve ID…", changes=True, least=1, most=_MOST_IDS),
    "reject": Form("reject ID…", changes=True, least=1, most=_MOST_IDS),
    "guard": Form("guard ID [--off]", changes=True, most=1),
    "sync": Form("sync [--yes]", changes=True),
}


class Command:
    """What looks like a command. Only one that `is_valid` can be run."""

    def __init__(self, name: str, words: list[str], flags: list[str]) -> None:
        self.name = name
        self.words = words
        self.flags = flags

    @property
    def is_valid(self) -> bool:
        if self.name not in FORMS or len(self.words) not in FORMS[self.name].word_counts:
            return False
        if "--help" in self.flags or "-h" in self.flags:
            return False
        return len(self.words) == 1 or all(map(_is_like_an_id, self.words))

    @property
    def arguments(self) -> list[str]:
        return [self.name, *self.words, *self.flags]


def addressed_to_us(prompt: str) -> str | None:
    """What follows a leading `culi:`, if there is one."""
    start = prompt.lstrip().lstrip("\ufeff`").lstrip()
    if start[: len(COMMAND_WORD)].lower() != COMMAND_WORD:
        return None
    rest = start[len(COMMAND_WORD) :].lstrip()
    if not rest.startswith((":", "：")):
        return None
    return rest[1:].strip()


def command_in(prompt: str) -> Command | None:
    """None for any other prompt, also for a sentence that begins with `culi:`."""
    text = addressed_to_us(prompt)
    if text is None or len(text) > _MOST_CHARS:
        return None
    text, flag_text = _cut_at_first_flag(text)
    words = _plain_words(text)
    if not words:
        return Command("", [], [])
    name = words.pop(0)
    if any(map(_is_like_an_id, words)):
        words = [word for word in words if word != "and"]
    if not _is_like_a_command(name, words):
        return None
    try:
        return Command(name, words, _flags(flag_text))
    except ValueError:  # a quotation mark is left open
        return Command("", [], [])


def _cut_at_first_flag(text: str) -> tuple[str, str]:
    for position in range(1, len(text) - 1):
        starts_a_word = text[position - 1].isspace() and not text[position + 1].isspace()
        if starts_a_word and text[position] in _FLAG_MARKS:
            return text[:position], text[position:]
    return text, ""


def _plain_words(text: str) -> list[str]:
    from unicodedata import normalize

    text = normalize("NFKC", text).lower().replace(",", " ").replace("、", " ")
    words = [word.strip(_AROUND_A_WORD) for word in text.split()]
    return [word for word in words if word]


def _flags(text: str) -> list[str]:
    if not text:
        return []
    import shlex

    text = text.rstrip("`").replace("“", '"').replace("”", '"')
    flags = []
    for word in shlex.split(text):
        if word.startswith(_FLAG_MARKS[1:]):
            word = "--" + word[1:]
        flags.append(word)
    return flags


def _is_like_a_command(name: str, words: list[str]) -> bool:
    if not name.isascii():  # a whole sentence, in a script that has no spaces
        return False
    if len(words) <= 1 or all(map(_is_like_an_id, words)):
        return True
    return name in FORMS and _is_like_an_id(words[0])


def _is_like_an_id(word: str) -> bool:
    is_hexadecimal = not word.strip("0123456789abcdef")
    has_a_digit = any(char.isdigit() for char in word)
    return word.isascii() and len(word) > 2 and (is_hexadecimal or has_a_digit)
