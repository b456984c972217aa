"""Write the chosen backend and the caps into the config, keeping the user's comments."""

from dataclasses import asdict
from pathlib import Path

import tomlkit

from culi_learn.system.config import Pin, Settings, spelled
from culi_learn.system.home import Home, write_atomic


def pin(home: Home, settings: Settings, backend: str, route: Pin) -> None:
    file = Path(home.config).resolve()
    before = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    document = tomlkit.parse(before)
    as_written = {spelled(key): key for key in document}
    values = {
        "backend": backend,
        "daily_usd": settings.daily_usd,
        "daily_calls": settings.daily_calls,
        "pinned": {key: value for key, value in asdict(route).items() if value},
    }
    for key, value in values.items():
        if document.get(as_written.get(key, key)) != value:
            document[as_written.get(key, key)] = value
    for key in ("cheap_model", "strong_model"):  # they named another backend's models
        if key in as_written and not getattr(settings, key):
            del document[as_written[key]]
    if (after := tomlkit.dumps(document)) != before:
        home.create()
        write_atomic(str(file), after.encode(), durable=True)
