"""`culi cards`."""

from culi_learn.base.home import Home
from culi_learn.cards import table
from culi_learn.cards.view import describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import snapshot


def cards(as_json: JsonFlag = False) -> None:
    """List what was learned.

    Example: culi cards --json
    """
    with snapshot(Home()) as db:
        found = [describe(db, card) for card in table.select(db)]
    if as_json:
        print_json(found)
    elif not found:
        say("No cards yet. `culi learn --from-start` mines your past sessions.")
    else:
        rows = (
            (
                c["id"],
                c["status"],
                c["kind"],
                c["project"] or c["scope"],
                c["evidence_count"],
                c["text"],
            )
            for c in found
        )
        print_table(("id", "status", "kind", "where", ">seen", "card"), rows)
