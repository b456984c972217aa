"""`culi gen`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
import yaml

from culi_learn.cli.file_changes import show_diff
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import dollars, print_json, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import snapshot
from culi_learn.hosts import registry, targets
from culi_learn.hosts.host import Host
from culi_learn.repository.gen.target import default_host
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.text import count

if TYPE_CHECKING:
    from culi_learn.repository.gen.generate import Generated

_TARGET = typer.Option(
    "--target",
    metavar=f"<{'|'.join(registry.names())}>",
    help=f"Whose instruction file. Default: the one that exists, else {registry.default().name}.",
)


def gen(
    path: Annotated[str, typer.Argument(help="A folder in the repository.")] = ".",
    only_facts: Annotated[
        bool, typer.Option("--facts", help="Print the facts from git. Free: it calls nothing.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write the sections.")] = False,
    target: Annotated[str | None, _TARGET] = None,
    backend: Annotated[str | None, typer.Option(help="The backend for this run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draft instruction sections and cards from a repository's git facts, and show the diff.

    Example: culi gen --target codex --apply
    """
    if only_facts and apply:
        raise UsageError("--facts only prints, so it does not go with --apply. Leave one out.")
    git = Git.at(path)
    if target is None:
        host = default_host(git.folder)
    else:
        host = targets.parse_host(target, "--target")
    if only_facts:
        _show_facts(git, host, as_json)
        return

    # These build the answers' pydantic models, which --facts and --help do without.
    from culi_learn.repository.gen.generate import generate
    from culi_learn.run import Progress

    with ProgressDisplay() as display:
        progress = Progress(heartbeat=display.heartbeat)
        result = generate(Home(), git, host, backend=backend, apply=apply, progress=progress)
    if as_json:
        print_json(_described(result))
    else:
        _show(result)
    _show_notes(result.notes)


def _show_facts(git: Git, host: Host, as_json: bool) -> None:
    from culi_learn.repository.gen.facts import facts_for  # its parsers would slow --help

    home = Home()
    with snapshot(home) as db:
        facts = facts_for(home, db, git, host)
    if as_json:
        print_json(facts.data)
    else:
        text = yaml.safe_dump(
            facts.data, default_flow_style=None, sort_keys=False, allow_unicode=True, width=100
        )
        say(text.rstrip())
    _show_notes(facts.notes)


def _described(result: "Generated") -> dict[str, object]:
    return {
        "target": result.host.name,
        "file": str(result.change.path),
        "changed": result.change.changed,
        "applied": result.applied,
        "diff": result.change.diff(),
        "sections": result.draft.markdown,
        "dropped": [asdict(line) for line in result.draft.dropped],
        "cards": [{"id": card.id, "text": card.text} for card in result.draft.cards],
        "backend": result.backend,
        "usage": asdict(result.usage),
        "notes": result.notes,
    }


def _show(result: "Generated") -> None:
    draft = result.draft
    show_diff(result.change.diff())
    for line in draft.dropped:
        say(f"Dropped, since {line.why}: {line.text}", "dim")
    for card in draft.cards:
        say(f"Candidate {card.id}: {card.text}")
    if draft.cards:
        say("`culi review` approves or rejects candidates.")
    if result.usage.calls:
        calls = count(result.usage.calls, "call")
        say(f"{calls} on {result.backend}, {dollars(result.usage.cost_usd)}.")
    if result.applied:
        say(f"Wrote {result.change.path}.", "bold")
    elif result.change.changed:
        say("Nothing was written. With --apply this is, at no further cost.", "bold")
    elif draft.lines:
        say(f"{result.change.path} is up to date.")
    else:
        say("There is nothing to add.")


def _show_notes(notes: list[str]) -> None:
    for note in notes:
        say(note, "yellow", stderr=True)
