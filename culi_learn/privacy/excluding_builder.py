"""A window builder that leaves out what the person has excluded."""

import math
from collections.abc import Callable
from functools import cache

from msgspec.structs import replace

from culi_learn.cards.checks.action import Site
from culi_learn.cards.dictation import dictated
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.privacy.sightings import prompt_mark
from culi_learn.redaction.redact import redact
from culi_learn.signals.builder import WindowBuilder, seconds_of
from culi_learn.signals.checkouts import checkouts_of
from culi_learn.signals.window import Window
from culi_learn.system.digest import digest
from culi_learn.system.named_paths import names_folder, paths_in
from culi_learn.system.paths import is_within, joined
from culi_learn.system.place import Place
from culi_learn.system.text import one_line
from culi_learn.transcripts.events import (
    AgentText,
    Attempt,
    Context,
    Question,
    Rejection,
    ToolCall,
    Turn,
)
from culi_learn.transcripts.source import Memory, Redact

MOST_REACHED = 50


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
        self._locate = cache(locate)
        self._site = Site("", [], "")
        self.out_of_sight = False  # no hook saw the records that come now
        self.seen_since = 0.0  # no hook saw the turns before this time
        self.seen_until = math.inf  # or after this one
        self.noted_prompts: dict[str, bool] = {}  # as in `Sighting.prompts`
        self.reads_only_noted = False  # no hook saw any other prompt
        self.is_folder_noted = False  # by a hook, so the transcript's guess at it does not matter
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
        self._in_ignored_folder = self._is_ignored(self.folder)

    @property
    def is_muted(self) -> bool:
        return "muted" in self._memory

    def site(self) -> Site:
        if self.folder != self._site.folder:
            place = self._locate(self.started_in, self.remote)
            self._site = Site(self.folder, checkouts_of(place, self.folder), "")
        return self._site

    def mute(self) -> None:
        self._memory["muted"] = True
        self._memory.pop("cue", None)
        self._memory.pop("shown_branch", None)
        self.recent.clear()
        self._times_sent.clear()
        self.has_left_out = True
        super().on_agent_text(AgentText(""))

    def on_context(self, context: Context) -> None:
        self._excluded.check_names(context.session)
        if context.cwd and not self.started_in:
            self._excluded.check_place(context.cwd, self._locate(context.cwd, context.remote))
        if context.is_cwd_a_guess and not self.is_folder_noted:
            self._excluded.check_guess(context.cwd)
        has_moved = context.cwd != self.folder
        super().on_context(context)
        if has_moved:
            self._in_ignored_folder = self._is_ignored(context.cwd)
            if self._in_ignored_folder:
                self.mute()

    def on_turn(self, turn: Turn) -> None:
        was_typed = None  # unless a hook has noted who sent it
        if turn.via == "unsure":
            was_typed = self.noted_prompts.get(prompt_mark(turn.text))
        is_unseen = self.out_of_sight or (self.reads_only_noted and was_typed is None)
        if is_unseen or self._in_ignored_folder or self._is_forgotten_dictation(turn):
            self._memory["turns"] = self.turns + 1
            self._withhold(self._hashes(turn))
            self.mute()
            return
        if was_typed is False:
            return
        if was_typed:
            turn = replace(turn, via="typed")
        before = len(self.signals)
        super().on_turn(turn)
        if self._keeps_window(before):
            self._memory.pop("muted", None)
            self._memory.pop("reached", None)

    def on_agent_text(self, event: AgentText) -> None:
        if "muted" not in self._memory:
            super().on_agent_text(event)

    def note_question(self, event: Question) -> None:
        if "muted" not in self._memory:
            super().note_question(event)

    def on_rejection(self, event: Rejection) -> None:
        if self._allows(event.target):
            super().on_rejection(event)

    def on_attempt(self, event: Attempt) -> None:
        if self.allows_call(event.call):
            super().on_attempt(event)

    def on_call(self, call: ToolCall) -> None:
        if self.allows_call(call):
            before = len(self.signals)
            super().on_call(call)
            if len(self.signals) > before and not self._keeps_window(before):
                self.calls.forget_failures()

    def allows_call(self, call: ToolCall) -> bool:
        """Whether a tool call may be read. One can reach into an ignored folder from outside."""
        is_limited_by_time = self.seen_since or self.seen_until < math.inf
        if is_limited_by_time and not self.is_in_sight(seconds_of(call.at)):
            self.has_missed = True
            self.mute()
        if not (self.notes_reach or self._excluded.ignored.folders):
            return "muted" not in self._memory
        work = call.work
        named = [call.target]
        for line in work.lines:
            folder = self._absolute(line.folder)
            if line.folder and self._is_ignored(folder):
                self.mute()
            named += [line.text, folder]
        for edit in work.edits:
            named.append(self._absolute(edit.path))
        return self._allows("\n".join(dict.fromkeys(named)))

    def is_in_sight(self, at: float) -> bool:
        """Whether a hook saw what happened at this time. 0 could lie on either side of a limit."""
        if not at:
            return not self.seen_since and self.seen_until == math.inf
        return self.seen_since <= at <= self.seen_until

    def _absolute(self, path: str) -> str:
        return joined(self.folder, path)

    def _allows(self, target: str) -> bool:
        for folder in self._excluded.ignored.identities:
            if names_folder(target, folder):
                self.mute()
        if "muted" in self._memory:
            return False
        if self.notes_reach:
            self._note_reach(target)
        return True

    def _note_reach(self, target: str) -> None:
        """The paths elsewhere that calls have named since the last turn."""
        for folder in paths_in(target):
            if not is_within(folder, self.started_in):
                reached = self._memory.setdefault("reached", [])
                if folder not in reached and len(reached) < MOST_REACHED:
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
            self.signals[index] = window._replace(folder=self.folder, reached=reached)
            return True
        del self.signals[index]
        self.mute()
        return False

    def _was_seen(self, window: Window) -> bool:
        return self.withheld.isdisjoint(window.hashes) and self.is_in_sight(window.at)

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
