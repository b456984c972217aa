"""Tell a project's own source from its secrets, its generated files and other people's code."""

import re
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from culi_learn.hosts.instructions import is_for_an_agent
from culi_learn.system.git import Git

_SECRET = re.compile(
    r"(?i)(?:^|/)(?:\.env[^/]*|\.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|kubeconfig|service.?account[^/]*\.json)$"
    r"|(?:^|[/._-])(?:secrets?|credentials?)(?:$|[/._-])|(?:^|/)\.(?:ssh|aws|gnupg|kube)/"
    r"|\.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|gpg|asc|ovpn|tfvars|tfstate)(?:\.\w+)?$"
)
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third[_-]?party|node_modules|bower_components|site-packages"
    r"|\.yarn|\.?venv|(?-i:Pods))/"
)
_GENERATED = re.compile(
    r"(?:^|/)(?:dist|_*generated_*|__snapshots__|\.next)/"
    r"|[._](?:min\.(?:js|css)|(?:js|css)\.map|pb\.\w+|pb2(?:_grpc)?\.pyi?|g\.dart|snap"
    r"|generated\.\w+|gen\.(?:go|ts))$"
)
_LOCK = re.compile(r"(?:\.lockb?|-lock\.(?:json|yaml)|npm-shrinkwrap\.json|(?:^|/)go\.sum)$")
_GENERATED_HEADER = re.compile(
    r"(?im)^\W*(?:.*@generated\b|.*\bgenerated\b.*\bdo not (?:edit|modify)"
    r"|(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically |-)?generated\b"
    r"|this (?:file|code) (?:is|was|has been) generated\b)"
)
_HEADER_CHARS = 600
_HEADER_LINES = 8
_OUR_FOLDER = re.compile(r"(?:^|/)\.culi/")


class Kind(StrEnum):
    GENERATED = "generated"
    VENDORED = "vendored"


class NotHandwritten(NamedTuple):
    kind: Kind
    named_as: str  # the folder, file or glob that stands for it in the facts


_ATTRIBUTES = {"linguist-generated": Kind.GENERATED, "linguist-vendored": Kind.VENDORED}


def is_secret(path: str) -> bool:
    return _SECRET.search(path) is not None


def is_lock(path: str) -> bool:
    return _LOCK.search(path) is not None


def is_agent_file(path: str) -> bool:
    """What agents are told. We write some of it, so none of it is a fact about the repository."""
    return is_for_an_agent(path) or _OUR_FOLDER.search(path) is not None


def says_generated(text: str) -> bool:
    header = text[:_HEADER_CHARS].split("\n")[:_HEADER_LINES]
    return _GENERATED_HEADER.search("\n".join(header)) is not None


def not_handwritten(git: Git, paths: Collection[str]) -> dict[str, NotHandwritten]:
    """The paths that their names or git's attributes show to be generated or vendored."""
    found = {}
    for path in paths:
        by_name = _judge_by_name(path)
        if by_name:
            found[path] = by_name
    asked = "".join(f"{path}\0" for path in paths)
    fields = git.text("check-attr", "--stdin", "-z", *_ATTRIBUTES, stdin=asked).split("\0")
    for at in range(0, len(fields) - 2, 3):
        path, attribute, value = fields[at : at + 3]
        if value in ("set", "true"):
            found.setdefault(path, NotHandwritten(_ATTRIBUTES[attribute], path))
    return found


def _judge_by_name(path: str) -> NotHandwritten | None:
    for kind, pattern in ((Kind.VENDORED, _VENDORED), (Kind.GENERATED, _GENERATED)):
        match = pattern.search(path)
        if not match:
            continue
        is_folder = match[0].endswith("/")
        if is_folder:
            return NotHandwritten(kind, path[: match.end()])
        return NotHandwritten(kind, f"*{match[0]}")
    return None
