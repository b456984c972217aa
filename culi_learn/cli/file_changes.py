"""Show the files that a command writes, or would."""

from culi_learn.cli.output import say
from culi_learn.documents.marked_block import FileChange

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def described(change: FileChange) -> dict[str, object]:
    return {"path": str(change.path), "changed": change.changed, "diff": change.diff()}


def show_diff(diff: str) -> None:
    if not diff:
        return
    for line in diff.split("\n"):
        say(line, _STYLES.get(line[:1], ""))


def show(changes: list[FileChange], *, applied: bool) -> None:
    changes = [change for change in changes if change.changed]
    if not changes:
        say("No file needs to change.")
    elif applied:
        for change in changes:
            if change.new is None:
                say(f"Removed {change.path}")
            else:
                say(f"Wrote {change.path}")
    else:
        for change in changes:
            show_diff(change.diff() + "\n")
        say("Nothing was written. To write this, run it again with --apply.", "bold")
