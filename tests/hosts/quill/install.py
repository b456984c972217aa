import json

from culi_learn.hosts.quill import PLUGIN_FILE

from culi_learn.hosts.installation import Installation, hook_arguments, quick_line
from culi_learn.system import files

_EVENTS = ("open", "say", "acted", "stumble", "rest", "close")
_GUARD_EVENT = "act"
_OPENING = b"export default "


class QuillPlugin(Installation):
    file_name = PLUGIN_FILE

    def __init__(self, host, path):
        super().__init__(host, path)
        self._old = files.read(path)
        self._lines = json.loads((self._old or b"{}").removeprefix(_OPENING))

    @property
    def commands(self):
        return self._lines

    @property
    def is_guarding(self):
        return _GUARD_EVENT in self._lines

    @property
    def is_changed(self):
        return self._new() != self._old

    def install(self, home, *, guards):
        self._lines = {}
        for event in _due(guards):
            self._lines[event] = quick_line([*hook_arguments(self.host, home), "--event", event])

    def set_guards(self, home, *, guards):
        if self._lines:
            self.install(home, guards=guards)

    def uninstall(self):
        self._lines = {}

    def missing_events(self, *, guards):
        return [event for event in _due(guards) if event not in self._lines]

    def save(self):
        files.replace(self.path, old=self._old, new=self._new())

    def _new(self):
        if not self._lines:
            return None
        return _OPENING + json.dumps(self._lines).encode()


def _due(guards):
    if guards:
        return [*_EVENTS, _GUARD_EVENT]
    return _EVENTS


INSTALLATION = QuillPlugin
