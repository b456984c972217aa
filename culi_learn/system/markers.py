"""Fixed text by which the parts of culi-learn know its own words in a session."""

# Opens every request to a model. A client that keeps a transcript of our call keeps this too.
REQUEST_OPENER = "culi-learn request."

# Wraps the cards that hooks deliver.
CARDS_TAG = "culi-cards"

# The event with which `culi doctor` tries a registered hook command.
PROBE_EVENT = "CuliProbe"

# Opens a prompt that dictates a card.
DICTATION = ("remember:", "remember：")

# Before a colon, it opens a prompt that is a command of ours.
COMMAND_WORD = "culi"

# The program that hosts run, by which we know our own entries in their settings.
HOOK_PROGRAM = "culi-hook"

# The same hook without a launcher, which an installed line tries first.
HOOK_SCRIPT = "culi_learn/hook/direct.py"

# Stands for the `@` before a path in the files that we write, so that no host imports that path.
AT_SIGN_ENTITY = "&#64;"
