"""Find our entries in a hooks file of Copilot CLI: for each event, a list of hooks with two lines.

A hook imports this, so it stays light.
"""

from culi_learn.hosts.hook_commands import are_ours, is_here
from culi_learn.system import quick_json
from culi_learn.system.command_lines import POWERSHELL, SH, Command

# The keys of a hook's lines. It runs the one for its system.
SHELLS = {"bash": SH, "powershell": POWERSHELL}
OFF_SWITCH = "disableAllHooks"


def commands_in(hook: object, key: str) -> list[Command]:
    """Those of one of its lines, if that is ours."""
    if not (isinstance(hook, dict) and isinstance(hook.get(key), str)):
        return []
    commands = SHELLS[key].commands(hook[key])
    if not are_ours(commands):
        return []
    return commands


def our_hooks(listed: object) -> list[dict[str, object]]:
    """Among one event's, whatever shape the user has given them."""
    if not isinstance(listed, list):
        return []
    return [hook for hook in listed if any(commands_in(hook, key) for key in SHELLS)]


def runs_our_hook(file: str) -> bool:
    """Whether the file is switched on, and starts a hook of ours that is on this machine."""
    settings = quick_json.read(file)
    hooks = settings.get("hooks")
    if settings.get(OFF_SWITCH) is True or not isinstance(hooks, dict):
        return False
    for listed in hooks.values():
        for hook in our_hooks(listed):
            if any(is_here(command) for key in SHELLS for command in commands_in(hook, key)):
                return True
    return False
