"""The files, branches, commands and code that the phrases of one card name."""

import re

from culi_learn.language import command_words
from culi_learn.language import rule_phrases as say
from culi_learn.language.programming import LANGUAGE_BY_ENDING
from culi_learn.system.shell import commands

_CODE_SPAN = r"`([^`]+)`"
_BACKSLASH_IN_A_PATH = r"(?<=[\w.])\\(?=\w)"
_LEAST_PLAIN_LITERAL = 8  # a shorter word is found inside too many others
_BETWEEN_ITEMS = r",? (?:or|nor|and(?: then)?|then) |, "


class Names:
    """Each method gives nothing if it does not understand every part of its phrase."""

    def __init__(self, text: str, own_files: tuple[str, ...]) -> None:
        self._spans: list[str] = []
        # Punctuation inside a code span would be taken for the end of a sentence.
        self.prose = re.sub(_CODE_SPAN, self._stand_in, text.replace("§", "").replace("’", "'"))
        self.own_files = own_files  # those that the whole card is about, if it is about some
        self.has_guessed = False

    def _stand_in(self, span: re.Match[str]) -> str:
        self._spans.append(span[1])
        return f"§{len(self._spans) - 1}"

    def spelled(self, phrase: str) -> str:
        return re.sub(r"§(\d+)", lambda mark: self._spans[int(mark[1])], phrase).strip()

    def quoted(self, phrase: str) -> str:
        return self.spelled(re.sub(say.SPAN, r"`\g<0>`", phrase))

    def globs(self, phrase: str, lead: str = "") -> list[str]:
        """`lead` is the words before the phrase, which may show that it names folders."""
        found: list[str] = []
        ends_in_folder = re.search(rf" {say.FOLDER}$", phrase, re.IGNORECASE)
        holds_files = re.search(say.BEFORE_A_FOLDER, lead, re.IGNORECASE)
        for item in re.split(_BETWEEN_ITEMS, phrase):
            bare = re.sub(rf"^(?:the|any) | (?:files?|{say.FOLDER})$", "", item, flags=re.I)
            globs = self._globs_of(bare, item, is_folder=bool(ends_in_folder))
            if not globs and holds_files and "§" in bare:
                globs = self._globs_of(bare, item, is_folder=True)
            if not globs:
                return []
            found += globs
        return found

    def _globs_of(self, bare: str, item: str, *, is_folder: bool) -> tuple[str, ...]:
        written = self.spelled(bare).strip("\"'")
        name = written.replace("\\", "/").removeprefix("./")
        is_a_path = "§" in bare or "\\" in written  # unlike "CI/CD"
        if not re.fullmatch(r"[\w.*/@{},\[\]-]+", name) or name.startswith(("/", "..", "-", "@")):
            return ()
        if is_folder and name.lower() not in ("this", "that", "other", "root", "parent", "home"):
            return (name.rstrip("/") + "/",)
        ending = name.rpartition(".")[2]
        if name == "." + ending and ending in say.FILE_ENDINGS - {"env"}:
            return ("*" + name,)
        is_file = "." in name and (ending in say.FILE_ENDINGS or name.startswith("."))
        is_in_a_folder = name.endswith("/") or (is_a_path and "/" in name)
        if name.lower() == "changelog":
            self.has_guessed = True
            return say.CHANGELOGS
        if is_file or is_in_a_folder or "*" in name or name in say.FILE_NAMES:
            return (name,)
        if re.fullmatch(r"(?:the |any )?lock ?files?", item, re.IGNORECASE):
            self.has_guessed = True
            return say.LOCK_FILES
        return ()

    def literals(self, phrase: str) -> list[str]:
        found: list[str] = []
        for item in re.split(say.OR, phrase):
            code = re.sub(r"\((?:\.\.\.|…)?\)$", "(", self.spelled(item))
            if code in say.AS_WRITTEN:
                self.has_guessed = True
                found += say.AS_WRITTEN[code]
                continue
            is_short_word = code.isalpha() and len(code) < _LEAST_PLAIN_LITERAL
            is_a_style = re.fullmatch(r"(?i)[a-z]+[_-]?case", code)  # `snake_case`
            if len(code) < 3 or is_short_word or is_a_style or is_a_command(code):
                return []
            found.append(code)
        return found

    def branches(self, phrase: str) -> list[str]:
        found: list[str] = []
        for item in re.split(say.OR, phrase):
            name = self.spelled(re.sub(r"(?i)^the | branch(?:es)?$", "", item))
            if name == "default":
                self.has_guessed = True
                found += say.MAIN_BRANCHES
            elif re.fullmatch(rf"(?i)(?:origin/)?{say.BRANCH_NAMES}", name):
                found.append(name.lower().removeprefix("origin/"))
            elif "branch" in phrase and re.fullmatch(r"[\w./*-]+", name):
                found.append(name)
            else:
                return []  # it may be a remote, or a folder
        return found

    def steps(self, phrase: str) -> list[str]:
        found: list[str] = []
        for item in re.split(say.OR, phrase):
            patterns = _looked_up(item, say.STEPS) or self._commands(item, must_be_known=True)
            if not patterns:
                return []
            found += patterns
        return list(dict.fromkeys(found))

    def tasks(self, phrase: str) -> list[str]:
        found: list[str] = []
        for item in re.split(_BETWEEN_ITEMS, phrase):
            item = re.sub(r"(?i)^run ", "", item)
            patterns = _looked_up(item, say.TASKS)
            if patterns:
                self.has_guessed = True
            patterns = patterns or self._commands(item, must_be_known=False)
            if not patterns:
                return []
            found += patterns
        return list(dict.fromkeys(found))

    def _commands(self, item: str, *, must_be_known: bool) -> tuple[str, ...]:
        """A code span, with or without words that describe it, or a few bare words."""
        span = re.fullmatch(rf"(?i)(?:run(?:ning)? |(?:[\w ]+ with ))?({say.SPAN})", item)
        if span:
            item = span[1]
        elif not _is_a_bare_command(item):
            return ()
        line = re.sub(_BACKSLASH_IN_A_PATH, "/", self.spelled(item))
        if line.startswith(("/", "-")) or (must_be_known and not is_a_command(line)):
            return ()  # a slash begins one of the agent's own commands
        patterns = []
        for words in commands(line):
            kept = [word for word in words if word not in (".", "./...")]
            if kept and kept[0] != "cd" and re.fullmatch(r"[\w .:/=@-]+", " ".join(kept)):
                patterns.append(" ".join(kept))
        return tuple(patterns)


def source_files(phrase: str) -> tuple[str, ...]:
    """The globs of a language, as in "Python code"."""
    language = re.sub(r" (?:files?|code)$", "", phrase.lower())
    endings = [ending for ending, name in LANGUAGE_BY_ENDING.items() if name == language]
    return tuple("*" + ending for ending in endings)


def is_a_command(code: str) -> bool:
    """Whether a code span reads as a shell line, and not as source code or a name."""
    program, *rest = code.split() or [""]
    if program in command_words.PROGRAMS_IN_CODE or program.endswith(".sh"):
        return True
    if not rest or program in command_words.KEYWORDS:
        return False
    return re.fullmatch(r"[a-z][a-z0-9-]*(?: [a-z-][\w:./=-]*)+", code) is not None


def _is_a_bare_command(words: str) -> bool:
    """As in "run make lint", unlike "make a backup"."""
    if not re.fullmatch(r"[a-z][\w-]*(?: [a-z-][\w:-]*){0,2}", words):
        return False
    program, *rest = words.split()
    return program in command_words.PROGRAMS_IN_CODE and command_words.ONLY_PROSE.isdisjoint(rest)


def _looked_up(item: str, table: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    for phrase, patterns in table.items():
        if re.fullmatch(phrase, item, re.IGNORECASE):
            return patterns
    return ()
