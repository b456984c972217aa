"""Write the files in hooks/ from the tables that `culi install` uses."""

from pathlib import Path

from culi_learn.hosts import registry
from culi_learn.hosts.nested_settings import NestedSettings

FOLDER = Path(__file__).parents[1] / "hooks"


def shipped_files() -> dict[Path, str]:
    texts = {}
    for host in registry.hosts():
        settings = host.installation_class
        if issubclass(settings, NestedSettings):
            texts[FOLDER / settings.shipped_file] = settings.shipped_text(host)
    return texts


if __name__ == "__main__":
    for file, text in shipped_files().items():
        file.write_text(text)
