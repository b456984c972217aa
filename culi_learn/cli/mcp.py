"""`culi mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from culi_learn import __version__
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home


def mcp(
    project: Annotated[Path, typer.Option(help="The project's folder.")] = Path(),
) -> None:
    """Serve MCP on stdio, so that an agent can search the cards and propose new ones.

    Example: culi mcp --project ~/code/shop
    """
    folder = project.expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"{project} is not a folder. Give --project the project's folder.")
    if not find_spec("mcp"):
        raise CuliError(
            "`culi mcp` needs the MCP SDK, which is an extra. In your copy of culi-learn's source, "
            "run `uv tool install --force '.[mcp]'` or `pip install '.[mcp]'`."
        )
    from culi_learn.share.mcp_server import build

    build(Home(), str(folder), __version__).run()
