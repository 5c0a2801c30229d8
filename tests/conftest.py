import functools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """The folder with `vanhateren/` and `butterflies/`."""
    if not os.environ.get("STRIATE_DATA"):
        pytest.skip("needs the published data: set STRIATE_DATA (docs/development.md)")
    return Path(os.environ["STRIATE_DATA"])


@functools.cache
def simd_in_use(level):
    """The level that runs when this one is asked for: less, if the processor lacks it."""
    code = "import striate; print(striate._core.build_info()[1], end='')"
    environment = {**os.environ, "STRIATE_SIMD": level}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)


@pytest.fixture
def python():
    """python(code, **environment) runs a fresh interpreter, and returns what it printed."""

    def run(code, **environment):
        level = environment.get("STRIATE_SIMD")
        if level in ("avx2", "avx512") and simd_in_use(level) != level:
            pytest.skip(f"this processor lacks {level}")
        folders = [str(Path(__file__).parents[1] / name) for name in ("tests", "bench")]
        code = f"import sys; sys.path += {folders!r}\n{code}"
        done = subprocess.run(
            [sys.executable, "-c", code],
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
