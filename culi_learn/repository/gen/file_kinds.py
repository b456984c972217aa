"""Tell a project's own source from its secrets, its generated files and other people's code."""

import re
from collections.abc import Collection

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
# What agents are told. We write some of it, so none of it is a fact about the repository.
_AGENT_FILE = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.\w+)?\.md$|\.(?:claude|codex|gemini|agents|culi)/)"
)


def is_secret(path: str) -> bool:
    return _SECRET.search(path) is not None


def is_lock(path: str) -> bool:
    return _LOCK.search(path) is not None


def is_agent_file(path: str) -> bool:
    return _AGENT_FILE.search(path) is not None


def says_generated(text: str) -> bool:
    return _GENERATED_HEADER.search("\n".join(text[:600].split("\n")[:8])) is not None


def not_handwritten(git: Git, paths: Collection[str]) -> dict[str, tuple[str, str]]:
    """Each generated or vendored path, with that word and the folder, file or glob to name."""
    found = {}
    for path in paths:
        for kind, pattern in (("vendored", _VENDORED), ("generated", _GENERATED)):
            if match := pattern.search(path):
                is_folder = match[0].endswith("/")
                found[path] = kind, path[: match.end()] if is_folder else f"*{match[0]}"
                break
    asked = "".join(f"{path}\0" for path in paths)
    names = ("linguist-generated", "linguist-vendored")
    answer = iter(git.text("check-attr", "--stdin", "-z", *names, stdin=asked).split("\0"))
    for path, name, value in zip(answer, answer, answer, strict=False):
        if value in ("set", "true"):
            found.setdefault(path, (name.removeprefix("linguist-"), path))
    return found
