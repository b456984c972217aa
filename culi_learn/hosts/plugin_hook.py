"""The hook of a host that runs a plugin file of ours. Both ends are ours, so the words are too.

A plugin sends these fields, and its own for a tool call:

    session_id, transcript, cwd, subagent
    start                        a value of `Start`
    prompt, is_scripted          unless that is `false`, a script may have sent the prompt
    shows_notices                and so can also show the reply to a typed command
"""

from culi_learn.hosts.moment import Hook, Kind, Moment, Payload, Reply, Start

_KINDS = {
    "start": Kind.START,
    "subagent_start": Kind.SUBAGENT_START,
    "prompt": Kind.PROMPT,
    "tool_use": Kind.TOOL_USE,
    "tool_result": Kind.TOOL_RESULT,
    "failure": Kind.FAILURE,
    "compaction": Kind.COMPACTION,
    "turn_end": Kind.TURN_END,
    "session_end": Kind.SESSION_END,
}
_WAIT_SECS = 4  # below the deadline in bridge.js


class PluginHook(Hook):
    @property
    def kinds(self) -> dict[str, str]:
        return _KINDS

    def expects(self, event: str) -> bool:
        return False  # a plugin always names its host

    def moment(self, payload: Payload) -> Moment:
        moment = Moment(self.host, _KINDS.get(payload.event, Kind.OTHER))
        moment.session_id = payload.text("session_id")
        moment.transcript = payload.path("transcript")
        moment.started_in = payload.text("cwd")
        moment.working_folder = payload.text("cwd")
        moment.subagent = payload.text("subagent")
        moment.start = payload.text("start") or Start.OTHER
        moment.prompt = payload.text("prompt").lstrip()
        moment.is_scripted = payload.value("is_scripted") is not False
        moment.shows_notices = payload.value("shows_notices") is True
        moment.takes_commands = moment.shows_notices
        moment.wait_secs = _WAIT_SECS
        if moment.is_at_a_tool:
            self.describe_tool(payload, moment)
        return moment

    def describe_tool(self, payload: Payload, moment: Moment) -> None:
        raise NotImplementedError

    def output(self, payload: Payload, reply: Reply) -> dict[str, object]:
        return {name: text for name, text in vars(reply).items() if text}
