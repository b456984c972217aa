"""OpenCode, in versions 1 and 2. They share a profile and a database, but not its tables."""

import os

TITLE = "OpenCode"
ALIASES = ()
PROGRAMS = ("opencode",)
SHELL_MARKS = ("OPENCODE",)

# In both versions' names, since version 2 imports the sessions of version 1.
SHELL_TOOLS = ("bash", "shell")
PATCH_TOOLS = ("apply_patch", "patch")
# How the templates of its own slash commands begin. They are stored as if they had been typed.
COMMAND_OPENERS = (
    "Create or update `AGENTS.md` for this repository.",
    "You are a code reviewer. Your job is to review code changes",
)


def config_folder() -> str:
    return os.environ.get("OPENCODE_CONFIG_DIR") or _below("XDG_CONFIG_HOME", ".config")


def data_folder() -> str:
    return _below("XDG_DATA_HOME", ".local", "share")


def renamed_database() -> str:
    """The file that the environment names in place of its own, or ""."""
    name = os.environ.get("OPENCODE_DB")
    if not name:
        return ""
    return os.path.join(data_folder(), name)


def key_of(database: str, session_id: str) -> str:
    """Empty for an id that could pass for a part of a path."""
    if not is_session_id(session_id):
        return ""
    return f"{database}#{session_id}"


def is_session_id(text: str) -> bool:
    return text.startswith("ses") and text.replace("_", "").replace("-", "").isalnum()


def argument_of_run(prompt: str) -> str:
    """`opencode run` wraps an argument that has spaces in quotes. Empty for any other prompt."""
    argument = prompt[1:-1]
    is_wrapped = prompt.startswith('"') and prompt.endswith('"') and " " in argument
    if not is_wrapped or '"' in argument.replace('\\"', ""):
        return ""
    return argument.replace('\\"', '"')


def _below(variable: str, *default: str) -> str:
    """It uses these folders on macOS and Windows too."""
    top = os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *default)
    return os.path.join(top, "opencode")
