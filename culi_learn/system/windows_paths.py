"""The ways in which programs on Windows write a path. It works on any system."""

import ntpath


def plain(path: str) -> str:
    """With backslashes and a drive or a share, in its own case."""
    return ntpath.normpath(_without_prefix(path))


def joined(folder: str, path: str) -> str:
    return ntpath.normpath(ntpath.join(_without_prefix(folder), _without_prefix(path)))


def _without_prefix(path: str) -> str:
    slashed = path.replace("\\", "/")
    if slashed[:8].upper() == "//?/UNC/":
        return "//" + slashed[8:]
    if slashed.startswith(("//?/", "//./")) and slashed[5:6] == ":":
        return _on_drive(slashed[4], slashed[6:])
    if not path.startswith("/"):
        return path
    # `/c/work` is Git Bash's, `/cygdrive/c/work` Cygwin's, and `/c:/work` a URI's.
    first, _, rest = slashed.removeprefix("/cygdrive")[1:].partition("/")
    letter = first.removesuffix(":")
    if len(letter) == 1 and letter.isascii() and letter.isalpha():
        return _on_drive(letter, rest)
    return path


def _on_drive(letter: str, rest: str) -> str:
    return f"{letter.upper()}:/{rest.lstrip('/')}"
