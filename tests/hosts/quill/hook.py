import os

from culi_learn.hosts.quill import DATABASE, PLUGIN_FILE, config_folder

from culi_learn.hosts.moment import Hook, Kind, Moment, Start
from culi_learn.system.edit import Edit

_KINDS = {
    "open": Kind.START,
    "say": Kind.PROMPT,
    "act": Kind.TOOL_USE,
    "acted": Kind.TOOL_RESULT,
    "stumble": Kind.FAILURE,
    "rest": Kind.TURN_END,
    "close": Kind.SESSION_END,
}


class QuillHook(Hook):
    @property
    def kinds(self):
        return _KINDS

    def moment(self, payload):
        moment = Moment(self.host, _KINDS.get(payload.event, Kind.OTHER))
        moment.session_id = payload.text("chat")
        moment.transcript = f"{os.path.join(config_folder(), DATABASE)}#{moment.session_id}"
        moment.is_transcript_rewritten = True
        moment.started_in = payload.text("folder")
        moment.working_folder = payload.text("folder")
        moment.start = Start.NEW
        moment.prompt = payload.text("words")
        moment.takes_commands = True
        moment.command = payload.text("shell")
        moment.failure = payload.text("complaint")
        if payload.text("file"):
            moment.paths = (payload.text("file"),)
        if moment.paths and "ink" in payload.fields:
            moment.edits = (_edit(moment, payload.text("ink")),)
        return moment

    def output(self, payload, reply):
        output = {"tell": reply.context, "toast": reply.notice, "refuse": reply.denial}
        output["hush"] = reply.answer
        return {key: text for key, text in output.items() if text}

    def is_duplicate(self, payload):
        is_anothers_line = payload.line.host != self.host
        return is_anothers_line and os.path.isfile(os.path.join(config_folder(), PLUGIN_FILE))


def _edit(moment, text):
    if moment.kind != Kind.TOOL_USE:
        return Edit(moment.paths[0], text)
    from culi_learn.hosts.whole_file import overwriting

    return overwriting(moment.working_folder, moment.paths[0], text)


HOOK = QuillHook
