"""The entry point of `culi`."""

import gc
import sys

from culi_learn.system import streams
from culi_learn.system.errors import CuliError


def main() -> None:
    gc.set_threshold(20_000)  # imports and parsed records make many objects, and few cycles
    streams.use_utf8()
    try:
        _dispatch(sys.argv[1:])
    except (CuliError, OSError) as error:
        from culi_learn.cli.output import fail

        fail(str(error), as_json="--json" in sys.argv)
        if isinstance(error, CuliError):
            sys.exit(error.exit_status)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # a last collection would only delay the exit


def _dispatch(arguments: list[str]) -> None:
    paths = [argument for argument in arguments[1:] if argument != "--json"]
    has_other_flags = any(path.startswith("-") for path in paths)
    if arguments[:1] == ["scan"] and not has_other_flags:
        # Starting typer takes as long as scanning 60 MB, and a plain scan has nothing to parse.
        from culi_learn.cli.scan_report import run_scan

        run_scan(paths, as_json="--json" in arguments)
    else:
        from culi_learn.cli.app import app

        # Left to take them itself, on Windows it would expand `*`, `~`, `$X` and `%X%` in any text.
        app(arguments, prog_name="culi")
