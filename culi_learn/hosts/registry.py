"""The only list of hosts. Hooks import this, so it loads nothing until it is asked."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.hosts.host import Host
    from culi_learn.hosts.moment import Hook, Payload

# For a host that runs the hooks of another and has no key of its own: a variable that they get.
_HOOK_VARIABLES = {"copilot": "COPILOT_PROJECT_DIR"}
# Each host's folder, and a key that only its payloads have. Only a host that also runs the hooks
# of another needs such a key, since `--host` then names the wrong one.
_HOSTS = {
    "claude": "",
    "codex": "",
    "gemini": "",
    "cursor": "cursor_version",
    "copilot": "",
    "opencode": "",
    "pi": "",
}


def names() -> list[str]:
    return list(_HOSTS)


def get(name: str) -> "Host":
    from culi_learn.hosts.host import Host

    _check(name)
    return Host(name)


def hosts() -> "list[Host]":
    return [get(name) for name in _HOSTS]


def default() -> "Host":
    """For a command that needs one host and was given none."""
    return get(names()[0])


def shell_marks() -> list[str]:
    """The variables that any host sets for the commands that its agent runs."""
    marks: list[str] = []
    for name in _HOSTS:
        marks += __import__(f"culi_learn.hosts.{name}", fromlist=["SHELL_MARKS"]).SHELL_MARKS
    return marks


def in_agents_shell(but: tuple[str, ...] = ()) -> bool:
    """Whether a host started this process, as a tool call. The marks in `but` do not count."""
    return any(os.environ.get(mark) for mark in shell_marks() if mark not in but)


def hook(name: str) -> "Hook":
    """A host's hook, without the rest of the host."""
    _check(name)
    module = __import__(f"culi_learn.hosts.{name}.hook", fromlist=["HOOK"])
    found: Hook = module.HOOK(name)
    return found


def hook_for(payload: "Payload") -> "Hook":
    """The hook of the host that sent a payload."""
    for name, own_key in _HOSTS.items():
        if own_key and own_key in payload.fields:
            return hook(name)
    for name, variable in _HOOK_VARIABLES.items():
        if variable in os.environ and hook(name).has_sent(payload):
            return hook(name)
    if payload.line.host is not None:
        return hook(payload.line.host)
    # A line without `--host` is taken for the first host that has such an event.
    for name in _HOSTS:
        candidate = hook(name)
        if candidate.expects(payload.event):
            return candidate
    return hook(names()[0])


def _check(name: str) -> None:
    if name not in _HOSTS:
        from culi_learn.system.errors import UsageError

        raise UsageError(f"There is no host {name!r}. The hosts are {', '.join(_HOSTS)}.")
