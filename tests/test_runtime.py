"""Threads, forks, signals, settings and imports, each in a fresh interpreter."""

import os
import pickle
import sys

import numpy as np
import pytest

import striate
from striate.cli import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")


@posix
def test_fork_while_other_threads_are_filtering(python):
    printed = python(
        """
import multiprocessing, threading, numpy as np, striate
image = np.random.default_rng(0).random((67, 131))
def total(shape):
    return float(striate.LogGaborBank().energy(image[:shape[0], :shape[1]], threads=2).sum())
def busy():
    for side in range(30, 131):
        total((53, side))
shapes = [(67, 131), (59, 101), (64, 64)]
expected = [total(shape) for shape in shapes]
thread = threading.Thread(target=busy)
thread.start()
for _ in range(3):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map_async(total, shapes + [(47, 83)]).get(60)[:3] == expected)
thread.join()
"""
    )
    assert printed.split() == ["True"] * 3


LONG_CALLS = [
    "striate.LogGaborBank(range(3, 14), 360).pooled_energy(image, None, threads=threads)",
    "striate.LogGaborBank().pooled_energy(np.broadcast_to(image[:32, :32], (10**6, 32, 32)), None,"
    " threads=threads)",
    "striate.phase_congruency(image, orientations=360, threads=threads)",
]


@posix
@pytest.mark.parametrize("call", LONG_CALLS, ids=["one image", "batch", "congruency"])
def test_ctrl_c_stops_a_call_and_the_next_works(call, python):
    """CPU time, which a busy machine does not stretch."""
    printed = python(
        f"""
import os, signal, threading, time, numpy as np, striate
signal.signal(signal.SIGINT, signal.default_int_handler)
image = np.random.default_rng(0).random((1500, 1500), np.float32)
def interrupt():
    global sent
    sent = time.process_time()
    os.kill(os.getpid(), signal.SIGINT)
for threads in 1, 2:
    threading.Timer(0.4, interrupt).start()
    try:
        {call}
    except KeyboardInterrupt:
        print(time.process_time() - sent < 1, striate.LogGaborBank().energy(np.eye(9)).any())
"""
    )
    assert printed.split() == ["True"] * 4


def test_import_loads_nothing_heavy(python):
    loaded = python("import sys, striate; striate.LogGaborBank(); print(*sys.modules)").split()
    assert not {"scipy", "matplotlib", "PIL", "sklearn", "distributed"} & set(loaded)


def test_every_public_name_loads():
    assert all(getattr(striate, name) for name in striate.__all__)
    with pytest.raises(AttributeError):
        _ = striate.nothing


def test_info_reports_the_settings(python):
    code = "from striate.cli import main; main(['info'])"
    printed = python(code, STRIATE_THREADS="7", STRIATE_SIMD="baseline")
    assert f"version: {striate.__version__}\nsimd: baseline\nthreads: 7\nfftw: " in printed
    without = os.environ.get("STRIATE_FFTW") == "OFF"
    assert ("fftw: none" if without else "fftw: fftw-3") in printed
    assert ("licence: BSD" if without else "licence: GPL") in printed


@pytest.mark.parametrize("setting", ["0", "two", "1.5", "99999"])
def test_bad_thread_setting_is_named(setting, monkeypatch, capsys):
    monkeypatch.setitem(os.environ, "STRIATE_THREADS", setting)
    assert main(["info"]) == 2
    assert f"STRIATE_THREADS is '{setting}'" in capsys.readouterr().err


@pytest.mark.parametrize("threads", [0, -1, 10**12])
def test_bad_thread_count(threads):
    with pytest.raises(ValueError, match="threads is"):
        striate.LogGaborBank().energy(np.eye(4), threads=threads)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_a_memory_cap_gives_an_error_and_the_next_call_works(python):
    printed = python(
        """
import resource, numpy as np, psutil, striate
bank, image = striate.LogGaborBank(), np.broadcast_to(np.arange(5000.0), (5000, 5000))
calls = [striate.phase_congruency, striate.rgff.decompose, bank.pooled_energy]
bank.energy(image[:600, :600])
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28,) * 2)
for call in calls:
    try:
        call(image)
    except MemoryError:
        print(bank.energy(image[:50, :50]).any())
"""
    )
    assert printed.split() == ["True"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="other allocators may keep what is freed")
def test_releasing_workspaces_reaches_the_pool(python):
    printed = python(
        """
import time, numpy as np, psutil, striate
held = lambda: psutil.Process().memory_info().rss
images = np.random.default_rng(0).random((8, 1024, 1024), np.float32)
before = held()
striate.phase_congruency(images, threads=2)
kept, deadline = held() - before, time.monotonic() + 10
striate.release_workspaces()
while held() - before > kept / 3 and time.monotonic() < deadline:
    time.sleep(0.01)
print(kept, held() - before)
"""
    )
    kept, left = map(int, printed.split())
    assert kept > 150e6  # over 100 MB for each thread
    assert left <= kept / 3


def test_a_large_result_is_recycled_only_when_nothing_refers_to_it(rng):
    first, second = rng.random((2, 600, 400), np.float32)
    part = striate.jet(first, 2)[3, ::2]
    expected, address = part.copy(), part.ctypes.data
    other = striate.jet(second, 2)
    assert np.array_equal(part, expected) and not np.shares_memory(part, other)
    del part
    assert striate.jet(second, 2)[3].ctypes.data == address
    assert np.array_equal(pickle.loads(pickle.dumps(other)), other)
