"""The record of finished jobs that lets a batch continue, kept in SQLite."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

_FORMAT_VERSION = 1
_CACHE_KIB = 512


class Journal:
    """Results by key, as JSON. Each is its own transaction, so a kill leaves it whole or absent."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __contains__(self, key: bytes) -> bool:
        query = "SELECT 1 FROM results WHERE key = ?"
        return self._database.execute(query, (key,)).fetchone() is not None

    def __getitem__(self, key: bytes) -> str:
        query = "SELECT value FROM results WHERE key = ?"
        return str(self._database.execute(query, (key,)).fetchone()[0])

    def __setitem__(self, key: bytes, value: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (key, value))


@contextmanager
def open_journal(
    path: Path | None, settings: Mapping[str, Any], restart: bool
) -> Iterator[Journal]:
    """Open the journal at `path`, or a temporary one, for this run alone and these settings."""
    try:
        with closing(sqlite3.connect(path or "", timeout=1, isolation_level=None)) as database:
            # An exclusive lock keeps a second run out, and spares the write-ahead log the shared
            # memory that network disks lack. NORMAL syncs just enough to survive a power cut.
            database.executescript(
                f"""
                PRAGMA locking_mode = EXCLUSIVE;
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                PRAGMA cache_size = -{_CACHE_KIB};
                BEGIN IMMEDIATE;
                CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
                CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT);
                """
            )
            if restart:
                database.execute("DELETE FROM results")
            _adopt(database, path, {"journal_format": _FORMAT_VERSION, **settings})
            database.execute("COMMIT")
            yield Journal(database)
    except sqlite3.Error as error:
        advice = {
            "SQLITE_BUSY": "; another run is writing this table",
            "SQLITE_NOTADB": "; delete it to start again",
            "SQLITE_CORRUPT": "; delete it to start again",
        }.get(error.sqlite_errorname, "")
        raise OSError(f"{path or 'the temporary journal'}: {error}{advice}") from error


def _adopt(database: sqlite3.Connection, path: Path | None, settings: Mapping[str, Any]) -> None:
    """Record the settings, unless results under other settings are there."""
    new = {name: to_json(value) for name, value in settings.items()}
    old = dict(database.execute("SELECT name, value FROM settings"))
    if old != new and database.execute("SELECT 1 FROM results").fetchone():
        changes = "; ".join(
            f"{name} was {old.get(name, 'unset')} and is now {new.get(name, 'unset')}"
            for name in sorted(old | new)
            if old.get(name) != new.get(name)
        )
        raise ValueError(
            f"{path} holds results made with other settings ({changes}); "
            "choose another output, or discard them with --restart (restart=True)"
        )
    database.execute("DELETE FROM settings")
    database.executemany("INSERT INTO settings VALUES (?, ?)", new.items())


def to_json(value: object, indent: int | None = None) -> str:
    """JSON that also takes paths, and NumPy's scalars and arrays."""

    def plain(item: Any) -> object:
        return str(item) if isinstance(item, Path) else item.tolist()

    return json.dumps(value, default=plain, indent=indent)
