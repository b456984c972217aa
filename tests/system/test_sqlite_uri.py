import sqlite3
from contextlib import closing

import pytest

from culi_learn.store.connection import Connection
from culi_learn.system import paths
from culi_learn.system.sqlite_uri import uri_of
from tests.support.systems import IS_WINDOWS, not_on_windows


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("C:\\Zoë #1\\100%\\learn.db", "file:///C:/Zo%C3%AB%20%231/100%25/learn.db"),
        ("\\\\?\\C:\\culi\\learn.db", "file:///C:/culi/learn.db"),
        ("\\\\files\\jo\\learn.db", "file:////files/jo/learn.db"),
        ("\\\\?\\UNC\\files\\jo\\learn.db", "file:////files/jo/learn.db"),
    ],
)
def test_a_windows_path_names_no_host(monkeypatch, path, uri):
    monkeypatch.setattr(paths, "SYSTEM", paths.WINDOWS)
    assert uri_of(path, "mode=ro") == uri + "?mode=ro"


def stored_in(folder):
    folder.mkdir()
    path = str(folder / "learn.db")
    with closing(Connection(path)) as sql:
        sql.run("PRAGMA user_version = 7")
    return path


@pytest.mark.parametrize("name", ["a#b", "a?mode=rw&b", "a%41", "Zoë 中"])
def test_the_database_opens_read_only_whatever_its_folder_is_called(world, name):
    if IS_WINDOWS and "?" in name:
        pytest.skip("no name on Windows has a question mark")
    with closing(Connection(stored_in(world.root / name), options="mode=ro")) as sql:
        assert sql.value("PRAGMA user_version") == 7
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            sql.run("PRAGMA user_version = 8")


@not_on_windows("two slashes lead to the local disk only elsewhere")
def test_sqlite_takes_the_uri_of_a_share(world, monkeypatch):
    share = "\\" + stored_in(world.root / "share").replace("/", "\\")
    monkeypatch.setattr(paths, "SYSTEM", paths.WINDOWS)
    with closing(Connection(share, options="mode=ro")) as sql:
        assert sql.value("PRAGMA user_version") == 7
