"""A window builder that stops at the first record which shows a session to be excluded."""

from collections.abc import Callable

from culi_learn.base.digest import digest
from culi_learn.base.place import Place
from culi_learn.base.redact import redact
from culi_learn.base.text import one_line
from culi_learn.cards.wording import dictated
from culi_learn.hosts.events import AgentText, Context, Turn
from culi_learn.hosts.reader import Record, Redact
from culi_learn.signals.builder import WindowBuilder
from culi_learn.store.exclusions import Exclusions


class GuardedBuilder(WindowBuilder):
    """`feed` raises Excluded. `locate` takes a folder and a remote."""

    def __init__(
        self,
        excluded: Exclusions,
        locate: Callable[[str, str], Place],
        state: Record | None = None,
        redact: Redact | None = None,
    ) -> None:
        super().__init__(state, redact)
        self._excluded, self._locate = excluded, locate
        excluded.check_names(self.session)
        if self.started_in:
            excluded.check_place(self.started_in, locate(self.started_in, self.remote))

    def on_context(self, context: Context) -> None:
        self._excluded.check_names(context.session)
        if context.cwd and not self.started_in:
            self._excluded.check_place(context.cwd, self._locate(context.cwd, context.remote))
        super().on_context(context)

    def on_turn(self, turn: Turn) -> None:
        """A forgotten `remember:` is left out, and so is the agent's reply, which repeats it."""
        words = dictated(turn.text)
        forgotten = words and digest(self.session, one_line(redact(words))) in self._excluded.names
        if forgotten:
            self._memory["muted"] = True
        else:
            self._memory.pop("muted", None)
            super().on_turn(turn)

    def on_agent_text(self, event: AgentText) -> None:
        if "muted" not in self._memory:
            super().on_agent_text(event)
