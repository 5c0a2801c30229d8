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
_ADVICE = {
    "SQLITE_BUSY": "; another run is writing this table",
    "SQLITE_CORRUPT": "; delete it to start again",
}


class Journal:
    """Results by key, as JSON. Each is its own transaction, so a kill leaves it whole or absent."""

    def __init__(self, database: sqlite3.Connection, path: Path | None) -> None:
        self._database, self._path = database, path

    def __contains__(self, key: bytes) -> bool:
        return bool(self._query("SELECT 1 FROM results WHERE key = ?", key))

    def __getitem__(self, key: bytes) -> str:
        return str(self._query("SELECT value FROM results WHERE key = ?", key)[0][0])

    def __setitem__(self, key: bytes, value: str) -> None:
        self._query("INSERT OR REPLACE INTO results VALUES (?, ?)", key, value)

    def settings(self) -> dict[str, Any]:
        """Return the settings that the results were made with; none if there are no results."""
        if not self._query("SELECT 1 FROM results LIMIT 1"):
            return {}
        rows = self._query("SELECT name, value FROM settings WHERE name != 'journal_format'")
        return {name: json.loads(value) for name, value in rows}

    def begin(self, settings: Mapping[str, Any], *, keep_results: bool) -> None:
        """Record the settings of the results to come."""
        self._query("BEGIN IMMEDIATE")
        if not keep_results:
            self._query("DELETE FROM results")
        self._query("DELETE FROM settings")
        for name, value in {"journal_format": _FORMAT_VERSION, **settings}.items():
            self._query("INSERT INTO settings VALUES (?, ?)", name, to_json(value))
        self._query("COMMIT")

    def _query(self, statement: str, *values: object) -> list[Any]:
        with _errors_named(self._path):
            return self._database.execute(statement, values).fetchall()


@contextmanager
def open_journal(path: Path | None, overwrite: bool) -> Iterator[Journal]:
    """Open the journal at `path`, or a temporary one, for this run alone."""
    if path is not None and path.exists() and not _is_journal(path):
        if not overwrite:
            raise FileExistsError(
                f"{path} is not a journal that this Striate can read; delete it, choose another "
                "output, or replace it with --overwrite (overwrite=True)"
            )
        path.unlink()
    with _errors_named(path):
        database = _connect(path)
    with closing(database):
        # The exclusive lock keeps a second run out. NORMAL syncs just enough for a power cut.
        with _errors_named(path):
            database.executescript(
                f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                PRAGMA cache_size = -{_CACHE_KIB};
                BEGIN IMMEDIATE;
                CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
                CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT);
                INSERT OR IGNORE INTO settings VALUES ('journal_format', '{_FORMAT_VERSION}');
                COMMIT;
                """
            )
        yield Journal(database, path)


def _connect(path: Path | None) -> sqlite3.Connection:
    database = sqlite3.connect(path or "", timeout=1, isolation_level=None)
    # Without this, the write-ahead log would need shared memory, which network disks lack.
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database


def _is_journal(path: Path) -> bool:
    """Whether a file is a journal of this format, or a database with nothing in it yet."""
    with _errors_named(path), closing(_connect(path)) as database:
        try:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                return True
            found = database.execute("SELECT value FROM settings WHERE name = 'journal_format'")
            return bool(found.fetchone() == (str(_FORMAT_VERSION),))
        except sqlite3.Error as error:
            if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR"):
                return False
            raise


@contextmanager
def _errors_named(path: Path | None) -> Iterator[None]:
    """Say that an SQLite error is the journal's. No code of the caller's may run in this block."""
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(error.sqlite_errorname, "")
        raise OSError(f"{path or 'the temporary journal'}: {error}{advice}") from error


def to_json(value: object, indent: int | None = None) -> str:
    """JSON that also takes paths, and NumPy's scalars and arrays."""

    def plain(item: Any) -> object:
        return str(item) if isinstance(item, Path) else item.tolist()

    return json.dumps(value, default=plain, indent=indent)
