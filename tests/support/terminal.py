"""Run `culi` in a terminal, and answer it."""

import os
import select
import subprocess
import time

import pytest

from tests.support.world import BIN


def in_terminal(*arguments, answers):
    """Each answer is a pair: the words to wait for, and the keys to press. Returns the output."""
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminal that Python can open")
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([BIN / "culi", *arguments], start_new_session=True, **streams)
    os.close(theirs)
    shown = ""
    answered_up_to = 0
    waiting = list(answers)
    try:
        while select.select([ours], [], [], 60)[0]:
            try:
                read = os.read(ours, 4096)
            except OSError:
                break
            if not read:
                break
            shown += read.decode(errors="replace")
            if waiting and waiting[0][0] in shown[answered_up_to:]:
                answered_up_to = len(shown)
                time.sleep(1)  # a key that comes before the terminal is raw is discarded
                os.write(ours, waiting.pop(0)[1].encode())
        assert process.wait(10) == 0, shown
    finally:
        process.kill()
        os.close(ours)
    return shown
