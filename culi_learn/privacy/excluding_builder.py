"""A window builder that leaves out what the person has excluded."""

import math
import re
from collections.abc import Callable

from culi_learn.cards.dictation import dictated
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.redaction.redact import redact
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import Window
from culi_learn.system.digest import digest
from culi_learn.system.home import is_within
from culi_learn.system.place import Place
from culi_learn.system.text import one_line
from culi_learn.transcripts.events import AgentText, Context, Rejection, ToolCall, Turn
from culi_learn.transcripts.source import Memory, Redact

_FOLDER = re.compile(r"(?<![\w./:~-])(?:/[^\s/\"'`;|&<>()]{1,100}){1,8}")
_MOST_REACHED = 50


class ExcludingBuilder(WindowBuilder):
    """`feed` raises Excluded at the first record which shows the whole session to be.

    After a part that is left out, the builder is muted until the next turn that may be read,
    since the agent's replies and commands repeat what it was told.
    `locate` takes a folder and a remote.
    """

    def __init__(
        self,
        excluded: Exclusions,
        locate: Callable[[str, str], Place],
        state: Memory | None = None,
        redact: Redact | None = None,
    ) -> None:
        super().__init__(state, redact)
        self._excluded = excluded
        self._locate = locate
        self.out_of_sight = False  # no hook saw the records that come now
        self.seen_since = 0.0  # no hook saw the turns before this time
        self.seen_until = math.inf  # or after this one
        self.disabled_hashes: frozenset[str] = frozenset()
        self.inherited: set[str] = set()  # those of `disabled_hashes` that were met
        self.notes_reach = False  # worth its time only for windows that are stored
        self.trusts_sight = False  # what a hook saw being typed here is no copy
        # The turns that were left out. A host may write them again, or the file be read again.
        self.withheld: set[str] = set()
        self.has_left_out = self.is_muted
        self.has_missed = False  # something was left out that the person may ask for later
        excluded.check_names(self.session)
        if self.started_in:
            excluded.check_place(self.started_in, locate(self.started_in, self.remote))
        self._in_ignored_folder = self._is_ignored(self._folder)

    @property
    def is_muted(self) -> bool:
        return "muted" in self._memory

    @property
    def _folder(self) -> str:
        return str(self._memory.get("folder", ""))

    def mute(self) -> None:
        self._memory["muted"] = True
        self._memory.pop("cue", None)
        self.has_left_out = True
        super().on_agent_text(AgentText(""))

    def on_context(self, context: Context) -> None:
        self._excluded.check_names(context.session)
        if context.cwd and not self.started_in:
            self._excluded.check_place(context.cwd, self._locate(context.cwd, context.remote))
        super().on_context(context)
        if context.cwd != self._folder:
            self._memory["folder"] = context.cwd
            self._in_ignored_folder = self._is_ignored(context.cwd)
            if self._in_ignored_folder:
                self.mute()

    def on_turn(self, turn: Turn) -> None:
        if self.out_of_sight or self._in_ignored_folder or self._is_forgotten_dictation(turn):
            self._memory["turns"] = self.turns + 1
            self._withhold(self._hashes(turn))
            self.mute()
            return
        before = len(self.signals)
        super().on_turn(turn)
        if self._keeps_window(before):
            self._memory.pop("muted", None)
            self._memory.pop("reached", None)

    def on_agent_text(self, event: AgentText) -> None:
        if "muted" not in self._memory:
            super().on_agent_text(event)

    def on_rejection(self, event: Rejection) -> None:
        if self._allows(event.target):
            super().on_rejection(event)

    def on_call(self, call: ToolCall) -> None:
        if self._allows(call.target):
            before = len(self.signals)
            super().on_call(call)
            if len(self.signals) > before and not self._keeps_window(before):
                self.calls.forget_failures()

    def _allows(self, target: str) -> bool:
        """Whether a tool call may be read. One can reach into an ignored folder from outside."""
        for folder in self._excluded.ignored.identities:
            if _names_folder(target, folder):
                self.mute()
        if "muted" in self._memory:
            return False
        if self.notes_reach and "/" in target:
            self._note_reach(target)
        return True

    def _note_reach(self, target: str) -> None:
        """The paths elsewhere that calls have named since the last turn."""
        for folder in _FOLDER.findall(target):
            if not is_within(folder, self.started_in):
                reached = self._memory.setdefault("reached", [])
                if folder not in reached and len(reached) < _MOST_REACHED:
                    reached.append(self.redact(folder))

    def _withhold(self, hashes: tuple[str, ...]) -> None:
        self.has_missed = True
        self.withheld.update(hashes)
        if not self.disabled_hashes.isdisjoint(hashes):
            self.inherited.update(hashes)

    def _keeps_window(self, index: int) -> bool:
        """Check the window that was just made, if one was, and note where it was made."""
        if index == len(self.signals):
            return False
        window = self.signals[index]
        if not isinstance(window, Window):
            return False
        is_a_copy = not self.trusts_sight and not self.disabled_hashes.isdisjoint(window.hashes)
        if is_a_copy or not self._was_seen(window):
            self._withhold(window.hashes)
        elif self._excluded.hashes.isdisjoint(window.hashes):
            reached = tuple(self._memory.get("reached", ()))
            self.signals[index] = window._replace(folder=self._folder, reached=reached)
            return True
        del self.signals[index]
        self.mute()
        return False

    def _was_seen(self, window: Window) -> bool:
        if not self.withheld.isdisjoint(window.hashes):
            return False
        if not window.at:  # it could lie on either side of a limit
            return not self.seen_since and self.seen_until == math.inf
        return self.seen_since <= window.at <= self.seen_until

    def _is_ignored(self, folder: str) -> bool:
        ignored = self._excluded.ignored
        if not (folder and ignored.folders):
            return False
        return bool(ignored.covering(self._locate(folder, ""), folder))

    def _is_forgotten_dictation(self, turn: Turn) -> bool:
        if not (self._excluded.hashes and dictated(turn.text)):
            return False
        # Releases differ on the line at which a card ends, so each is tried.
        lines = turn.text.splitlines()[:20]
        for end in range(1, len(lines) + 1):
            words = one_line(redact(dictated("\n".join(lines[:end]))))
            # An earlier release hashed the session with them.
            if not self._excluded.hashes.isdisjoint([digest(words), digest(self.session, words)]):
                return True
        return False


def _names_folder(text: str, folder: str) -> bool:
    """`/a/shop` is named by `/a/shop/x.py`, but not by `/a/shop-fix`."""
    for rest in text.split(folder)[1:]:
        if not (rest[:1].isalnum() or rest[:1] in ("-", "_", ".")):
            return True
    return False
