"""What a cursor notes of its file."""

import os


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"
