"""The hook's compiled modules in one file, beside their `.pyc` files.

A hook loads some forty small modules, and finding and opening them one by one is a quarter of its
time. Like a `.pyc`, an entry counts only while its source has the same size and time.
"""

import gc
import marshal
import os
import sys

# `importlib` offers the same classes, but takes longer to import than this saves.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader

_PACKAGE = "culi_learn"
_HERE = os.path.dirname(__file__)
_TOP = os.path.dirname(os.path.dirname(_HERE))
_FILE = os.path.join(_HERE, "__pycache__", f"bundled.{sys.implementation.cache_tag}.pyc")

Entry = tuple[str, tuple[int, int], bytes]  # the source below `_TOP`, its stamp, and its code


class Bundle:
    """An importer, for `sys.meta_path`."""

    def __init__(self) -> None:
        self._served = set(sys.modules)  # these came before it could serve them
        try:
            with open(_FILE, "rb") as file:
                self._entries: dict[str, Entry] = dict(marshal.loads(file.read()))
        except (OSError, EOFError, ValueError, TypeError):
            self._entries = {}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._entries:
            return None
        source, stamp, code = self._entries[name]
        source = _TOP + source
        if _stamp_of(source) != stamp:
            return None
        self._served.add(name)
        spec = ModuleSpec(name, _Loader(name, source, code), origin=source)
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def add_what_was_missing(self) -> None:
        missing = [name for name in sys.modules.keys() - self._served if name.startswith(_PACKAGE)]
        took_the_slow_way = "sqlite3" in sys.modules  # its many modules would slow every hook
        if not missing or took_the_slow_way or not os.access(os.path.dirname(_FILE), os.W_OK):
            return
        from culi_learn.system.home import write_atomic

        try:
            for name in missing:
                source = sys.modules[name].__file__ or ""
                stamp = _stamp_of(source)  # first, so that a change meanwhile voids the entry
                code = SourceFileLoader(name, source).get_code(name)
                self._entries[name] = (source.removeprefix(_TOP), stamp, marshal.dumps(code))
            write_atomic(_FILE, marshal.dumps(self._entries), 0o644)
        except OSError:
            pass


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: str, code: bytes) -> None:
        super().__init__(name, source)
        self._code = code

    def exec_module(self, module: object) -> None:
        exec(marshal.loads(self._code), vars(module))


def _stamp_of(source: str) -> tuple[int, int]:
    try:
        status = os.stat(source)
    except OSError:
        return (0, 0)
    return (status.st_size, status.st_mtime_ns)


def run_hook() -> None:
    """Like `main.run`."""
    gc.disable()  # the process lasts milliseconds
    bundle = Bundle()
    sys.meta_path.insert(0, bundle)
    from culi_learn.hook.main import main

    status = main()
    bundle.add_what_was_missing()
    os._exit(status)
