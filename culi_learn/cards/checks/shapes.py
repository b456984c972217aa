"""The shapes of sentence that give a check. All of a sentence must fit, or it gives none."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from culi_learn.cards.checks.naming import Names, source_files
from culi_learn.language import rule_phrases as say
from culi_learn.store.check import Check


@dataclass(frozen=True)
class Reading:
    check: Check
    is_whole: bool = True  # the rule has no condition that the check leaves out
    is_exact: bool = True  # the rule names all that is in the check: nothing is "the usual"


def _list_of(item: str) -> str:
    return rf"(?:{item})(?:{say.OR}(?:{item})){{0,5}}"


_STEP = "|".join([*say.STEPS, rf"(?:run(?:ning)? )?{say.SPAN}"])
_STEPS = rf"(?:(?:you|we) )?(?P<steps>{_list_of(_STEP)})"
_BRANCH = rf"(?:the )?(?:{say.BRANCH_NAMES}|{say.SPAN}|default(?= branch))(?: branch(?:es)?)?"
_BRANCHES = rf"(?P<branches>{_list_of(_BRANCH)})"
_A_BRANCH = r"(?:an? |its own )?(?:(?:new|feature|separate|topic|dedicated) )*branch(?:es)?"
_PATH = rf"(?:the |any )?[^\s,]+(?: files?| code| {say.FOLDER})?"
_FILES = r"(?:(?:the |any |all )?(?:(?:auto-?)?generated |source )?(?:files?|code)|anything)"
_MORE_PATHS = rf"(?:(?:,? (?:or|and) |, ){_PATH}){{0,5}}"
_PATHS = rf"(?:{_FILES} )?(?:{say.INSIDE} )?(?P<paths>{_PATH}{_MORE_PATHS})"
_EDITING = rf"(?:(?:{say.BY_HAND}|manual|direct) )?{say.EDITING}(?: or \w+)?"
_CODE = rf"(?P<code>{_list_of(f'{say.SPAN}|[a-z]+[.][a-z]+')})(?: calls?| statements?| types?)?"
_USING = r"(?:us(?:e|ing)|add(?:ing)?|leav(?:e|ing)|writ(?:e|ing)|put(?:ting)?|call(?:ing)?)"
_TASKS = r"(?P<tasks>[^:]{1,120}?)"
_RUN = r"(?:(?:re-?)?run(?:ning)? )?"
_BEFORE = r"(?:(?:locally|first) )?(?:before|prior to)"
_UPDATE = r"(?:updat(?:e|ing)|edit|bump|add(?:ing)? (?:an? (?:entry|line|note) (?:to|in)|an?))"
_CHANGED = rf"{_UPDATE} (?:the )?(?P<changed>\S+)(?: entry| file)?"
_NOT_TO_BE = r"(?:must|should|may|is|are)(?: not| never|n't)(?: to)? be"


def _files(found: re.Match[str], names: Names) -> Check:
    return Check(path=_globs(found, names))


def _globs(found: re.Match[str], names: Names) -> list[str]:
    return names.globs(found["paths"], lead=found.string[: found.start("paths")])


def _code_in_files(found: re.Match[str], names: Names) -> Check:
    literals = names.literals(found["code"])
    if not literals:
        return Check()
    if found.groupdict().get("paths"):
        globs = _globs(found, names) or source_files(found["paths"])
        return Check(path=globs, contains=literals)
    return Check(path=names.own_files, contains=literals)


def _on_a_named_branch(found: re.Match[str], names: Names) -> Check:
    branches = names.branches(found["branches"])
    if not branches:
        return Check()
    steps = names.steps(found.groupdict().get("steps") or "commit")
    if "gh pr create" in steps:
        return Check()  # its branch is the one that it goes to
    return Check(pattern=steps, on_branch=branches)


def _on_a_main_branch(found: re.Match[str], names: Names) -> Check:
    names.has_guessed = True
    return Check(pattern=["git commit"], on_branch=say.MAIN_BRANCHES)


def _after_a_task(found: re.Match[str], names: Names) -> Check:
    tasks = names.tasks(found["tasks"])
    if not tasks:
        return Check()
    return Check(pattern=names.steps(found["steps"]), unless_ran=tasks)


def _after_a_change(found: re.Match[str], names: Names) -> Check:
    globs = names.globs(found["changed"])
    if not globs:
        return Check()
    return Check(pattern=names.steps(found["steps"]), unless_changed=globs)


def _with_a_flag(found: re.Match[str], names: Names) -> Check:
    flag = names.spelled(found["flag"])
    if not re.fullmatch(r"--?[\w-]+", flag):
        return Check()
    if not found.groupdict().get("steps"):
        return Check(pattern=say.FLAGS.get(flag, ()))
    return Check(pattern=[f"{step} {flag}" for step in names.steps(found["steps"])])


def _without_a_flag(found: re.Match[str], names: Names) -> Check:
    flag = names.spelled(found["flag"])
    if not re.fullmatch(r"--[\w=-]+", flag):
        return Check()  # a short one may be joined to others
    return Check(pattern=names.steps(found["steps"]), lacks=[flag])


def _step(found: re.Match[str], names: Names) -> Check:
    has_condition = found["condition"] and not re.search(say.PERMISSION, found["condition"], re.I)
    if has_condition or "§" in found["steps"]:
        return Check()  # a command that is spelled out is read with the rest of its card
    return Check(pattern=names.steps(found["steps"]))


_NEVER = say.NEVER
_ALWAYS = say.ALWAYS
_FLAG = rf"(?:the )?(?P<flag>{say.SPAN}|--[\w-]+)(?: flag)?"
# Each has words of which a sentence needs one, so that most are never compiled or tried.
_SHAPES: tuple[tuple[str, str, Callable[[re.Match[str], Names], Check]], ...] = (
    ("before|prior", rf"{_ALWAYS}{_CHANGED} {_BEFORE} {_STEPS}", _after_a_change),
    ("each|every", rf"{_ALWAYS}{_CHANGED} (?:with|in|for) {_STEPS}", _after_a_change),
    ("before", rf"before {_STEPS},? {_ALWAYS}{_CHANGED}", _after_a_change),
    ("without|before", rf"{_NEVER} {_STEPS} (?:without|before) {_CHANGED}", _after_a_change),
    (
        "without|before|until",
        rf"{_NEVER} {_STEPS} (?:without|before|until) (?:first )?{_RUN}{_TASKS}(?: pass(?:es)?)?",
        _after_a_task,
    ),
    ("before", rf"before {_STEPS}[,:]? {_ALWAYS}{_RUN}{_TASKS}", _after_a_task),
    (
        "before|prior",
        rf"{_ALWAYS}(?:(?:make sure|ensure)(?: that)? )?{_RUN}{_TASKS}"
        rf"(?: (?:must |should )?(?:pass(?:es)?|be run))? {_BEFORE} {_STEPS}",
        _after_a_task,
    ),
    (
        "commit|push|§",
        rf"{_NEVER} (?:direct(?:ly)? )?{_STEPS}(?: {say.BY_HAND})? (?:to|on|onto|into) {_BRANCHES}",
        _on_a_named_branch,
    ),
    ("work", rf"{_NEVER} work(?:ing)?(?: directly)? on {_BRANCHES}", _on_a_named_branch),
    (
        "branch",
        rf"{_ALWAYS}(?:commit|work)(?: \w+){{0,2}} (?:on|to|in) {_A_BRANCH}"
        rf"(?:,? (?:not|never|rather than|instead of)(?: directly)?(?: on| to)? {_BRANCH})?",
        _on_a_main_branch,
    ),
    (
        "branch",
        rf"{_ALWAYS}(?:(?:create|make|use|start|switch to) {_A_BRANCH}|branch(?: off {_BRANCH})?)"
        r"(?: first)?(?: before (?:you )?commit(?:ting)?| for (?:every|each|all) \w+)?",
        _on_a_main_branch,
    ),
    ("without", rf"{_NEVER} {_STEPS} without {_FLAG}", _without_a_flag),
    ("--|§", rf"{_NEVER} {_STEPS} (?:with|using) {_FLAG}", _with_a_flag),
    ("--|§", rf"{_NEVER} (?:(?:us(?:e|ing)|pass(?:ing)?) )?{_FLAG}", _with_a_flag),
    (" in ", rf"{_NEVER} (?:{_USING} )?{_CODE} in {_PATHS}", _code_in_files),
    ("^in ", rf"in {_PATHS}[,:] {_NEVER} (?:{_USING} )?{_CODE}", _code_in_files),
    (
        " in ",
        rf"{_ALWAYS}use [^,]{{1,40}}?,? (?:not|never|instead of|rather than) {_CODE},? in {_PATHS}",
        _code_in_files,
    ),
    ("§|[.]", rf"{_NEVER} (?:{_USING} )?{_CODE}", _code_in_files),
    (
        "§",
        rf"{_ALWAYS}use [^,]{{1,40}}?,? (?:not|never|instead of|rather than) {_CODE}",
        _code_in_files,
    ),
    (say.EDITING, rf"{_NEVER} {_EDITING} {_PATHS}", _files),
    (" be ", rf"{_PATHS} {_NOT_TO_BE} {_EDITING}", _files),
    (say.UNTOUCHABLE, rf"(?:treat )?{_PATHS} (?:is|are|as) {say.UNTOUCHABLE}", _files),
    ("leave", rf"leave {_PATHS} (?:alone|untouched)", _files),
    (
        "generated",
        rf"{_PATHS} (?:is|are) (?:auto-?)?generated(?: [^,:]{{1,40}}?)?[,:]? (?:so |and )?"
        rf"{_NEVER} {_EDITING}(?: it| them)?",
        _files,
    ),
    ("commit|push|amend|pr|request", rf"{_NEVER} {_STEPS}", _step),
)
_END = (
    rf"{say.HARMLESS_END}(?:,? {say.REASON}|,? (?P<condition>{say.CONDITION}.*|{say.PERMISSION})"
    r"|[,:] (?:and )?(?:use|run|edit|change|open|create|regenerate|make|always) .*)?"
)


@cache
def _compiled(*parts: str) -> re.Pattern[str]:
    return re.compile("".join(parts), re.IGNORECASE)


def readings(sentence: str, names: Names) -> Iterator[Reading]:
    """Of each shape that fits, the more specific first."""
    for sign, shape, make_check in _SHAPES:
        if not _compiled(sign).search(sentence):
            continue
        found = _compiled(say.OPENING, shape, _END).fullmatch(sentence)
        if not found:
            continue
        names.has_guessed = False
        check = make_check(found, names)
        if check:
            yield Reading(check, is_whole=not found["condition"], is_exact=not names.has_guessed)
