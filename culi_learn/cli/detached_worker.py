"""The worker as hooks start it: detached, with nothing but the log to speak to."""

import json
from dataclasses import asdict

from culi_learn.queue import stop_notice
from culi_learn.queue.lock import worker_lock
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from culi_learn.system.interrupts import raise_when_terminated
from culi_learn.system.log import log, log_exception, log_path


def main() -> None:
    home = Home()
    raise_when_terminated()
    try:
        # Many hooks can fire at once; all but one of their workers should stay cheap.
        with worker_lock(home) as free:
            if not free:
                return
        from culi_learn.worker import Options, learn

        summary = learn(Options(automatic=True))
        if summary.jobs or summary.notes or summary.usage.calls:
            log(home, "run: " + json.dumps({k: v for k, v in asdict(summary).items() if v}))
    except CuliError as error:
        log(home, f"run stopped: {error}")
        stop_notice.write(home, str(error))
    except KeyboardInterrupt:
        log(home, "run stopped: it was told to end")
    except Exception as error:
        log_exception(home, "run")
        stop_notice.write(home, f"The worker failed with {error!r}. See {log_path(home)}.")


if __name__ == "__main__":
    main()
