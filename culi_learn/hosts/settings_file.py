"""A host's JSON settings, as the person keeps them."""

import errno
import os
import stat
from typing import Any

from culi_learn.documents import json_text
from culi_learn.hosts.installation import ReadOnly
from culi_learn.system import files
from culi_learn.system.errors import UsageError


class SettingsFile:
    def __init__(self, path: str, *, allows_comments: bool) -> None:
        self.path = path
        self._allows_comments = allows_comments
        try:
            self._data = files.read(path)
            self._text = (self._data or b"").decode()
        except OSError as error:
            raise self.refusal(f"it cannot be read ({error.strerror})") from None
        except UnicodeDecodeError:
            raise self.refusal("it is not UTF-8 text") from None

    def parse(self) -> dict[str, Any]:
        try:
            settings = json_text.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"it is not valid JSON ({error})") from None
        if not self._allows_comments and json_text.comments(self._text):
            raise self.refusal("it has comments, so its agent would run no hook from it")
        if not isinstance(settings, dict):
            raise self.refusal("it must be an object")
        return settings

    def save(self, settings: dict[str, Any], *, to_paste: str) -> None:
        data = json_text.rewrite(self._text, settings).encode(errors="backslashreplace")
        save_unless_read_only(self.path, old=self._data, new=data, to_paste=to_paste)

    def refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self.path} was left as it is: {cause}. Mend it, then run this again.")


def save_unless_read_only(
    path: str, *, old: bytes | None, new: bytes | None, to_paste: str
) -> None:
    # Replacing needs only the folder's permission, but the file's mode is the person's wish.
    if old is not None and not os.stat(path).st_mode & stat.S_IWUSR:
        raise ReadOnly(path, to_paste)
    try:
        files.replace(path, old=old, new=new)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY):
            raise ReadOnly(path, to_paste) from None
        raise
