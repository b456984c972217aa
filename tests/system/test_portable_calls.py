"""All that differs between systems goes through `system/`."""

import ast
from pathlib import Path

import pytest

import culi_learn

PACKAGE = Path(culi_learn.__file__).parent


def advised(advice, names):
    return dict.fromkeys(names.split(), advice)


# Each name stands for all below it too.
ONLY_IN_SYSTEM = {
    **advised(
        "ask nothing about the system: put the difference into system/",
        "sys.platform sys.getwindowsversion os.name os.uname platform sysconfig.get_platform "
        "psutil.WINDOWS psutil.POSIX psutil.LINUX psutil.MACOS "
        "culi_learn.system.paths.SYSTEM",
    ),
    **advised(
        "use home.rename, home.remove or files.replace, which try again",
        "os.replace os.rename os.renames os.remove os.unlink shutil.move",
    ),
    **advised("use executables.find", "shutil.which"),
    **advised(
        "some system lacks it, or gives it another meaning",
        "fcntl resource signal pwd grp termios tty pty msvcrt winreg _winapi ctypes "
        "os.kill os.killpg os.getuid os.geteuid os.getgid os.getegid os.fork os.forkpty "
        "os.setsid os.setpgid os.getpgid os.nice os.chown os.fchown os.fchmod os.mkfifo "
        "os.statvfs os.execv os.execve os.execvp os.sched_getaffinity os.getloadavg "
        "os.O_NOFOLLOW os.O_NONBLOCK os.O_DIRECTORY os.O_CLOEXEC os.WNOHANG "
        "select.select select.poll",
    ),
}
PROCESS_OPTIONS = {"start_new_session", "process_group", "preexec_fn", "pass_fds", "creationflags"}
TEXT_OPTIONS = ("text", "universal_newlines", "errors")
# Where the mode and the encoding stand among the arguments, and the mode if none is given.
OPENERS = {
    "open": (1, 3, "r"),
    "io.open": (1, 3, "r"),
    "os.fdopen": (1, 3, "r"),
    "tempfile.TemporaryFile": (0, 2, "b"),
    "tempfile.NamedTemporaryFile": (0, 2, "b"),
    "io.TextIOWrapper": (None, 1, "r"),
    "logging.FileHandler": (None, 2, "r"),
    "logging.handlers.RotatingFileHandler": (None, 4, "r"),
    "subprocess.getoutput": (None, None, "r"),
    "os.popen": (None, None, "r"),
}
OPENING_METHODS = {"open": (0, 2, "r"), "read_text": (None, 0, "r"), "write_text": (None, 1, "r")}


class Module:
    def __init__(self, source):
        self.nodes = list(ast.walk(ast.parse(source)))
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.imported = {}
        self.imports = []
        for node in self.nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    self._note_import(node, alias)

    def _note_import(self, node, alias):
        name = alias.name
        if isinstance(node, ast.ImportFrom):
            name = f"{node.module}.{name}"
        self.imports.append((node.lineno, name))
        if alias.asname or isinstance(node, ast.ImportFrom):
            self.imported[alias.asname or alias.name] = name
        else:
            top = name.partition(".")[0]
            self.imported[top] = top

    def full_name(self, node):
        """Of something imported, under whatever name. Empty for all else."""
        if isinstance(node, ast.Name):
            return self.imported.get(node.id, "")
        if isinstance(node, ast.Attribute) and self.full_name(node.value):
            return f"{self.full_name(node.value)}.{node.attr}"
        return ""

    def method(self, call):
        if isinstance(call.func, ast.Attribute) and not self.full_name(call.func):
            return call.func.attr
        return ""


def argument(call, name, position=None):
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def is_given(value):
    return value is not None and not (isinstance(value, ast.Constant) and not value.value)


def unportable(module):
    used = [
        (node.lineno, module.full_name(node)) for node in module.nodes if module.full_name(node)
    ]
    for line, name in module.imports + used:
        for banned, advice in ONLY_IN_SYSTEM.items():
            if f"{name}.".startswith(f"{banned}."):
                yield line, f"{banned}: {advice}"
    for call in module.calls:
        method = module.method(call)
        # A text's `replace` takes two.
        moves = method in ("replace", "rename") and len(call.args) == 1 and not call.keywords
        if moves or method == "unlink":
            yield call.lineno, f"Path.{method}: {ONLY_IN_SYSTEM['os.replace']}"
        may_fail = not is_given(argument(call, "ignore_errors", 1))
        if module.full_name(call.func) == "shutil.rmtree" and may_fail:
            yield call.lineno, "shutil.rmtree: use files.remove_tree"
        for option in PROCESS_OPTIONS.intersection(keyword.arg for keyword in call.keywords):
            yield call.lineno, f"{option}: use process_tree.own_group or detach"


def without_encoding(module):
    for call in module.calls:
        name = module.full_name(call.func) or getattr(call.func, "id", "")
        opener = OPENERS.get(name) or OPENING_METHODS.get(module.method(call))
        if opener:
            is_text = opens_text(module, call, opener)
            encoding = argument(call, "encoding", opener[1])
        else:
            asks_for_text = any(is_given(argument(call, option)) for option in TEXT_OPTIONS)
            is_text = name.startswith("subprocess.") and asks_for_text
            encoding = argument(call, "encoding")
        if is_text and not is_given(encoding):
            yield call.lineno, "text without an encoding: Windows would use its code page"


def opens_text(module, call, opener):
    position, _, usual_mode = opener
    mode = argument(call, "mode", position)
    if mode is None:
        return "b" not in usual_mode
    if isinstance(mode, ast.Constant):
        return "b" not in mode.value
    return module.method(call) != "open"  # many things besides a path have an `open`


def faults(source, *, is_in_system=False):
    module = Module(source)
    found = set(without_encoding(module))
    if not is_in_system:
        found.update(unportable(module))
    return sorted(found)


def test_the_package_makes_only_portable_calls():
    found = []
    files = sorted(PACKAGE.rglob("*.py"))
    for file in files:
        name = file.relative_to(PACKAGE)
        source = file.read_text(encoding="utf-8")
        for line, fault in faults(source, is_in_system=name.parts[0] == "system"):
            found.append(f"{name.as_posix()}:{line}: {fault}")
    assert PACKAGE / "worker.py" in files
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "source",
    [
        "import sys; sys.platform == 'win32'",
        "from sys import platform",
        "import platform",
        "import os as o; o.name",
        "from culi_learn.system import paths; paths.SYSTEM",
        "import os.path; os.replace(a, b)",
        "import os; map(os.unlink, files)",
        "from os import rename as move",
        "file.replace(target)",
        "file.rename(target)",
        "file.unlink(missing_ok=True)",
        "import shutil; shutil.which('git')",
        "import shutil; shutil.rmtree(folder)",
        "def lock():\n    import fcntl",
        "from signal import SIGKILL",
        "import resource",
        "import os; os.killpg(1, 2)",
        "import os; os.getuid()",
        "import os; os.fork()",
        "start(argv, start_new_session=True)",
        "open(path)",
        "open(path, 'w', encoding=None)",
        "file.open('a')",
        "file.read_text()",
        "file.write_text(text)",
        "import tempfile; tempfile.NamedTemporaryFile('w')",
        "import subprocess; subprocess.run(argv, text=True)",
        "from subprocess import Popen; Popen(argv, errors='replace')",
    ],
)
def test_an_unportable_call_is_found(source):
    assert faults(source)


@pytest.mark.parametrize(
    "source",
    [
        "text.replace('a', 'b')",
        "import dataclasses; dataclasses.replace(card)",
        "for signal in signals: signal.at",
        "open(path, 'rb')",
        "open(path, encoding='utf-8')",
        "file.read_text('utf-8')",
        "source.open(key, bookmark)",
        "import subprocess; subprocess.run(argv, text=True, encoding='utf-8')",
    ],
)
def test_a_portable_call_passes(source):
    assert not faults(source)
