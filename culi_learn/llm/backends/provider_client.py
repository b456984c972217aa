"""What the backends for clients that serve many providers have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from culi_learn.llm.backend import Failure, Fault, Reply, Usage
from culi_learn.llm.backends.client import ClientBackend
from culi_learn.llm.backends.provider_route import provider_of
from culi_learn.llm.route import NoBackend
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

OTHER_HOST = "culi-learn allows no other host"  # from our scripts


class ProviderClient(ClientBackend):
    """A script of ours runs inside the client. It allows one request, with an output limit, and
    only to the address that the client's settings give."""

    provider_file: ClassVar[str]  # where that address stands
    models = ("claude-haiku-5-5", "claude-sonnet-5-5")  # for estimates, while the client is missing

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        self._configured_model = settings.cheap_model
        super().__init__(settings, home, automatic=automatic)

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        return one_request_usd(model)

    def _environment(self) -> dict[str, str]:
        return super()._environment() | {"CULI_HOST": self._route.required_host}

    def _went_elsewhere(self) -> Failure:
        program = self.sources.program
        cause = f"`{program}` would not use the address in its {self.provider_file}"
        fix = f"Nothing was sent. Start `{program}`, and mend what it rejects in that file."
        return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)

    def _tiers(self, settings: Settings) -> tuple[str, str]:
        cheap, strong = super()._tiers(settings)
        return self._at_our_provider(cheap), self._at_our_provider(strong)

    def _at_our_provider(self, model: str) -> str:
        if not self._route.models:  # the client is missing
            return model
        provider = provider_of(self._route.models[0])
        if not provider_of(model):
            return f"{provider}/{model}"
        if provider_of(model) != provider:
            raise NoBackend(
                f"{model} is not a model of {provider}, and both tiers must use one provider. "
                "The queue is kept. Change `cheap_model` or `strong_model` in the config."
            )
        return model


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def spend(usage: Usage, cost_usd: float | None) -> Reply:
    """These clients say 0 for what they do not know, and for the cost of a subscription."""
    if not usage.prompt_tokens:
        return Reply()
    return Reply(usage=usage, cost_usd=cost_usd or None)


def no_answer(reason: str) -> Failure:
    return Failure(Fault.INVALID, f"the model gave no whole answer: it ended with `{reason}`")
