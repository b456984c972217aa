"""`culi-hook`: read one payload and act on it. Exit status 2 would block the agent, so it is 0."""

import gc
import os
import sys

from culi_learn.hook.payload import Payload
from culi_learn.hook.stdin import read_payload
from culi_learn.system import quick_json
from culi_learn.system.home import Home, is_disabled
from culi_learn.system.markers import PROBE_EVENT

# event -> (module, function). Only the module that an event needs is imported.
_HANDLERS = {
    "SessionStart": ("delivery", "at_start"),
    "SubagentStart": ("delivery", "to_subagent"),
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), ("delivery", "on_prompt")),
    **dict.fromkeys(("PreToolUse", "BeforeTool"), ("tools", "before_tool")),
    **dict.fromkeys(("PostToolUseFailure", "PostToolUse", "AfterTool"), ("tools", "after_tool")),
    **dict.fromkeys(("Stop", "AfterAgent", "SessionEnd"), ("queueing", "queue_session")),
}


def main() -> int:
    if os.environ.get("CULI_INTERNAL"):
        return 0
    gc.disable()  # the process lasts milliseconds
    home = None
    try:
        payload = Payload(read_payload(), sys.argv[1:])
        home = Home(os.environ.get("CULI_HOME") or payload.home)
        if reply := _handle(home, payload):
            os.write(1, quick_json.dumps(reply))
    except BaseException:
        _log_failure(home)
    gc.freeze()
    return 0


def _handle(home: Home, payload: Payload) -> object:
    if payload.event == PROBE_EVENT:
        return {"home": home.root}
    if payload.unknown_arguments:
        from culi_learn.system.log import log

        home.create()
        log(home, f"hook: ignoring the arguments {payload.unknown_arguments}")
    if is_disabled():
        module, function = "consent", "disable_session"
    elif payload.event in _HANDLERS and not (payload.from_plugin and _is_in_settings(payload)):
        module, function = _HANDLERS[payload.event]
    else:
        return None
    handlers = __import__(f"culi_learn.hook.{module}", fromlist=[function])
    return getattr(handlers, function)(home, payload)


def _is_in_settings(payload: Payload) -> bool:
    """Claude Code runs a hook twice when it is both in a plugin and in the settings."""
    from culi_learn.hosts.hook_entries import is_registered

    return is_registered("claude", payload.event)


def _log_failure(home: Home | None) -> None:
    try:
        from culi_learn.system.log import log_exception

        home = home or Home()
        home.create()
        log_exception(home, "hook")
    except BaseException:
        pass
