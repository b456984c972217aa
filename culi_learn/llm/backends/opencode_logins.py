"""OpenCode's stored logins: version 1 keeps them in a file, and version 2 in its database."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from culi_learn.llm.backends.client import json_object
from culi_learn.llm.backends.route_variables import json_settings, unreadable
from culi_learn.llm.backends.wire import table, text
from culi_learn.system.sqlite_uri import uri_of

_BUSY_SECS = 2
# In the client's own order, in which a provider's last login is the one in use.
_CREDENTIALS = "SELECT integration_id, value FROM credential ORDER BY active, time_created, id"
_REMOTE_SETTINGS = {
    "account_state": "SELECT 1 FROM account_state WHERE active_org_id IS NOT NULL",
    "kv": "SELECT 1 FROM kv WHERE key = 'wellknown:sources' AND value != '[]'",
}


@dataclass(frozen=True, repr=False)
class Logins:
    """By provider."""

    in_file: dict[str, Any]
    in_database: dict[str, Any]
    has_remote_settings: bool  # an organisation's server adds to the config

    @property
    def providers(self) -> set[str]:
        return {*self.in_file, *self.in_database}

    def of(self, provider: str) -> list[dict[str, Any]]:
        return [table(self.in_file, provider), table(self.in_database, provider)]

    def used_by(self, major: int, provider: str) -> dict[str, Any]:
        if major == 1:
            return table(self.in_file, provider)
        return table(self.in_database, provider)


def read(data_folder: Path, database_name: str) -> Logins:
    in_file = json_settings(data_folder / "auth.json")
    has_remote_settings = any(text(login, "type") == "wellknown" for login in in_file.values())
    database = data_folder / database_name
    if not database.is_file():
        return Logins(in_file, {}, has_remote_settings)
    try:
        uri = uri_of(str(database), "mode=ro")
        with closing(sqlite3.connect(uri, timeout=_BUSY_SECS, uri=True)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            for name, query in _REMOTE_SETTINGS.items():
                if name in tables and connection.execute(query).fetchone():
                    has_remote_settings = True
            in_database = {}
            if "credential" in tables:
                for provider, value in connection.execute(_CREDENTIALS):
                    in_database[provider] = json_object(value)
    except sqlite3.Error as error:
        raise unreadable(database, error) from None
    return Logins(in_file, in_database, has_remote_settings)
