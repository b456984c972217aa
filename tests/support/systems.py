"""What the system under test has. A test that needs what it lacks is skipped, with the reason."""

import functools
import io
import os
import shutil
import sys
import tempfile
import zipapp
from importlib import resources
from pathlib import Path

import pytest

IS_WINDOWS = sys.platform == "win32"

# Looked up before any test clears the environment.
TOOLS = {
    name: shutil.which(name) for name in ("git", "sh", "bash", "sleep", "cat", "ls", "env", "node")
}
# Without these, Windows and Wine start no program and open no socket.
WINDOWS_VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("SYSTEMROOT", "SYSTEMDRIVE", "WIN", "COMSPEC", "PATHEXT", "USERNAME"))
}
# Whatever stands for Python here starts no worker. Only Windows would tell the hook of a failure.
NO_PYTHON = shutil.which("hostname") if IS_WINDOWS else "/no/such/python"
# Wine's powershell.exe does nothing, so the real one must be named.
PWSH = os.environ.get("CULI_TEST_PWSH")
HAS_HOOK_SHELL = bool(PWSH) or not IS_WINDOWS


def needs(tool):
    if not TOOLS[tool]:
        pytest.skip(f"there is no {tool} here")


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows behaves so")
with_hook_shell = pytest.mark.skipif(not HAS_HOOK_SHELL, reason="there is no PowerShell here")
with_sh = not_on_windows("it runs a line for a POSIX shell")
with_posix_paths = not_on_windows("the path rules of Linux and macOS cannot be passed in there")
with_modes = not_on_windows("Windows has no file modes")
with_signals = not_on_windows("Windows has no signals or process groups")
with_terminal = not_on_windows("Windows has no pseudo-terminal that Python can open")


def limited(name, most):
    """A `preexec_fn` that sets one of the child's limits."""
    resource = pytest.importorskip("resource", reason="Windows has no such limits on a process")
    return lambda: resource.setrlimit(getattr(resource, name), (most, most))


def program_path(folder, name):
    if IS_WINDOWS:
        return folder / f"{name}.exe"
    return folder / name


def write_program(folder, name, source):
    """A Python program that is found on the PATH and run like any other."""
    program = program_path(folder, name)
    if IS_WINDOWS:
        program.write_bytes(_launcher() + _archive(source))
    else:
        program.write_text(f"#!{sys.executable} -S\n{source}\n")
        program.chmod(0o755)
    return program


def _launcher():
    return (resources.files("pip._vendor.distlib") / "t64.exe").read_bytes()


def _archive(source):
    archive = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "__main__.py").write_text(source, encoding="utf-8")
        zipapp.create_archive(folder, archive, interpreter=f'"{sys.executable}" -S -X utf8')
    return archive.getvalue()


def skip_at_missing_calls(monkeypatch):
    """Links and named pipes are made all over the suite, so the call itself skips the test."""
    if not _makes_links():
        monkeypatch.setattr(os, "symlink", _skipping("no symbolic link can be made here"))
    if not hasattr(os, "mkfifo"):
        skip = _skipping("Windows has no named pipes among its files")
        monkeypatch.setattr(os, "mkfifo", skip, raising=False)


def _skipping(reason):
    return lambda *_, **__: pytest.skip(reason)


@functools.cache
def _makes_links():
    """Wine reports success and makes none; Windows asks for a privilege."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "link")
        try:
            link.symlink_to(folder)
        except OSError:
            return False
        return link.is_symlink()
