"""Which backend answers. We never swap one for another ourselves."""

import os

from culi_learn.base.config import Settings
from culi_learn.base.errors import CuliError
from culi_learn.llm.backend import Backend

OFFLINE = "offline"

_OPTIONS = """\
No backend is set, so the queue is kept. Set `backend` in the config, or CULI_BACKEND, to one of:
  anthropic   the Anthropic API, with ANTHROPIC_API_KEY
  offline     no model and no cost: plainly worded rules become candidates"""


class NoBackend(CuliError):
    """None is chosen, or the chosen one cannot be used."""


def backend_name(settings: Settings, *, detect: bool) -> str:
    """Only manual runs detect: a key in some project's environment is no consent to spend it."""
    if settings.backend:
        return settings.backend
    if detect and os.environ.get("ANTHROPIC_API_KEY"):
        return "anthropic"
    raise NoBackend(_OPTIONS)


def choose(settings: Settings, *, automatic: bool) -> Backend | None:
    """The backend to use, or None for `offline`."""
    name = backend_name(settings, detect=not automatic)
    if name == OFFLINE:
        return None
    if name != "anthropic":
        raise NoBackend(_OPTIONS)
    from culi_learn.llm.backends.anthropic_api import AnthropicBackend

    return AnthropicBackend(settings)
