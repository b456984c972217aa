"""How many tokens of cards a session's start may take.

Hooks read this one setting by themselves, since parsing the config would double their time.
"""

from culi_learn.system.home import Home

DEFAULT_TOKENS = 1200
MOST_TOKENS = 3000  # hosts cut a longer text from a hook


def budget_tokens(home: Home) -> int:
    """A bad value gives the default here, and an error from every command."""
    try:
        with open(home.config, encoding="utf-8-sig", errors="replace") as file:
            lines = file.readlines()
    except OSError:
        return DEFAULT_TOKENS
    for line in lines:
        key, _, value = line.partition("#")[0].partition("=")
        if key.strip(" \t\"'").lower().replace("-", "_") == "budget_tokens":
            digits = value.strip(" \t\r\n\"'+").replace("_", "")
            if digits.isdecimal() and int(digits) <= MOST_TOKENS:
                return int(digits)
    return DEFAULT_TOKENS
