"""The backup file: JSON, with its format's version and a checksum."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import msgspec

from culi_learn.share.backup import cleaning, collecting
from culi_learn.share.backup.contents import Contents
from culi_learn.store.database import copy_of_file
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home, write_atomic

_FORMAT = "culi-learn backup"
_VERSION = 1
_MOST_MB = 200
_HEAD_BYTES = 200
_SQLITE = b"SQLite format 3\0"
_ANOTHER = "Copy it again, or make a new one with `culi backup FILE`."


def check_target(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'culi-backup.json'}.")
    if not path.resolve().parent.is_dir():
        raise UsageError(f"There is no folder {path.resolve().parent}. Create it, or name another.")
    if not path.exists():
        return
    if not path.is_file() or (path.stat().st_size and not _begins_as_ours(path)):
        raise UsageError(f"{path} exists and is no backup, so it is left alone. Name another file.")


def write(path: Path, contents: Contents) -> None:
    check_target(path)
    try:
        # Redacted again: the release that stored a card may have known fewer kinds of key.
        plain = msgspec.to_builtins(_checked(msgspec.to_builtins(contents)))
    except (ValueError, msgspec.ValidationError) as error:
        raise CuliError(
            f"No backup was written, since it could not be restored: {error}. "
            "Edit or forget that card, then run this again."
        ) from error
    document = {"format": _FORMAT, "version": _VERSION, "sha256": _checksum(plain)}
    text = json.dumps(document | {"contents": plain}, indent=1) + "\n"
    try:
        write_atomic(os.path.realpath(path), text.encode(), durable=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Name another.") from error


def read(path: Path) -> Contents:
    """A backup, or the copy of a database that was kept before a migration."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file. Name one that `culi backup FILE` wrote.")
    if path.stat().st_size > _MOST_MB * 1_000_000:
        raise UsageError(f"{path} is over {_MOST_MB} MB, the limit for a backup. Check the name.")
    try:
        if _head(path).startswith(_SQLITE):
            plain = _in_database(path)
        else:
            plain = _in_json(path)
        return _checked(plain)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"{path} is damaged ({str(error)[:200]}). {_ANOTHER}") from error


def _checked(plain: Any) -> Contents:
    return cleaning.cleaned(msgspec.convert(plain, Contents))


def _in_database(path: Path) -> Any:
    with copy_of_file(str(path.resolve())) as db:
        no_files = Home(os.devnull)  # so the exclusions are the database's own
        return msgspec.to_builtins(collecting.contents_of(no_files, db))


def _in_json(path: Path) -> Any:
    foreign = UsageError(f"{path} is no culi-learn backup. Name one that `culi backup FILE` wrote.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        if _begins_as_ours(path):
            raise ValueError("it is cut short, or no longer JSON") from error
        raise foreign from error
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise foreign
    version = document.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise UsageError(
            f"{path} was written by a newer release (version {version}; this one reads up to "
            f"{_VERSION}). Upgrade culi-learn, then restore it."
        )
    if version != _VERSION:
        raise ValueError("it has no version")
    if document.get("sha256") != _checksum(document.get("contents")):
        raise ValueError("it has changed since it was written")
    return document.get("contents")


def _checksum(plain: object) -> str:
    """Of the values, so that other line ends or indents do no harm."""
    return hashlib.sha256(json.dumps(plain, sort_keys=True, allow_nan=False).encode()).hexdigest()


def _begins_as_ours(path: Path) -> bool:
    return f'"{_FORMAT}"'.encode() in _head(path)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)
