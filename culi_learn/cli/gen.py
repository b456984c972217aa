"""`culi gen`."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated, Any

import typer
import yaml

from culi_learn.cli.file_changes import show_diff
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import dollars, print_json, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import snapshot
from culi_learn.hosts import registry
from culi_learn.privacy import consent
from culi_learn.repository.gen import target
from culi_learn.repository.gen.facts import Facts, collect
from culi_learn.store.database import Database, open_database
from culi_learn.system import config
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from culi_learn.system.text import count


class Host(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"


def gen(
    path: Annotated[str, typer.Argument(help="A folder in the repository.")] = ".",
    only_facts: Annotated[
        bool, typer.Option("--facts", help="Print the facts from git. Free: it calls nothing.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write the sections.")] = False,
    host: Annotated[
        Host | None,
        typer.Option(
            "--target",
            help="Whose instruction file. Default: the one that exists, else claude.",
            case_sensitive=False,
        ),
    ] = None,
    backend: Annotated[str | None, typer.Option(help="The backend for this run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draft instruction sections and cards from a repository's git facts, and show the diff.

    Example: culi gen --target codex --apply
    """
    if only_facts and apply:
        raise UsageError("--facts only prints, so it does not go with --apply. Leave one out.")
    home, git = Home(), Git.at(path)
    name = host.value if host else target.default_host(git.folder)
    if only_facts:
        with snapshot(home) as db:
            facts = _facts(home, db, git, name)
        result, notes = facts.data, facts.notes
    else:
        result = _generate(home, git, name, backend, apply)
        notes = result["notes"]
    if as_json:
        print_json(result)
    elif only_facts:
        style: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 100}
        say(yaml.safe_dump(result, default_flow_style=None, **style).rstrip())
    else:
        _show(result)
    for note in notes:
        say(note, "yellow", stderr=True)


def _facts(home: Home, db: Database, git: Git, host: str) -> Facts:
    prior = target.handwritten_lines(git.folder, host)
    return collect(git, prior, consent.ignored_parts(home, db, git.folder))


def _generate(home: Home, git: Git, host: str, backend: str | None, apply: bool) -> dict[str, Any]:
    # These bring in pydantic, which --facts does without.
    from culi_learn.repository.gen.generate import Draft, generate
    from culi_learn.run import Progress, Run

    settings = config.load(home, backend=backend)
    with open_database(home) as db, ProgressDisplay() as display:
        consent.require_not_ignored(home, db, git.folder)
        facts = _facts(home, db, git, host)
        run = Run(home, db, settings, progress=Progress(heartbeat=display.heartbeat))
        draft, blocks = Draft(), {}
        if facts.paths:
            draft = generate(run, db.projects.register(locate(git.folder)), facts)
            blocks[target.BLOCK] = draft.markdown
    notes = [*settings.warnings, *facts.notes, *run.summary.notes]
    if draft.lines and target.would_load_twice(git.folder, host):
        notes.append("AGENTS.md has generated sections too, and Claude Code will read both.")
    change = registry.get(host).files.context_change(git.folder, blocks)
    if apply:
        change.write()
    return {
        "target": host,
        "file": str(change.path),
        "changed": change.changed,
        "applied": apply and change.changed,
        "diff": change.diff(),
        "sections": draft.markdown,
        "dropped": draft.dropped,
        "cards": [{"id": card.id, "text": card.text} for card in draft.cards],
        "backend": run.summary.backend,
        "usage": asdict(run.summary.usage),
        "notes": notes,
    }


def _show(result: dict[str, Any]) -> None:
    show_diff(result["diff"])
    for line in result["dropped"]:
        say(f"Dropped, since {line['why']}: {line['text']}", "dim")
    for card in result["cards"]:
        say(f"Candidate {card['id']}: {card['text']}")
    if result["cards"]:
        say("`culi review` approves or rejects candidates.")
    if calls := result["usage"]["calls"]:
        cost = dollars(result["usage"]["cost_usd"])
        say(f"{count(calls, 'call')} on {result['backend']}, {cost}.")
    if result["applied"]:
        say(f"Wrote {result['file']}.", "bold")
    elif result["changed"]:
        say("Nothing was written. With --apply this is, at no further cost.", "bold")
    else:
        say(
            f"{result['file']} is up to date." if result["sections"] else "There is nothing to add."
        )
