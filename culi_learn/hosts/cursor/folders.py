"""Which folder a transcript's workspace is. Only the name of its own folder hints at that."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from culi_learn.hosts.cursor import TRANSCRIPTS, slug_words
from culi_learn.system import paths, quick_json

_TRUST_NOTE = ".workspace-trusted"  # the command line writes the path there
_MOST_LEVELS = 20


class Workspace(NamedTuple):
    folder: str = ""
    is_a_guess: bool = False  # its letters and digits are right, but maybe not what parts them


def workspace_of(transcript: str) -> Workspace:
    kept_in = [folder.parent for folder in Path(transcript).parents if folder.name == TRANSCRIPTS]
    if not kept_in:
        return Workspace()
    noted = quick_json.read(str(kept_in[0] / _TRUST_NOTE)).get("workspacePath")
    if isinstance(noted, str) and noted:
        return Workspace(noted)
    folder = _spelled_like(slug_words(kept_in[0].name), has_a_drive=paths.is_windows(transcript))
    return Workspace(folder, is_a_guess=True)


def _spelled_like(words: list[str], *, has_a_drive: bool) -> str:
    top = os.sep
    if has_a_drive and words:
        top = f"{words.pop(0).upper()}:{os.sep}"
    reached = _folders_on_the_way(top, words, _MOST_LEVELS)
    folder, rest = min(reached, key=lambda found: len(found[1]))
    if rest:  # it is gone
        return os.path.join(folder, "-".join(rest))
    return folder


def _folders_on_the_way(
    folder: str, words: list[str], levels: int
) -> Iterator[tuple[str, list[str]]]:
    """Each folder whose path gives the first of the words, with those that are left."""
    yield folder, words
    if not levels:
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        own = slug_words(name)
        if os.path.normcase("-".join(own)) != os.path.normcase("-".join(words[: len(own)])):
            continue
        path = os.path.join(folder, name)
        could_go_round = not own and os.path.islink(path)
        if os.path.isdir(path) and not could_go_round:
            yield from _folders_on_the_way(path, words[len(own) :], levels - 1)
