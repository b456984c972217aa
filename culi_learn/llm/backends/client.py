"""What the backends that run an agent's own command-line client have in common."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import orjson

from culi_learn.llm import runner
from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, stopped_by
from culi_learn.llm.backends.client_errors import Advice
from culi_learn.llm.backends.wire import label
from culi_learn.llm.client_route import ClientRoute, resolve_client
from culi_learn.llm.models import takes_effort
from culi_learn.llm.route import NoBackend, Sources
from culi_learn.llm.runner import Command, Outcome
from culi_learn.llm.watch import Watch, Withdrawn
from culi_learn.llm.workspace import Workspace, workspace
from culi_learn.redaction.redact import redact
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

Event = dict[str, Any]

EFFORT = "low"
_PROBE_SECS = 5
_INTRODUCTION_SECS = 20  # a first start may unpack the client, and no call is made without it
_KEPT_EVENTS = 50
_SHORTEST_SECRET = 8  # hiding less would only garble the log
# Whatever could change the account, the endpoint or the model. The route puts back its own.
_WITHHELD = re.compile(
    r"^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|CODE_ASSIST|AWS|AZURE|NODE_OPTIONS"
    r"|VERTEX_REGION|CLOUD_ML|CLOUDSDK|GCLOUD)|API_?KEY",
    re.IGNORECASE,
)
_HARMLESS = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_CERT_STORE",
    "CLAUDE_CODE_GIT_BASH_PATH",  # on Windows it may not start without
    "CODEX_CA_CERTIFICATE",
    "AWS_CA_BUNDLE",
    "AWS_EC2_METADATA_DISABLED",
)


class ClientBackend(ABC):
    name: str
    free = False
    sources: ClassVar[Sources]
    models: ClassVar[tuple[str, str]]  # cheap, strong
    package: ClassVar[str]  # on npm
    sign_in: ClassVar[str]  # how to
    streams: ClassVar[bool] = False
    last_events: ClassVar[tuple[str, ...]] = ()
    withheld: ClassVar[tuple[str, ...]] = ()  # how the names of its own variables start
    kept: ClassVar[tuple[str, ...]] = ()  # those of them that leave the route alone

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        self._home = home
        self._prices = settings.prices
        self.pin, self._route = resolve_client(
            self.sources, self._find_route, settings.pinned, automatic=automatic
        )
        self.account = self._route.account
        self.advice = Advice(self.sources.program, self._route.sign_in or self.sign_in)
        self.cheap_model, self.strong_model = self._tiers(settings)

    def check(self) -> Failure | None:
        if not self.pin.executable:
            return self._missing()
        if self._is_signed_out():
            return self.advice.signed_out()
        return self._unfit()

    def complete(self, request: Request, model: str, watch: Watch) -> Reply:
        if not self.pin.executable:
            return Reply(failure=self._missing())
        if self._route.lacks_login:
            return Reply(failure=self.advice.signed_out())
        unfit = self._unfit()
        if unfit:
            return Reply(failure=unfit)
        if self._has_moved():
            cause = f"The settings of `{self.sources.program}` changed during the run"
            fix = "If the change is meant, run `culi install` again."
            return Reply(failure=Failure(Fault.ACCOUNT, cause, fix, unbilled=True))
        with workspace(self._home) as space:
            return self._call(request, model, watch, space)

    @abstractmethod
    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        """The route that the client takes with this environment and its own settings."""

    @abstractmethod
    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        """Prepare the arguments and files, and hand them to `_run`."""

    @abstractmethod
    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        """The answer or the error that the client reported, or None if it reported neither."""

    def _is_signed_out(self) -> bool:
        """True only when that is certain."""
        return self._route.lacks_login

    def _unfit(self) -> Failure | None:
        """Why the program on the PATH must not get a request: it may be a namesake."""
        return None

    def _must_stop(self, events: list[Event]) -> bool:
        """Whether the client is to be ended at once, before it asks the model again."""
        return False

    def _tiers(self, settings: Settings) -> tuple[str, str]:
        cheap, strong = self._route.models or self.models
        return settings.cheap_model or cheap, settings.strong_model or strong

    def _has_moved(self) -> bool:
        """The client reads its settings anew for each call, and might take our token elsewhere."""
        try:
            now = self._find_route(self._route.variables | self._route.secrets, self.pin.profile)
        except NoBackend:
            return True
        return now.destination != self._route.destination

    def _progress(self, event: Event) -> str | None:
        """The name of an event that shows real progress. Only those are interpreted."""
        return None

    def _run(
        self,
        model: str,
        arguments: list[str],
        prompt: str,
        watch: Watch,
        space: Workspace,
        env: dict[str, str] | None = None,
    ) -> Reply:
        events: deque[Event] = deque(maxlen=_KEPT_EVENTS)

        def is_last_word(line: bytes) -> bool:
            event = json_object(line)
            name = self._progress(event)
            if name:
                watch.progress(name)
                if event["type"] != "stream_event":
                    events.append(event)
            return name in self.last_events

        command = Command(
            argv=[self.pin.executable, *arguments],
            env=self._environment() | (env or {}),
            input=prompt,
            streams=self.streams,
            hide_secrets=partial(self._cleaned, prompt=prompt),
            must_stop=lambda: self._must_stop(list(events)),
        )
        if not watch.may_send():  # the last moment: the client sends without asking us
            raise Withdrawn
        outcome = runner.run(command, space, watch, is_last_word)
        outcome = replace(outcome, stderr=self._without_secrets(outcome.stderr))
        log = self._log(outcome, prompt)
        invocation = Invocation(
            executable=self.pin.executable,
            version=self._version(list(events)),
            arguments=arguments,
            effort=effort_for(model),
            log=log,
        )
        if outcome.status is not None and outcome.status < 0:
            invocation = replace(invocation, signal=-outcome.status)
        else:
            invocation = replace(invocation, exit_status=outcome.status)
        return replace(self._reply(list(events), outcome, log), invocation=invocation)

    def _reply(self, events: list[Event], outcome: Outcome, log: str) -> Reply:
        reply = self._interpret(events, outcome)  # what a client reported stands, even if it hung
        if reply is None and outcome.stopped:
            reply = Reply(failure=stopped_by(outcome.stopped))
        elif reply is None:
            reply = Reply(failure=self.advice.no_result(log, outcome.status))
        if outcome.survivors:
            cause = f"the client's processes {outcome.survivors} could not be ended"
            return replace(reply, failure=Failure(Fault.INTERNAL, cause))
        if reply.failure:
            cause = self._without_secrets(reply.failure.cause)
            return replace(reply, failure=replace(reply.failure, cause=cause))
        return reply

    def _log(self, outcome: Outcome, prompt: str) -> str:
        """Redacted before any of it is dropped: the end of a secret is not known for one."""
        lines = [line for line in outcome.stdout.splitlines() if not json_object(line)]
        printed = self._cleaned("\n".join(lines), prompt)
        prose = [line for line in printed.splitlines() if not line.startswith(("{", " "))]
        return "\n".join((*prose, self._cleaned(outcome.stderr, prompt))).strip()

    def _cleaned(self, output: str, prompt: str) -> str:
        return redact(self._without_secrets(output.replace(prompt, "<prompt>")))

    def _without_secrets(self, words: str) -> str:
        """A server may echo the route's credentials, which need not look like secrets."""
        route = self._route
        for value in (*route.secrets.values(), *route.stored_secrets.values(), *route.hidden):
            for secret in (value, *value.split()):  # headers hold theirs among other words
                if len(secret) >= _SHORTEST_SECRET:
                    words = words.replace(secret, "<key>")
        return words

    def _introduction(self, *arguments: str) -> str:
        """What the program says of itself."""
        return self._probe(*arguments, seconds=_INTRODUCTION_SECS).stdout

    def _probe(self, *arguments: str, seconds: float | None = None) -> Outcome:
        """Ask the client something that costs nothing. It writes nothing in our home."""
        seconds = seconds or _PROBE_SECS
        command = Command([self.pin.executable, *arguments], self._environment())
        with tempfile.TemporaryDirectory(prefix="culi-", ignore_cleanup_errors=True) as folder:
            space = Workspace(Path(folder), Path(folder))
            return runner.run(command, space, Watch(seconds, seconds))

    def _environment(self) -> dict[str, str]:
        env = {}
        for name, value in os.environ.items():
            is_withheld = _WITHHELD.search(name) or name.upper().startswith(self.withheld)
            if name in _HARMLESS or name in self.kept or not is_withheld:
                env[name] = value
        env |= self._route.environment
        if self.pin.profile:
            env[self.sources.profile_variable] = self.pin.profile
        # A client from npm finds its own node beside it, whichever one the project prefers.
        path = os.pathsep.join((os.path.dirname(self.pin.executable), *os.get_exec_path()))
        return env | {"PATH": path, "CULI_INTERNAL": "1"}

    def _version(self, events: list[Event]) -> str | None:
        for event in events:
            version = label(event, "claude_code_version")
            if version:
                return version
        return self._installed_version()

    def _installed_version(self) -> str | None:
        """From the package's own files, as asking would start the client a second time."""
        for folder in Path(self.pin.executable).resolve().parents[:3]:
            if re.fullmatch(r"\d+\.\d+\.\d+", folder.name):  # Homebrew
                return folder.name
        return self._version_of_package(self.package)

    def _version_of_package(self, *names: str) -> str | None:
        """None unless the program is part of one of these npm packages."""
        for folder in Path(self.pin.executable).resolve().parents[:3]:
            with suppress(OSError):
                package = json_object((folder / "package.json").read_bytes())
                if package.get("name") in names:
                    return label(package, "version")
        return None

    def _namesake(self, title: str) -> Failure:
        cause = f"{self.pin.executable} is not {title}, or did not start"
        fix = (
            f"Install or reinstall it (`npm install -g {self.package}`) so that it is first on "
            "the PATH, or choose another backend."
        )
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)

    def _missing(self) -> Failure:
        fix = f"Install it (`npm install -g {self.package}`), or choose another backend."
        cause = f"`{self.sources.program}` is not on the PATH"
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)


def effort_for(model: str) -> str | None:
    if takes_effort(model):
        return EFFORT
    return None


def isolating(space: Workspace) -> dict[str, str]:
    """Variables that keep a client's scratch files, and its idea of the project, in `space`."""
    variables = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(space.files))
    variables["PWD"] = str(space.cwd)
    variables["GIT_CEILING_DIRECTORIES"] = str(space.cwd.parent)
    return variables


def json_object(text: bytes | str) -> Event:
    """Empty for anything but a JSON object: clients print other things too."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    if isinstance(value, dict):
        return value
    return {}
