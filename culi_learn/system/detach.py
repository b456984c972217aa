"""Start a process that outlives the hook, and that the host cannot find or wait for."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen


def detach(argv: list[str], cwd: str) -> None:
    if sys.platform == "win32":
        start_apart(argv, cwd)
        return
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        os.setsid()
        # Claude Code kills the descendants of a late hook; only a second fork escapes that.
        if os.fork() == 0:
            null = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):
                os.dup2(null, stream)
            os.closerange(3, 4096)  # a host waits for any pipe of its own that stays open
            os.chdir(cwd)
            os.execv(argv[0], argv)
    finally:
        os._exit(0)


def start_apart(
    argv: list[str], cwd: str | None, env: dict[str, str] | None = None, *, is_heard: bool = False
) -> "Popen[bytes]":
    """A child that can outlive us. It has none of our pipes: a host would wait for those."""
    import subprocess

    null = subprocess.DEVNULL
    output = null
    if is_heard:
        output = subprocess.PIPE

    def start(flags: int = 0) -> "Popen[bytes]":
        return subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=null,
            stdout=output,
            stderr=null,
            start_new_session=True,  # which Windows ignores
            creationflags=flags,
        )

    if sys.platform == "win32":
        # A hidden console, which its children share. Given none, each would open a window, and a
        # venv's python.exe runs the real one as its child.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the host's job lets nothing go
            return start(flags)
    return start()
