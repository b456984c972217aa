"""The files that a command of a shell line writes. Hooks use this, for the lines that may."""

import os

from culi_learn.system.edit import Edit
from culi_learn.system.shell import Command, Invocation, name_of

_MAX_FILE_CHARS = 200_000
_MOST_SOURCES = 200
_TAKE_A_VALUE = {
    "cp": "-t -S --target-directory",
    "mv": "-t -S --target-directory",
    "ln": "-t -S",
    "install": "-t -m -o -g",
    "rsync": "-e --exclude --include --filter --exclude-from",
    "touch": "-d -r -t",
    "truncate": "-s -r --size",
    "sed": "-e -f -l --expression --file",
    "perl": "-e -E -pe -ne -pie",
}
_OUTPUT_FLAGS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output"}
_CHANGE_EACH_FILE = ("rm", "unlink", "shred", "touch", "truncate")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")


def edits_of(invocation: Invocation, folder: str, *, has_run: bool) -> list[Edit]:
    """`folder` is where it runs. The paths are as they were written."""
    outputs = list(invocation.outputs)
    words = invocation.words
    if words[:1] == ["tee"]:
        appends = "-a" in words or "--append" in words
        outputs += [(path, appends) for path in _operands(words)]

    edits = []
    text = invocation.printed()
    for path, appends in outputs:
        edit = Edit(path, text or "")
        if text and not has_run:
            _compare_with_disk(edit, os.path.join(folder, path), appends=appends)
        edits.append(edit)
    if words and "--help" not in words and "--dry-run" not in words:
        edits += _by_program(words, folder)
    return edits


def _compare_with_disk(edit: Edit, file: str, *, appends: bool) -> None:
    try:
        edit.is_new_file = not os.path.lexists(file)
        if not appends and os.path.isfile(file):
            with open(file, encoding="utf-8", errors="replace") as old:
                edit.old_text = old.read(_MAX_FILE_CHARS)
    except (OSError, ValueError):
        pass  # then all of the text counts as new


def _by_program(words: Command, folder: str) -> list[Edit]:
    program = words[0]
    if program == "git":
        only_the_index = "--cached" in words or "-n" in words
        if words[1:2] in (["rm"], ["mv"]) and not only_the_index:
            return _by_program(words[1:], folder)
        return []
    if program in ("sed", "gsed", "perl"):
        return _edited_in_place(words)

    paths = []
    if program in _CHANGE_EACH_FILE:
        paths = _operands(words)
    elif program in _COPIERS:
        paths = _copied(words, folder)
    elif program in _OUTPUT_FLAGS:
        paths = _values(words, _OUTPUT_FLAGS[program])
    elif program == "dd":
        paths = [word.removeprefix("of=") for word in words if word.startswith("of=")]
    elif program == "find":
        paths = _changed_by_find(words)
    return [Edit(path) for path in paths if path != "-"]


def _operands(words: Command) -> list[str]:
    take_a_value = _TAKE_A_VALUE.get(words[0].replace("gsed", "sed"), "").split()
    operands: list[str] = []
    for at in range(1, len(words)):
        if words[at] == "--":
            return operands + words[at + 1 :]
        if words[at] and not words[at].startswith("-") and words[at - 1] not in take_a_value:
            operands.append(words[at])
    return operands


def _values(words: Command, flags: str) -> list[str]:
    names = flags.split()
    values = []
    for at in range(1, len(words)):
        name, _, value = words[at].partition("=")
        if words[at - 1] in names:
            values.append(words[at])
        elif name in names and value:
            values.append(value)
    return values


def _copied(words: Command, folder: str) -> list[str]:
    """The copies, and for a move also the files that go."""
    sources = _operands(words)
    targets = []
    if words[0] != "rsync":
        targets = _values(words, "-t --target-directory")
    if targets:
        target = targets[0] + "/"
    elif len(sources) > 1:
        target = sources.pop()
    else:
        return []
    if words[0] == "rsync" and (":" in target or "-n" in words):
        return []  # another machine, or a dry run

    paths = [target]
    if len(sources) > 1 or target.endswith("/") or os.path.isdir(os.path.join(folder, target)):
        names = [name_of(source.rstrip("/")) for source in sources[:_MOST_SOURCES]]
        paths = [os.path.join(target, name) for name in names]
    if words[0] == "mv":
        paths += sources
    return paths


def _edited_in_place(words: Command) -> list[Edit]:
    if not any(map(_is_in_place_flag, words[1:])):
        return []
    if words[0] == "perl":
        flags = " ".join({word for word in words[1:8] if word[:1] == "-" and word[-1] in "eE"})
    else:
        flags = "-e --expression"
    scripts = _values(words, flags)
    given = set(scripts)
    files = [word for word in _operands(words) if word not in given]
    if not scripts and "-f" not in words and files:
        scripts = [files.pop(0)]
    halves = [_old_and_new(script) for script in scripts]
    old = "\n".join(half[0] for half in halves)
    new = "\n".join(half[1] for half in halves)
    return [Edit(path, new, old) for path in files]


def _is_in_place_flag(word: str) -> bool:
    if word.startswith("--"):
        return word.startswith("--in-place")
    before, has_flag, _ = word.partition("i")
    return word.startswith("-") and bool(has_flag) and not before.strip("-0npErlsuz7")


def _old_and_new(script: str) -> tuple[str, str]:
    """What a `sed` script looks for and what it puts in, as far as that is plain."""
    command = script.lstrip("0123456789,$ ")
    if command.startswith("/"):  # an address
        command = command[1:].replace("\\/", "").partition("/")[2].lstrip()
    if command.startswith(("a", "i", "c")):
        return "", command[1:].replace("\\", "")
    if not command.startswith("s") or len(command) < 2:
        return "", ""
    mark = command[1]
    parts = command[2:].replace("\\" + mark, "\0").split(mark)
    parts = [part.replace("\\", "").replace("\0", mark) for part in parts]
    return "\n".join(parts[0::3]), "\n".join(parts[1::3])


def _changed_by_find(words: Command) -> list[str]:
    """Each folder that it searches, or the names that it looks for there."""
    action = []
    if "-exec" in words:
        action = words[words.index("-exec") + 1 :]
    edits_in_place = action[:1] in (["sed"], ["perl"]) and any(map(_is_in_place_flag, action))
    if not ("-delete" in words or action[:1] == ["rm"] or edits_in_place):
        return []
    folders = []
    for word in words[1:_MOST_SOURCES]:
        if word.startswith(("-", "(", "!")):
            break
        folders.append(word)
    names = _values(words, "-name -iname")[:1]
    if not names or {"!", "-not", "-prune"}.intersection(words):
        return folders
    return [os.path.join(folder, names[0]) for folder in folders]
