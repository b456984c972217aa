"""The hook as a script for `python -I -S`. It is compiled at each run, so it stays this short."""

import sys

if __name__ == "__main__":
    # Last, so that no package beside ours shadows the standard library.
    sys.path.append(__file__[: -len("/culi_learn/hook/direct.py")])
    from culi_learn.hook.bundle import run_hook

    run_hook()
