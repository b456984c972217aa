"""Write the plugin's manifests, with the package's version."""

import json
from pathlib import Path

from culi_learn import __version__

CHECKOUT = Path(__file__).parents[1]
NAME = "culi-learn"
SLOGAN = "Correct your coding agent once, and it stays corrected."
AUTHORS = {"name": "The culi-learn authors"}


def manifests() -> dict[Path, str]:
    plugin = {
        "name": NAME,
        "version": __version__,
        "description": f"{SLOGAN} Needs culi-hook on the PATH.",
        "author": AUTHORS,
        "license": "MIT",
    }
    # An install copies the plugin's whole folder, ignored files too, and a clone may hold a .venv.
    listing = {"name": NAME, "source": "./hooks", "description": plugin["description"]}
    marketplace = {"name": NAME, "description": SLOGAN, "owner": AUTHORS, "plugins": [listing]}
    contents = {
        ".claude-plugin/marketplace.json": marketplace,
        ".claude-plugin/plugin.json": plugin,  # for `claude --plugin-dir CLONE`
        "hooks/.claude-plugin/plugin.json": plugin | {"hooks": "./hooks.json"},
    }
    texts = {}
    for path, content in contents.items():
        texts[CHECKOUT / path] = json.dumps(content, indent=2) + "\n"
    return texts


if __name__ == "__main__":
    for file, text in manifests().items():
        file.write_text(text)
