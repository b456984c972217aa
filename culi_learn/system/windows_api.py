"""The calls of Windows that Python does not wrap. Import this only there."""

import ctypes
import sys
from ctypes import byref, wintypes

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)

_THIS_PROCESS = wintypes.HANDLE(-1)
_THIS_PROCESS_TOKEN = wintypes.HANDLE(-4)

_JOB_PROCESS_IDS = 3
_JOB_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_MOST_LISTED = 1024
_MORE_DATA = 234

_TOKEN_USER = 1
_ACCESS_LIST = 4
_HAS_NO_ACCESS_LISTS = (1, 50)  # what such a file system answers


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("most_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("transfers", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * _MOST_LISTED),
    )


class Job:
    """Holds this process and all that it starts from now on. They end when this process does."""

    def __init__(self) -> None:
        _kernel.CreateJobObjectW.restype = wintypes.HANDLE
        self._handle = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        _check(self._handle.value)
        limits = _ExtendedLimits()
        limits.basic.flags = _KILL_ON_JOB_CLOSE
        _check(
            _kernel.SetInformationJobObject(
                self._handle, _JOB_EXTENDED_LIMITS, byref(limits), ctypes.sizeof(limits)
            )
        )
        _check(_kernel.AssignProcessToJobObject(self._handle, _THIS_PROCESS))

    def process_ids(self) -> list[int]:
        found = _ProcessIds()
        is_whole = _kernel.QueryInformationJobObject(
            self._handle, _JOB_PROCESS_IDS, byref(found), ctypes.sizeof(found), None
        )
        _check(is_whole or ctypes.get_last_error() == _MORE_DATA)
        return list(found.ids[: found.listed])


def is_console(descriptor: int) -> bool:
    import msvcrt

    handle = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
    return bool(_kernel.GetConsoleMode(handle, byref(wintypes.DWORD())))


def keep_to_user(folder: str) -> None:
    """Give the folder, and all that is made in it later, an access list for this user alone."""
    rule = f"D:P(A;OICI;FA;;;{user_id()})"  # nothing from above; full access, handed down
    descriptor = wintypes.LPVOID()
    _check(
        _security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rule, 1, byref(descriptor), None
        )
    )
    is_set = _security.SetFileSecurityW(folder, _ACCESS_LIST, descriptor)
    error = ctypes.get_last_error()
    _kernel.LocalFree(descriptor)
    if not is_set and error not in _HAS_NO_ACCESS_LISTS:
        raise OSError(None, ctypes.FormatError(error), folder, error)


def user_id() -> str:
    user = (wintypes.LPVOID * 32)()  # a pointer to the id, and then room for it
    _check(
        _security.GetTokenInformation(
            _THIS_PROCESS_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), byref(wintypes.DWORD())
        )
    )
    text = wintypes.LPWSTR()
    _check(_security.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), byref(text)))
    try:
        return str(text.value)
    finally:
        _kernel.LocalFree(text)


def _check(has_worked: object) -> None:
    if not has_worked:
        raise ctypes.WinError(ctypes.get_last_error())
