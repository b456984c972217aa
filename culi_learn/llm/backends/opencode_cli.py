"""`opencode run`, versions 1 and 2, with the provider that the user's own has."""

import re
from collections.abc import Mapping
from dataclasses import replace

from culi_learn.llm import runner
from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage, stopped_by
from culi_learn.llm.backends import opencode_profile, opencode_route, provider_route
from culi_learn.llm.backends.client import Event, effort_for
from culi_learn.llm.backends.provider_client import OTHER_HOST, ProviderClient, no_answer, spend
from culi_learn.llm.backends.provider_route import provider_of
from culi_learn.llm.backends.wire import amount, count, label, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Command, Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace

# Those that load our plugin, without which nothing limits a call.
_OLDEST = (1, 18, 29)
_NEWEST_MAJOR = 2
_VERSION = r"(?:opencode v)?(\d+)\.(\d+)\.(\d+)"
_OUR_REFUSAL = "culi-learn allows one request"  # from opencode_limits.js
_NO_SUCH_EFFORT = "Variant unavailable"
_NOT_FOUND_IN_LOG = r'Model not found: [^"\\]*'
_FINISHED = ("length", "tool-calls", "content-filter")  # other reasons mean a broken stream


class OpenCodeCli(ProviderClient):
    name = "opencode-cli"
    sources = Sources(profile_variable="OPENCODE_CONFIG_DIR", program="opencode")
    package = "opencode-ai"
    sign_in = "Sign in with `opencode auth login`, then run `culi learn`."
    provider_file = "opencode.json"
    withheld = ("OPENCODE", "XDG_DATA_HOME", *provider_route.WITHHELD)
    kept = ("OPENCODE_GIT_BASH_PATH", "OPENCODE_MODELS_PATH")
    _release: tuple[int, ...] = ()

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return opencode_route.find(environment, profile, self._configured_model)

    def _unfit(self) -> Failure | None:
        if not self._release:
            packaged = self._version_of_package(self.package, "@opencode/cli")
            numbers = re.match(_VERSION, packaged or self._introduction("--version"))
            if not numbers:
                return self._namesake("OpenCode")
            self._release = tuple(map(int, numbers.groups()))
        if self._release < _OLDEST or self._release[0] > _NEWEST_MAJOR:
            cause = f"A call through OpenCode {self._installed_version()} cannot be limited"
            fix = "Update OpenCode and culi-learn, or choose another backend."
            return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
        return None

    def _installed_version(self) -> str | None:
        return ".".join(map(str, self._release))

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        provider = provider_of(model)
        major = self._release[0]
        sections = dict(self._route.options)
        if major == 1:
            sections.pop("providers", None)
        env = opencode_profile.write(space, request, provider, sections, major)
        login = opencode_route.logins_of(self._route.variables).used_by(major, provider)
        if text(login, "type") == "oauth":
            env["CULI_IS_SUBSCRIPTION"] = "1"
        if login and major > 1:
            failure = self._lend(login, provider, watch, space, env)
            if failure:
                return Reply(failure=failure)
        arguments = self._arguments(model, effort_for(model))
        reply = self._run(model, arguments, request.inert_text, watch, space, env)
        if reply.failure and _NO_SUCH_EFFORT in reply.failure.cause:  # so nothing was sent
            arguments = self._arguments(model, None)
            reply = self._run(model, arguments, request.inert_text, watch, space, env)
            return replace(reply, invocation=replace(reply.invocation, effort=None))
        return reply

    def _arguments(self, model: str, effort: str | None) -> list[str]:
        arguments = [
            "run", "--format", "json",
            "--agent", opencode_profile.AGENT,
            "--title", "culi-learn",  # or a second request asks for one
        ]  # fmt: skip
        if self._release[0] == 1:
            arguments += ["--print-logs", "--log-level", "ERROR"]
            if effort:
                arguments += ["--variant", effort]
        else:
            arguments.append("--standalone")  # the shared service has the user's plugins
            if effort:
                model += f"#{effort}"
        return [*arguments, "--model", model]

    def _lend(
        self, login: Event, provider: str, watch: Watch, space: Workspace, env: dict[str, str]
    ) -> Failure | None:
        """Version 2 keeps logins and sessions in one database, so ours gets a copy of the login."""
        if opencode_profile.is_due_for_renewal(login):
            cause = f"OpenCode's login to {provider} is due for renewal, which only it may do"
            fix = "Send any prompt in `opencode`; learning resumes after that."
            return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
        command = Command(
            argv=[self.pin.executable, "auth", "import", "--standalone"],
            env=self._environment() | env,
            input=opencode_profile.lent(provider, login),
        )
        outcome = runner.run(command, space, watch)
        if outcome.stopped:
            return replace(stopped_by(outcome.stopped), unbilled=True)
        if outcome.status != 0:  # its words are left out, as they may quote the login
            return self.advice.not_set_up(f"it did not take its own login to {provider}")
        return None

    def _progress(self, event: Event) -> str | None:
        if event.get("type") in ("text", "step_finish", "error"):
            return text(event, "type")
        return None

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        answer = ""
        finish = None
        for event in events:
            if event["type"] == "text":
                answer += text(table(event, "part"), "text")
            elif event["type"] == "step_finish":
                finish = table(event, "part")
            elif _words_of(table(event, "error")) != _OUR_REFUSAL:
                return Reply(failure=self._failure(table(event, "error"), outcome))
        if finish is None:
            return None
        reason = label(finish, "reason") or "no reason"
        if reason == "stop":
            return replace(_spend(finish), text=answer)
        if reason in _FINISHED:
            return replace(_spend(finish), failure=no_answer(reason))
        return Reply(failure=self.advice.unexplained(f"the answer broke off ({reason})"))

    def _failure(self, error: Event, outcome: Outcome) -> Failure:
        words = _words_of(error)
        if OTHER_HOST in words + outcome.stderr:
            return self._went_elsewhere()
        logged = re.search(_NOT_FOUND_IN_LOG, outcome.stderr)  # version 1 says it only there
        if logged:
            words = logged[0]
        if logged or text(error, "type") == "provider.no-route":
            failure = self.advice.no_such_model(words)
            return replace(failure, fix=f"{failure.fix} Or: {self.advice.sign_in}")
        status = count(error, "status") or count(table(error, "data"), "statusCode")
        is_refusal = status >= 400
        if not is_refusal and _is_about_the_login(error):
            return self.advice.signed_out(words)
        if not is_refusal:
            status = 0
        return self.advice.explain(words, status) or self.advice.unexplained(words)


def _is_about_the_login(error: Event) -> bool:
    return text(error, "name") == "ProviderAuthError" or text(error, "type") == "provider.auth"


def _words_of(error: Event) -> str:
    return text(error, "message") or text(table(error, "data"), "message") or text(error, "name")


def _spend(finish: Event) -> Reply:
    tokens = table(finish, "tokens")
    usage = Usage(
        input_tokens=count(tokens, "input"),
        output_tokens=count(tokens, "output") + count(tokens, "reasoning"),
        cached_tokens=count(table(tokens, "cache"), "read"),
        cache_write_tokens=count(table(tokens, "cache"), "write"),
    )
    return spend(usage, amount(finish, "cost"))
