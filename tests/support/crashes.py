"""Run the worker in a process that dies, or whose disk fills, at its Nth write.

The writes are found from outside, by Python's audit hook and SQLite's trace.
"""

import multiprocessing
import os
import signal
import socket
import sqlite3
import sys
import time

import pytest

resource = pytest.importorskip("resource", reason="Windows cannot fork, or limit a file's size")

_WRITES = ("COMMIT", "INSERT", "UPDATE", "DELETE", "VACUUM")
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["anthropic", "culi_learn.worker", "culi_learn.mine.dispatch"])


def run_until(point, fault="kill", **options):
    """Returns the points that the run reached, and how it ended."""
    ours, theirs = _PROCESSES.Pipe(duplex=False)
    given = (theirs, dict(os.environ), time.time(), point, fault, options)
    process = _PROCESSES.Process(target=_run, args=given)
    process.start()
    theirs.close()
    reports = []
    try:
        while True:
            reports.append(ours.recv())
    except EOFError:
        process.join()
    return (reports, "killed") if process.exitcode else (reports[:-1], reports[-1])


def _run(pipe, environment, now, point, fault, options):
    from culi_learn import Options, learn

    os.environ.clear()
    os.environ.update(environment)
    clock, ahead = time.time, now - time.time()
    time.time = lambda: clock() + ahead
    reached = []

    def reach(what):
        pipe.send(what)
        reached.append(what)
        if len(reached) - 1 == point and fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif len(reached) - 1 == point:  # from here on no file takes another byte
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    _watch_writes(reach)
    try:
        pipe.send(learn(Options(**options)))
    except Exception as error:
        pipe.send(error)


def _watch_writes(reach):
    connect, receive, asked = sqlite3.connect, socket.socket.recv, set()

    def audit(event, arguments):
        if event in ("os.rename", "os.remove"):
            reach(event)
        elif event == "socket.connect":
            asked.add(arguments[0])
            reach("before a call")

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)

        def trace(sql):
            sql = sql.strip().upper()
            if sql.startswith("COMMIT") or (
                sql.startswith(_WRITES) and not connection.in_transaction
            ):
                reach("commit")

        connection.set_trace_callback(trace)
        return connection

    def recv(self, *arguments):
        data = receive(self, *arguments)
        if self in asked:
            asked.remove(self)
            reach("during a call")
        return data

    sqlite3.connect, socket.socket.recv = traced, recv
    sys.addaudithook(audit)
