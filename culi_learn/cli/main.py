"""The entry point of `culi`."""

import gc
import sys

from culi_learn.system.errors import CuliError


def main() -> None:
    gc.set_threshold(20_000)  # imports and parsed records make many objects, and few cycles
    try:
        _dispatch(sys.argv[1:])
    except (CuliError, OSError) as error:
        from culi_learn.cli.output import fail

        fail(str(error), as_json="--json" in sys.argv)
        sys.exit(error.exit_status if isinstance(error, CuliError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # a last collection would only delay the exit


def _dispatch(arguments: list[str]) -> None:
    rest = [argument for argument in arguments[1:] if argument != "--json"]
    if arguments[:1] == ["scan"] and not any(argument.startswith("-") for argument in rest):
        # Starting typer takes as long as scanning 60 MB, and a plain scan has nothing to parse.
        from culi_learn.cli.scan_report import run_scan

        run_scan(rest, "--json" in arguments)
    else:
        from culi_learn.cli.app import app

        app(prog_name="culi")
