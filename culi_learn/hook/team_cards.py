"""A joined team's cards, for hooks: an index of their own, made anew when its files change."""

from __future__ import annotations

import os

from culi_learn.share.team import folder
from culi_learn.store.index import TeamIndex
from culi_learn.store.snapshot import Snapshot, Unusable
from culi_learn.system.home import Home, Note, plain_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.hook.card_view import CardView


def team_index(home: Home, view: CardView, *, trusts_snapshot: bool) -> TeamIndex:
    own = view.index
    project = view.projects[0]
    top = view.top
    files = (int.from_bytes(os.fsencode(top)), folder.stamp(top))
    settings = (_modified_ns(home.config), _modified_ns(home.ignored))
    revision = hash((own.team_mark(project), files, settings))
    file = home.note(Note.TEAM_CARDS, plain_name(top[-150:]))
    if trusts_snapshot:
        try:
            published = Snapshot(file)
            if published.revision == revision:
                return TeamIndex(own, published.get)
            published.close()
        except Unusable:
            pass

    _find_libraries()
    from culi_learn.share.team import indexing

    values = indexing.publish(home, own.team_standing(project), view.place, top, file, revision)
    return TeamIndex(own, values.get)


def _modified_ns(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _find_libraries() -> None:
    """Installed hooks start without `site`, which reading YAML needs."""
    import sys

    if sys.flags.no_site:
        import site

        site.main()
