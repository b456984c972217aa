"""A past session's calls as the actions that a hook would have seen."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from culi_learn.cards.checks.action import Action, Site
from culi_learn.reports.replay.reading import PastCall, PastSession
from culi_learn.signals.checkouts import checkouts_of
from culi_learn.system.paths import joined
from culi_learn.transcripts.events import Context

_SWITCHES = ("checkout", "switch")


class PastAction(NamedTuple):
    call: PastCall
    action: Action
    branch: str

    @property
    def took_effect(self) -> bool:
        """A command that fails has still run, but an edit that fails has changed nothing."""
        if self.call.failed and not self.action.line:
            return False
        return self.call.has_run


def actions_of(session: PastSession) -> Iterator[PastAction]:
    """A script gives one for its edits, and one for each of its lines."""
    # Some hosts note the branch only at the start, so the session's own switches are followed.
    switched_to: dict[tuple[str, str], str] = {}
    for call in session.calls:
        context = call.context
        checkouts = checkouts_of(session.recorded.place, context.cwd)
        home = Site(context.cwd, checkouts, "")
        noted = (home.checkout_of(context.cwd), context.branch)
        if noted not in switched_to:
            switched_to = {noted: _branch_of(context)}
        home.branch = switched_to[noted]

        if call.work.edits:
            yield PastAction(call, Action(home, edits=call.work.edits), home.branch)
        for line in call.work.lines:
            site = _site_in(line.folder, home)
            yield PastAction(call, Action(site, line=line.text, grammar=line.grammar), home.branch)
            may_switch = _is_in_checkout(site, home) and any(w in line.text for w in _SWITCHES)
            if may_switch and call.has_run and not call.failed:
                home.branch = switched_to[noted] = _branch_after(line.text, line.grammar, site)


def _branch_of(context: Context) -> str:
    if context.branch == "HEAD":  # detached
        return ""
    return context.branch


def _site_in(folder: str, home: Site) -> Site:
    site = Site(joined(home.folder, folder), home.checkouts, "")
    if _is_in_checkout(site, home):
        site.branch = home.branch
    return site


def _is_in_checkout(site: Site, home: Site) -> bool:
    return home.checkout_of(site.folder) == home.checkout_of(home.folder)


def _branch_after(line: str, grammar: str, site: Site) -> str:
    """The one on which a further command of the line would run."""
    longer = f"{line}\ncd {shlex.quote(site.folder)}\ntrue"
    steps = Action(site, line=longer, grammar=grammar).steps
    if not steps:
        return site.branch
    return steps[-1].branch
