"""Run a command that was typed as a prompt, and print a reply that fits an agent's window.

The hook starts this as: SESSION OUTCOME_FILE COMMAND ARGUMENT… It proves nothing by itself: from
an agent's shell, the commands refuse what they always refuse.
"""

import io
import json
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from culi_learn.cli.app import app
from culi_learn.hook import late_outcome
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home
from culi_learn.system.log import log_exception, log_path
from culi_learn.system.text import count, head, one_line
from culi_learn.system.typed_commands import FORMS, command_in

_MOST_LISTED = 15
_LISTED_CHARS = 90
_MOST_LINES = 20
_LINE_CHARS = 480  # a whole card, with its id and scope
_LAST_LINES = 8  # a command ends with its result
_SYNC_CHARS = 9000  # a host may cut a hook's reply at 10,000
_JOINING_CHARS = 8000


def main() -> None:
    session, outcome_file, name, *arguments = sys.argv[1:]
    home = Home()
    has_failed = True
    try:
        lines = _reply(session, name, arguments)
        has_failed = False
    except (CuliError, OSError) as error:
        lines = [_with_typed_forms(str(error))]
    except Exception as error:
        log_exception(home, f"typed {name}")
        lines = [f"`{name}` failed with {error!r}. See {log_path(home)}."]

    reply = _fitted(lines)
    if name == "sync":
        reply = _whole_from_the_start(lines)
    try:
        os.write(1, f"culi: {reply}".encode(errors="replace"))
    except OSError:  # the hook has stopped waiting
        if FORMS[name].changes:
            command = " ".join(["culi", name, *_before_flags(arguments)])
            late_outcome.leave(outcome_file, command, has_failed=has_failed)


def _reply(session: str, name: str, arguments: list[str]) -> list[str]:
    if name == "cards":
        return _cards(arguments)
    if name == "why" and not arguments:
        return _sessions_cards(session)
    if name == "sync":
        arguments = [*arguments, f"--room={_JOINING_CHARS}"]
    said = io.StringIO()
    _run(name, arguments, output=said, remarks=said)
    return _with_typed_forms(said.getvalue()).splitlines()


def _json_of(name: str, *arguments: str) -> Any:
    printed = io.StringIO()
    _run(name, ["--json", *arguments], output=printed, remarks=io.StringIO())
    return json.loads(printed.getvalue())


def _run(name: str, arguments: list[str], *, output: io.StringIO, remarks: io.StringIO) -> None:
    try:
        with redirect_stdout(output), redirect_stderr(remarks):
            app([name, *arguments], prog_name="culi")
    except SystemExit as end:
        if end.code == UsageError.exit_status:
            advice = f"`culi {name} --help` in a terminal lists them."
            raise UsageError(f"nothing was done, since a flag is wrong. {advice}") from None
        if end.code:
            raise CuliError(f"`{name}` failed. {remarks.getvalue()}") from None


def _cards(arguments: list[str]) -> list[str]:
    cards = _json_of("cards", "--here", *arguments)
    if not arguments:
        cards = [card for card in cards if card["status"] in ("active", "candidate")]
    if not cards:
        return ["no such cards here. `remember: …` makes one."]
    cards.sort(key=lambda card: card["status"] != "candidate")
    lines = [f"{count(len(cards), 'card')} here"]
    for card in cards[:_MOST_LISTED]:
        lines.append(f"{card['id']} {card['status']}: {head(card['text'], _LISTED_CHARS)}")
    if len(cards) > _MOST_LISTED:
        lines.append(f"… and {len(cards) - _MOST_LISTED:,} more. `culi: cards WORD` searches them.")
    lines.append("Next: `culi: why ID`, `culi: approve ID`, `culi: reject ID` or `culi: guard ID`")
    return lines


def _sessions_cards(session: str) -> list[str]:
    arrivals = _json_of("why", "--session", "--", session)["cards"]
    if not arrivals:
        return ["this session has had no cards. `culi: cards` lists those here."]
    latest = {card["id"]: card for card in arrivals}
    newest_first = sorted(latest.values(), key=lambda card: card["at"], reverse=True)
    lines = [f"this session has had {count(len(latest), 'card')}"]
    for card in newest_first[:_MOST_LISTED]:
        text = head(card["text"], _LISTED_CHARS)
        lines.append(f"{card['id']} {text} ({card['moment']}: {card['why']})")
    if len(latest) > _MOST_LISTED:
        lines.append(f"… and {len(latest) - _MOST_LISTED:,} more in `culi why --session`")
    return lines


def _before_flags(arguments: list[str]) -> list[str]:
    """A flag's value may be words of a card, which are not kept outside the database."""
    ids = []
    for argument in arguments:
        if argument.startswith("-"):
            break
        ids.append(argument)
    return ids


def _with_typed_forms(text: str) -> str:
    """Advice names the command as it can be typed here."""

    def typed_form(advice: re.Match[str]) -> str:
        command = command_in(f"culi: {advice[1]}")
        if command and command.is_valid:
            return f"`culi: {advice[1]}`"
        return advice[0]

    return re.sub(r"`culi ([^`\n]+)`", typed_form, text)


def _whole_from_the_start(lines: list[str]) -> str:
    """The cards that the person joins come first, and none of them may be cut."""
    *first, result = map(one_line, lines)
    shown = head("\n".join(first), _SYNC_CHARS)
    return f"{shown}\n{result}".strip()


def _fitted(lines: list[str]) -> str:
    shown = []
    for line in lines:
        if line.strip(" ─"):  # a table's rule is wider than the window
            shown.append(head(one_line(line), _LINE_CHARS))
    if len(shown) > _MOST_LINES:
        first = shown[: _MOST_LINES - _LAST_LINES - 1]
        left_out = count(len(shown) - len(first) - _LAST_LINES, "line")
        shown = [*first, f"… {left_out} left out …", *shown[-_LAST_LINES:]]
    return "\n".join(shown)


if __name__ == "__main__":
    main()
