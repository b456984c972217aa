"""Write the chosen backend and the caps into the config, keeping the user's comments."""

from dataclasses import asdict

import tomlkit

from culi_learn.system import files
from culi_learn.system.config import Pin, Settings, spelled
from culi_learn.system.home import Home


def pin(home: Home, settings: Settings, backend: str, route: Pin) -> None:
    stored = files.read(home.config)
    before = (stored or b"").decode("utf-8-sig").replace("\r\n", "\n")
    document = tomlkit.parse(before)
    as_written = {spelled(key): key for key in document}
    values = {
        "backend": backend,
        "daily_usd": settings.daily_usd,
        "daily_calls": settings.daily_calls,
        "pinned": {key: value for key, value in asdict(route).items() if value},
    }
    for key, value in values.items():
        users_key = as_written.get(key, key)
        if document.get(users_key) != value:
            document[users_key] = value
    for key in ("cheap_model", "strong_model"):  # they named another backend's models
        if key in as_written and not getattr(settings, key):
            del document[as_written[key]]
    after = tomlkit.dumps(document)
    if after != before:
        home.create()
        files.replace(home.config, old=stored, new=after.encode())
