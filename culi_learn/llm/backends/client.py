"""What the backends that run an agent's own command-line client have in common."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import orjson

from culi_learn.base.config import Settings
from culi_learn.base.home import Home
from culi_learn.llm import runner
from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, stopped_by
from culi_learn.llm.backends.client_errors import Advice
from culi_learn.llm.backends.wire import label
from culi_learn.llm.route import Sources, resolve
from culi_learn.llm.runner import Command, Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace, workspace

Event = dict[str, Any]

EFFORT = "low"
_PROBE_SECS = 5
_KEPT_EVENTS = 50
# Whatever could change the account, the endpoint or the model. The route puts back its own.
_WITHHELD = re.compile(
    r"^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|CODE_ASSIST|AWS|AZURE|NODE_OPTIONS)|API_?KEY",
    re.IGNORECASE,
)
_HARMLESS = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CODEX_CA_CERTIFICATE")


class ClientBackend(ABC):
    name: str
    account: str
    free = False
    sources: ClassVar[Sources]
    models: ClassVar[tuple[str, str]]  # cheap, strong
    package: ClassVar[str]  # on npm
    advice: ClassVar[Advice]
    streams: ClassVar[bool] = False
    last_events: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        self.cheap_model = settings.cheap_model or self.models[0]
        self.strong_model = settings.strong_model or self.models[1]
        self._home, self._route = home, resolve(self.sources, settings.pinned, automatic=automatic)
        self.pin = self._route.pin

    def check(self) -> Failure | None:
        if not self.pin.executable:
            return self._missing()
        return self.advice.signed_out() if self._is_signed_out() else None

    def complete(self, request: Request, model: str, watch: Watch) -> Reply:
        if not self.pin.executable:
            return Reply(failure=self._missing())
        with workspace(self._home) as space:
            return self._call(request, model, watch, space)

    @abstractmethod
    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        """Prepare the arguments and files, and hand them to `_run`."""

    @abstractmethod
    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        """The answer or the error that the client reported, or None if it reported neither."""

    @abstractmethod
    def _is_signed_out(self) -> bool:
        """True only when that is certain."""

    def _progress(self, event: Event) -> str | None:
        """The name of an event that shows real progress. Only those are interpreted."""
        return None

    def _run(
        self,
        arguments: list[str],
        prompt: str,
        watch: Watch,
        space: Workspace,
        env: dict[str, str] | None = None,
    ) -> Reply:
        events: deque[Event] = deque(maxlen=_KEPT_EVENTS)

        def is_last_word(line: bytes) -> bool:
            event = json_object(line)
            if name := self._progress(event):
                watch.progress(name)
                if event["type"] != "stream_event":
                    events.append(event)
            return name in self.last_events

        argv, env = [self.pin.executable, *arguments], self._environment() | (env or {})
        outcome = runner.run(Command(argv, env, prompt, self.streams), space, watch, is_last_word)
        reply = self._interpret([*events], outcome)
        prose = (line for line in outcome.stdout.splitlines() if not line.startswith(("{", " ")))
        log = "\n".join((*prose, outcome.stderr)).replace(prompt, "<prompt>").strip()
        if reply is None:  # what a client did report stands, even if it then hung
            stopped = outcome.stopped and stopped_by(outcome.stopped)
            reply = Reply(failure=stopped or self.advice.no_result(log, outcome.status))
        if outcome.survivors:
            cause = f"the client's processes {outcome.survivors} could not be ended"
            reply = replace(reply, failure=Failure(Fault.INTERNAL, cause))
        status = outcome.status
        versions = (label(event, "claude_code_version") for event in events)
        invocation = Invocation(
            executable=self.pin.executable,
            version=next(filter(None, versions), None) or self._installed_version(),
            arguments=arguments,
            effort=EFFORT,
            exit_status=status if status is not None and status >= 0 else None,
            signal=-status if status is not None and status < 0 else None,
            log=log.replace(self._route.key, "<key>") if self._route.key else log,
        )
        return replace(reply, invocation=invocation)

    def _probe(self, *arguments: str) -> Outcome:
        """Ask the client something that costs nothing. It writes nothing in our home."""
        command = Command([self.pin.executable, *arguments], self._environment())
        with tempfile.TemporaryDirectory(prefix="culi-") as folder:
            space = Workspace(Path(folder), Path(folder))
            return runner.run(command, space, Watch(_PROBE_SECS, _PROBE_SECS))

    def _environment(self) -> dict[str, str]:
        env = {k: v for k, v in os.environ.items() if k in _HARMLESS or not _WITHHELD.search(k)}
        routed = {
            self.sources.key_variable: self._route.key,
            self.sources.endpoint_variable: self.pin.endpoint,
            self.sources.profile_variable: self.pin.profile,
        }
        # A client from npm finds its own node beside it, whichever one the project prefers.
        path = os.pathsep.join((os.path.dirname(self.pin.executable), *os.get_exec_path()))
        routed |= {"PATH": path, "CULI_INTERNAL": "1"}
        return env | {name: value for name, value in routed.items() if name and value}

    def _installed_version(self) -> str | None:
        """From the package's own files, as asking would start the client a second time."""
        for folder in Path(self.pin.executable).resolve().parents[:3]:
            if re.fullmatch(r"\d+\.\d+\.\d+", folder.name):  # Homebrew
                return folder.name
            with suppress(OSError):
                package = json_object((folder / "package.json").read_bytes())
                if package.get("name") == self.package:
                    return label(package, "version")
        return None

    def _missing(self) -> Failure:
        fix = f"Install it (`npm install -g {self.package}`), or choose another backend."
        cause = f"`{self.sources.program}` is not on the PATH"
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)


def json_object(text: bytes | str) -> Event:
    """Empty for anything but a JSON object: clients print other things too."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}
