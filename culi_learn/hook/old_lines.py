"""Whether a host still runs the lines that the first release wrote, which miss most tool calls."""

from culi_learn.system import quick_json
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM, HOOK_SCRIPT
from culi_learn.system.named_home import INSTALLED


def lacks_tool_moments(home: Home, host: str) -> bool:
    for path, name in quick_json.read(home.path(INSTALLED)).items():
        if name == host and _has_only_old_lines(path):
            return True
    return False


def _has_only_old_lines(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        return False
    # The tool moments and the line that names the script are always written together.
    if HOOK_SCRIPT.encode() in data:
        return False
    # Entries for Windows name no script either, but they quote each word.
    endings = data.split(HOOK_PROGRAM.encode())[1:]
    old_lines = [ending for ending in endings if b" --host " in ending[: len(".exe' --host ")]]
    return len(old_lines) > 1  # one alone is a guard's, beside a plugin
