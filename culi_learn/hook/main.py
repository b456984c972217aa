"""`culi-hook`: read one payload and act on it. Exit status 2 would block the agent, so it is 0."""

import gc
import os
import sys

from culi_learn.hook.stdin import read_payload
from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Kind, Moment, Payload, Reply
from culi_learn.system import quick_json
from culi_learn.system.home import Home, is_disabled, usual_root
from culi_learn.system.markers import PROBE_EVENT

# kind -> (module, function). Only the module that a moment needs is imported.
_HANDLERS = {
    Kind.START: ("delivery", "at_start"),
    Kind.SUBAGENT_START: ("delivery", "to_subagent"),
    Kind.PROMPT: ("delivery", "on_prompt"),
    Kind.TOOL_USE: ("tools", "before_tool"),
    Kind.FAILURE: ("tools", "after_failure"),
    Kind.TURN_END: ("queueing", "queue_session"),
    Kind.SESSION_END: ("queueing", "queue_session"),
}


def run() -> None:
    """The console script. Every file is closed by now, and Python's own clean-up would add a
    twentieth to the hook's time."""
    os._exit(main())


def main() -> int:
    if os.environ.get("CULI_INTERNAL"):
        return 0
    gc.disable()  # the process lasts milliseconds
    home = None
    try:
        line = HookLine(sys.argv[1:])
        home = Home(os.environ.get("CULI_HOME") or line.home or usual_root())
        output = _answer(home, Payload(read_payload(), line))
        if output:
            os.write(1, quick_json.dumps(output))
    except BaseException:
        _log_failure(home)
    gc.freeze()
    return 0


def _answer(home: Home, payload: Payload) -> dict[str, object]:
    hook = registry.hook_for(payload)
    if payload.event == PROBE_EVENT:
        return {"home": home.root}
    if payload.line.unknown:
        from culi_learn.system.log import log

        home.create()
        log(home, f"hook: ignoring the arguments {payload.line.unknown}")
    moment = hook.moment(payload)
    if is_disabled():
        from culi_learn.hook.consent import disable_session

        disable_session(home, moment)
        return {}
    if moment.kind not in _HANDLERS or hook.is_duplicate(payload):
        return {}
    return hook.output(payload, _reply(home, moment))


def _reply(home: Home, moment: Moment) -> Reply:
    module, function = _HANDLERS[moment.kind]
    handler = getattr(__import__(f"culi_learn.hook.{module}", fromlist=[function]), function)
    reply: Reply = handler(home, moment)
    return reply


def _log_failure(home: Home | None) -> None:
    try:
        from culi_learn.system.log import log_exception

        home = home or Home()
        home.create()
        log_exception(home, "hook")
    except BaseException:
        pass
