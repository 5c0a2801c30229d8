"""The resumable runner, on a job that only reads a number from a file."""

import json
import multiprocessing
import os
import shutil
import sqlite3
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import striate
from dask_cluster import start_cluster
from striate import batch


class Reader:
    """Remembers the files that it read, and the threads that it was given."""

    def __init__(self, interrupt_at=None):
        self.read, self.threads, self.interrupt_at = [], set(), interrupt_at

    def __call__(self, path, threads):
        if path.name == self.interrupt_at:
            raise KeyboardInterrupt
        self.read.append(path.name)
        self.threads.add(threads)
        return np.int64(path.read_text())


@pytest.fixture
def jobs(tmp_path):
    for i in range(6):
        (tmp_path / str(i)).write_text(str(i))
    return [{"path": tmp_path / str(i)} for i in range(6)]


def values(function, jobs, **options):
    with batch.run(function, jobs, **options) as results:
        return [value if error is None else error for value, error in results]


@pytest.mark.parametrize("threads", [1, 3])
def test_imap_is_ordered_and_lazy(threads):
    items = iter(range(1000))
    with closing(batch.imap(str, items, threads=threads, window=5)) as results:
        assert [next(results) for _ in range(10)] == list("0123456789")
    assert next(items) <= 15


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_rows_are_reported_and_tried_again(tmp_path, jobs, threads):
    (tmp_path / "1").unlink()
    (tmp_path / "2").write_text("two")
    jobs[3] = ValueError("line 4 is bad")
    options = {"out": tmp_path / "t.csv", "threads": threads}
    first = values(Reader(), jobs, **options)
    assert first[:2] == [0, f"{tmp_path / '1'}: No such file or directory"]
    assert "'two'" in first[2]
    assert first[3:] == ["line 4 is bad", 4, 5]
    (tmp_path / "1").write_text("1")
    assert values(reader := Reader(), jobs, **options)[1] == 1
    assert sorted(reader.read) == ["1", "2"]


@pytest.mark.parametrize("threads", [1, 3])
def test_an_interrupted_run_continues(tmp_path, jobs, threads):
    options = {"out": tmp_path / "t.csv", "threads": threads}
    with pytest.raises(KeyboardInterrupt):
        values(Reader(interrupt_at="4"), jobs, **options)
    assert not (tmp_path / "t.csv.json").exists()
    assert values(reader := Reader(), jobs, **options) == list(range(6))
    assert sorted(reader.read) == ["4", "5"]


def test_only_new_and_changed_files_are_redone(tmp_path, jobs):
    values(Reader(), jobs[:5], out=tmp_path / "t.csv")
    (tmp_path / "2").write_text("7")
    os.utime(tmp_path / "2", (0, 0))
    again = [*jobs[::-1], jobs[0]]
    assert values(reader := Reader(), again, out=tmp_path / "t.csv") == [5, 4, 3, 7, 1, 0, 0]
    assert sorted(reader.read) == ["2", "5"]


def test_other_settings_are_refused(tmp_path, jobs):
    out = tmp_path / "t.csv"
    values(Reader(), jobs, out=out, settings={"sigma": (1, 2)})
    with pytest.raises(ValueError, match=r"sigma was \[1, 2\] and is now \[3\].*--restart"):
        values(Reader(), jobs, out=out, settings={"sigma": [3]})
    values(reader := Reader(), jobs, out=out, settings={"sigma": [3]}, restart=True)
    assert len(reader.read) == 6
    written = json.loads((tmp_path / "t.csv.json").read_text())
    assert written == {"format_version": 1, "striate_version": striate.__version__, "sigma": [3]}
    values(reader := Reader(), jobs, out=out, settings={"sigma": [4]}, overwrite=True)
    assert len(reader.read) == 6


def test_a_second_run_an_input_and_a_damaged_journal_are_refused(tmp_path, jobs):
    out = tmp_path / "t.csv"
    with batch.run(Reader(), jobs, out=out), pytest.raises(OSError, match="another run"):
        values(Reader(), jobs, out=out)
    with pytest.raises(ValueError, match="is an input"):
        values(Reader(), jobs, out=tmp_path / "3")
    (tmp_path / "t.csv.journal").write_text("something else" * 100)
    with pytest.raises(OSError, match="delete it"):
        values(Reader(), jobs, out=out)
    assert values(Reader(), jobs, out=out, overwrite=True) == list(range(6))


def test_a_users_database_and_its_errors_stay_theirs(tmp_path, jobs):
    with closing(sqlite3.connect(path := tmp_path / "t.csv.journal")) as database:
        database.executescript("CREATE TABLE settings (a); INSERT INTO settings VALUES (1)")
        with (
            pytest.raises(sqlite3.OperationalError, match=r"^no such table: moths$"),
            batch.run(Reader(), jobs, out=tmp_path / "other.csv"),
        ):
            database.execute("SELECT * FROM moths")
    before = path.read_bytes()
    with pytest.raises(OSError, match="not a journal"):
        values(Reader(), jobs, out=tmp_path / "t.csv")
    assert path.read_bytes() == before


def test_cores_are_not_oversubscribed(jobs):
    for count, given in ((6, 1), (2, 2), (1, 4)):
        values(reader := Reader(), jobs[:count], threads=4)
        assert reader.threads == {given}
    with ThreadPoolExecutor(2) as executor:
        values(reader := Reader(), jobs[:1], threads=4, executor=executor)
    assert reader.threads == {1}


def test_a_row_that_kills_its_workers_fails_alone(monkeypatch):
    def square(x, threads):
        time.sleep(0.1)
        return os._exit(1) if x == 2 else x * x

    with (
        start_cluster(1, threads=3, allowed_failures=0) as cluster,
        batch.connect(cluster.scheduler_address) as executor,
    ):
        found = values(square, [{"x": x} for x in (3, 4, 2, 5, 6)], executor=executor)
        assert "died" in found.pop(2)
        assert found == [9, 16, 25, 36]
        monkeypatch.setattr(striate, "__version__", "99")
        with pytest.raises(ValueError, match="install 99"):
            values(square, [{"x": 3}], executor=executor)


def test_a_broken_pool_is_an_error_not_a_bad_row():
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn, os._exit, (1,)) as executor,
        pytest.raises(OSError, match="run again to continue"),
    ):
        values(dict, [{"x": 1}], executor=executor)


def test_a_journal_of_format_1_continues(tmp_path):
    shutil.copy(Path(__file__).parent / "data" / "squares-v1.journal", tmp_path / "t.csv.journal")
    jobs = [{"x": 3}, {"x": 4}]
    assert values(lambda x, threads: -x, jobs, out=tmp_path / "t.csv") == [9, -4]
