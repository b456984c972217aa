"""Which backend answers. We never swap one for another ourselves."""

import os
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from culi_learn.llm.backend import Backend
from culi_learn.llm.route import NoBackend
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

__all__ = ["OFFLINE", "WAYS", "NoBackend", "NoneChosen", "choose", "choose_afresh", "payer_of"]

OFFLINE = "offline"

_CLASSES = {
    "anthropic": ("anthropic_api", "AnthropicBackend"),
    "openai": ("openai_api", "OpenAIBackend"),
    "claude-cli": ("claude_cli", "ClaudeCli"),
    "codex-cli": ("codex_cli", "CodexCli"),
    "gemini-cli": ("gemini_cli", "GeminiCli"),
    "copilot-cli": ("copilot_cli", "CopilotCli"),
    "opencode-cli": ("opencode_cli", "OpenCodeCli"),
    "pi-cli": ("pi_cli", "PiCli"),
}
_DETECTED_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
_DETECTED_CLIENTS = ("claude-cli", "codex-cli", "gemini-cli")
# Other programs have these names too, so a route that is not whole is no reason to stop looking.
_DETECTED_LAST = ("copilot-cli", "opencode-cli", "pi-cli")

WAYS = """\
  claude-cli, codex-cli, gemini-cli, copilot-cli, opencode-cli, pi-cli
              the login, gateway or provider that you use in that client
  anthropic   the Anthropic API, with ANTHROPIC_API_KEY
  openai      OpenAI with OPENAI_API_KEY, or any compatible server at OPENAI_BASE_URL
  offline     no model and no cost: plainly worded rules become candidates
Cursor has no backend of its own. Any of these learns from its sessions."""
_OPTIONS = (
    "No backend is set, so the queue is kept. "
    f"Set `backend` in the config, or CULI_BACKEND, to one of:\n{WAYS}"
)


class NoneChosen(NoBackend):
    """None is set, and none was detected."""


def choose(settings: Settings, *, automatic: bool, home: Home | None = None) -> Backend | None:
    """The backend to use, or None for `offline`. Raises NoBackend, with the cause and the fix.

    Only manual runs detect: a key in some project's environment is no consent to spend it.
    """
    home = home or Home()
    if settings.backend == OFFLINE:
        return None
    if settings.backend:
        return _create(settings.backend, settings, home, automatic)
    if automatic:
        raise NoneChosen(_OPTIONS)
    for name, variable in _DETECTED_KEYS.items():
        if os.environ.get(variable, "").strip():
            return _create(name, settings, home, automatic)
    for name in _DETECTED_CLIENTS:
        client = _create(name, settings, home, automatic)
        if client.check() is None:
            return client
    for name in _DETECTED_LAST:
        with suppress(NoBackend):
            client = _create(name, settings, home, automatic)
            if client.check() is None:
                return client
    raise NoneChosen(_OPTIONS)


def choose_afresh(settings: Settings, home: Home) -> Backend | None:
    """For `culi install`: the backend whose `pin` describes this environment, not the last pin."""
    return choose(replace(settings, pinned=None), automatic=False, home=home)


def payer_of(backend: Backend | None) -> str:
    if backend is None:
        return "nobody: no model is called"
    return backend.account


def _create(name: str, settings: Settings, home: Home, automatic: bool) -> Backend:
    module, class_name = _CLASSES[name]
    create = getattr(import_module(f"culi_learn.llm.backends.{module}"), class_name)
    backend: Backend = create(settings, home, automatic=automatic)
    return backend
