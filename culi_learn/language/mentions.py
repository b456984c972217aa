"""The commands and files that a card's text mentions. They stand in for a model's triggers."""

import re

from culi_learn.language.command_words import PROGRAMS
from culi_learn.language.developer_tools import ALSO_WORDS, BUILD_TOOLS
from culi_learn.language.programming import LANGUAGE_BY_ENDING
from culi_learn.language.words import words

_CODE_SPAN = re.compile(r"`([^`]+)`")
_COMMAND = re.compile(r"(?:\./)?(?:[\w-]+/)*([a-z][\w-]*(?:\.sh)?)((?: [a-z][\w:-]*(?= |$)){0,2})")
_PATH = re.compile(r"(?<![^\s`(\"'])[\w.*{},/-]*[\w*}/]")
_FILE_ENDINGS = {
    *LANGUAGE_BY_ENDING,
    *".md .mdx .json .yaml .yml .toml .sql .css .scss .html .sh .env .lock .txt .proto".split(),
}
_TOOLS = (PROGRAMS | BUILD_TOOLS) - ALSO_WORDS
_PASS_ON = ("run", "exec", "pr", "compose")  # the word after one of these says what is done
# The steps that people name in a word.
_STEPS = {
    r"\bcommit(?:s|ted|ting)?\b|コミット|提交|커밋|коммит": "git commit",
    r"\bpush(?:es|ed|ing)?\b|プッシュ|推送|푸시": "git push",
    r"\bpull requests?\b|\bprs?\b": "gh pr create",
    r"\brebas(?:e|ing)\b": "git rebase",
    r"\bstash": "git stash",
}
_KINDS_OF_FILE = {
    r"\btests?\b|テスト|测试|테스트|тест": ("*test*", "*.spec.*"),
    r"\bmigrations?\b": ("migrations/",),
    r"\b(?:docs|documents?|documentation|readme)\b": ("*.md", "*.mdx"),
    r"\bchangelog\b": ("CHANGELOG*",),
}


def commands_in(text: str) -> list[str]:
    """As patterns."""
    found = []
    for span in _CODE_SPAN.findall(text):
        found += _pattern_in(span)
    prose = _CODE_SPAN.sub(" ", text).casefold()
    found += [word for word in words(prose) if word in _TOOLS]
    found += [step for wording, step in _STEPS.items() if re.search(wording, prose)]
    return list(dict.fromkeys(found))


def _pattern_in(span: str) -> list[str]:
    command = _COMMAND.match(span)
    if command is None or span[command.end() : command.end() + 1] not in ("", " "):
        return []
    program = command[1]
    arguments = command[2].split()
    if " " not in span and program not in _TOOLS:
        return []  # a name in the code
    if arguments and arguments[0] not in _PASS_ON:
        del arguments[1:]
    return [" ".join([program, *arguments])]


def paths_in(text: str) -> list[str]:
    """As globs."""
    found = []
    for word in _PATH.findall(text):
        name = word.rpartition("/")[2]
        ending = "." + name.rpartition(".")[2]
        is_a_file = "." in name and ending in _FILE_ENDINGS
        is_a_folder = word.endswith("/") or ("/" in word and f"`{word}`" in text)
        is_a_glob = "*." in word or "/*" in word
        is_elsewhere = word.startswith(("/", ".."))
        if name == ending and is_a_file:
            found.append(f"*{ending}")
        elif (is_a_file or is_a_folder or is_a_glob) and not is_elsewhere:
            found.append(word)
    lowered = text.casefold()
    for wording, globs in _KINDS_OF_FILE.items():
        if re.search(wording, lowered):
            found += globs
    named = set(words(text)) - {"go", "c"}  # these two are ordinary words too
    found += [f"*{ending}" for ending, name in LANGUAGE_BY_ENDING.items() if name in named]
    return list(dict.fromkeys(found))
