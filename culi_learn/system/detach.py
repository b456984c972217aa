"""Start a process that outlives the hook, and that the host cannot find or wait for."""

import os
import sys


def detach(argv: list[str], cwd: str) -> None:
    if sys.platform == "win32":
        import subprocess

        null = subprocess.DEVNULL
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(argv, cwd=cwd, stdin=null, stdout=null, stderr=null, creationflags=flags)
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
