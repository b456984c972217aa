"""`culi: …` as a prompt runs a command of ours, and stops the prompt with its reply.

A child process does the work, since a hook never writes the database and must answer in time.
"""

import os
import sys
import time

from culi_learn.hook.late_outcome import outcome_file
from culi_learn.hosts import registry
from culi_learn.hosts.moment import Moment
from culi_learn.system import pipes
from culi_learn.system.detach import start_apart
from culi_learn.system.home import Home
from culi_learn.system.typed_commands import FORMS, Command

_USAGE = " · ".join(f"`culi: {form.usage}`" for form in FORMS.values())


def answer(home: Home, moment: Moment, command: Command) -> str:
    if not command.is_valid:
        return (
            f"culi: you can type {_USAGE}\n"
            "Type one alone. `culi --help` in a terminal lists the other commands.\n"
            "The agent did not get this prompt. If it was for the agent, leave out `culi:`."
        )
    is_a_person = not (moment.is_scripted or registry.in_agents_shell(but=moment.hook_marks))
    if FORMS[command.name].changes and not is_a_person:
        return (
            "culi: nothing was changed, since a script or an agent sent this prompt. "
            f"Type it yourself, or run `culi {command.name}` in your own terminal."
        )
    try:
        return _run(home, moment, command)
    except (OSError, ValueError) as error:
        return f"culi: nothing was done, since the command could not start: {error}"


def _run(home: Home, moment: Moment, command: Command) -> str:
    outcome = outcome_file(home, moment)
    # -P keeps a module in the project from shadowing one of ours.
    program = [sys.executable, "-P", "-m", "culi_learn.cli.typed"]
    child = start_apart(
        [*program, moment.session_id, outcome, *command.arguments],
        cwd=moment.started_in or None,
        env=_persons_environment(home),
        is_heard=True,
    )
    assert child.stdout
    deadline = time.monotonic() + moment.wait_secs
    reply = b""
    with child.stdout as pipe:  # once it is closed, the child knows to leave its outcome
        try:
            while chunk := pipes.read_some(pipe.fileno(), max(deadline - time.monotonic(), 0)):
                reply += chunk
        except TimeoutError:
            if not reply:
                return _still_running(command)
    if not reply:
        return f"culi: `{command.name}` failed with status {child.wait()}. Run `culi doctor`."
    return reply.decode(errors="replace")


def _still_running(command: Command) -> str:
    if FORMS[command.name].changes:
        return (
            f"culi: `{command.name}` is still running, and may not have taken effect yet. "
            "You are told how it ended at a later prompt."
        )
    return f"culi: that took too long. Try again, or run `culi {command.name}` in a terminal."


def _persons_environment(home: Home) -> dict[str, str]:
    """A host may mark its hooks as it marks its agent's shell, which the commands would refuse."""
    environment = {**os.environ, "CULI_HOME": home.root}
    for mark in registry.shell_marks():
        environment.pop(mark, None)
    return environment
