"""Globs on a project's paths, and on branch names. Hooks use this, and `fnmatch` imports `re`."""

from culi_learn.system.paths import fold

_MOST_ALTERNATIVES = 32
_SPECIAL = "*?[]{},/\\"


def matches_path(glob: str, path: str) -> bool:
    """As in `.gitignore`: a glob that matches a folder matches all below it, and one with no slash
    but at its end matches a name at any depth. `path` is relative to the project."""
    names = fold(path).split("/")
    for alternative in _alternatives(fold(glob).replace("\\", "/")):
        parts = alternative.removeprefix("./").strip("/").split("/")
        if "/" not in alternative.rstrip("/"):
            parts.insert(0, "**")
        if _starts_with(parts, names):
            return True
    return False


def matches_name(glob: str, name: str) -> bool:
    """`*` is any text, slashes included, `?` any character and `[a-c]` one of a set."""
    first, *later = glob.split("*")
    at = _end_of(first, name, 0)
    if at < 0 or not later:
        return at == len(name)
    last = later.pop()
    for piece in later:
        ends = (_end_of(piece, name, start) for start in range(at, len(name) + 1))
        at = next((end for end in ends if end >= 0), -1)
        if at < 0:
            return False
    return any(_end_of(last, name, start) == len(name) for start in range(at, len(name) + 1))


def longest_literal(glob: str) -> str:
    """Text that each matching path holds, for a quick first look."""
    pieces = [""]
    depth = 0
    for char in glob.removeprefix("./"):
        if char in "[{":
            depth += 1
        if char in _SPECIAL or depth:
            pieces.append("")
        else:
            pieces[-1] += char
        if char in "]}" and depth:
            depth -= 1
    return max(pieces, key=len)


def _alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) < _MOST_ALTERNATIVES:
        text = waiting.pop()
        before_end, has_end, after = text.partition("}")
        before, has_start, choices = before_end.rpartition("{")
        if has_start and has_end:
            waiting += [before + choice + after for choice in choices.split(",")]
        else:
            done.append(text)
    return done


def _starts_with(parts: list[str], names: list[str]) -> bool:
    reached = {0}  # how many of the names the parts so far can have matched
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _is_named(part, names[at])}
        if not reached:
            return False
    return True


def _is_named(part: str, name: str) -> bool:
    return part == name or matches_name(part, name)  # a route's folder may be called `[id]`


def _end_of(piece: str, name: str, at: int) -> int:
    """Where a piece without `*` ends if it matches at this point of the name, else -1."""
    position = 0
    while position < len(piece):
        if at == len(name):
            return -1
        closer = piece.find("]", position + 2)
        if piece[position] == "[" and closer > 0:
            if not _is_in_set(name[at], piece[position + 1 : closer]):
                return -1
            position = closer
        elif piece[position] not in ("?", name[at]):
            return -1
        position += 1
        at += 1
    return at


def _is_in_set(char: str, members: str) -> bool:
    if members[0] in "!^" and len(members) > 1:
        return not _lists(members[1:], char)
    return _lists(members, char)


def _lists(members: str, char: str) -> bool:
    at = 0
    while at < len(members):
        first = last = members[at]
        if members[at + 1 : at + 2] == "-" and at + 2 < len(members):
            at += 2
            last = members[at]
        if first <= char <= last:
            return True
        at += 1
    return False
