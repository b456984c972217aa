"""A window builder that stops at the first record which shows a session to be excluded."""

from collections.abc import Callable

from culi_learn.base.place import Place
from culi_learn.hosts.events import Context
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
