"""`culi-hook`: read one payload and act on it. Exit status 2 would block the agent, so it is 0."""

import gc
import os
import sys

from culi_learn.hook.stdin import read_payload
from culi_learn.hosts import registry
from culi_learn.hosts.moment import Hook, HookLine, Kind, Moment, Payload, Reply
from culi_learn.system.home import Home, is_disabled, remove
from culi_learn.system.markers import PROBE_EVENT
from culi_learn.system.named_home import home_meant_by

# kind -> (module, function). Only the module that a moment needs is imported.
_HANDLERS = {
    Kind.START: ("delivery", "at_start"),
    Kind.SUBAGENT_START: ("delivery", "to_subagent"),
    Kind.PROMPT: ("delivery", "on_prompt"),
    Kind.COMPACTION: ("delivery", "at_compaction"),
    Kind.TOOL_USE: ("tools", "at_tool"),
    Kind.TOOL_RESULT: ("tools", "at_tool"),
    Kind.FAILURE: ("tools", "at_tool"),
}
_ENDS = (Kind.TURN_END, Kind.SESSION_END)


def run() -> None:
    """The console script. Every file is closed by now, and Python's own clean-up would add a
    twentieth to the hook's time."""
    os._exit(main())


def main() -> int:
    if os.environ.get("CULI_INTERNAL"):
        return 0
    gc.disable()  # the process lasts milliseconds
    home = None
    printed = b""
    try:
        line = HookLine(sys.argv[1:])
        home = Home(os.environ.get("CULI_HOME") or home_meant_by(line.home))
        if line.host in registry.names():  # the payload may prove unreadable
            printed = registry.hook(line.host).silence
        payload = Payload(read_payload(), line)
        hook = registry.hook_for(payload)
        printed = hook.silence
        output = _answer(home, hook, payload)
        if output:
            printed = hook.printed(output)
    except BaseException:
        _log_failure(home)
    try:
        if printed:
            os.write(1, printed)
    except OSError:
        _log_failure(home)
    gc.freeze()
    return 0


def _answer(home: Home, hook: Hook, payload: Payload) -> dict[str, object]:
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
    if moment.kind not in (*_HANDLERS, *_ENDS) or hook.is_duplicate(payload):
        return {}
    if moment.kind in _ENDS:
        from culi_learn.hook.queueing import queue_session

        return hook.output(payload, queue_session(home, moment))
    return hook.output(payload, _reply(home, moment))


def _reply(home: Home, moment: Moment) -> Reply:
    from culi_learn.hook.card_view import CardView
    from culi_learn.store.snapshot import Unusable

    module, function = _HANDLERS[moment.kind]
    handler = getattr(__import__(f"culi_learn.hook.{module}", fromlist=[function]), function)
    try:
        reply: Reply = handler(home, moment, CardView(home, moment))
    except Unusable:  # damaged somewhere inside
        reply = handler(home, moment, CardView(home, moment, trusts_snapshot=False))
        if os.access(home.root, os.W_OK):
            remove(home.snapshot)  # so that the next writer publishes it anew
    return reply


def _log_failure(home: Home | None) -> None:
    try:
        from culi_learn.system.log import log_exception

        home = home or Home()
        home.create()
        log_exception(home, "hook")
    except BaseException:
        pass
