"""Run the main job on an installed Striate: python check_installed.py, outside the checkout."""

import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

import numpy as np
from PIL import Image

import striate


def check_files() -> None:
    assert Path(striate.__file__).is_relative_to(sysconfig.get_path("platlib")), striate.__file__
    names = {file.name for file in metadata.files("striate")}
    licences = {"LICENSE", "eigen.txt", "fftw.txt", "gpl-3.0.txt", "pybind11.txt", "xsimd.txt"}
    assert not (missing := {"py.typed", "__init__.pyi", *licences} - names), missing
    assert not any(name.endswith((".hpp", ".a", ".lib", ".cmake")) for name in names)


def check_import() -> None:
    code = "import numpy, timeit; print(timeit.timeit('import striate', number=1))"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))
    print(f"import: {seconds * 1e3:.1f} ms after NumPy")
    assert seconds < 0.03


def check_energy() -> None:
    """A cosine has half its amplitude as energy, at lengths that FFTW transforms."""
    wave = np.tile(np.cos(np.pi / 2 * np.arange(148)), (53, 1))
    energy = striate.LogGaborBank(wavelengths=(4,), boundary="periodic").energy(wave)
    np.testing.assert_allclose(energy[0, 0], 0.5, atol=1e-4)


def check_command(folder: Path) -> None:
    y, x = np.mgrid[:193, :257]
    coarse = np.exp(-((x - 100) ** 2 + (y - 96) ** 2) / 3600) * np.cos(0.26 * x)
    fine = np.exp(-((x - 160) ** 2 + (y - 96) ** 2) / 3600) * np.cos(0.3 * x + y)
    path = folder / "textures.png"
    Image.fromarray((128 + 50 * (coarse + fine)).round().astype(np.uint8)).save(path)

    patterns = striate.rgff.decompose(striate.imread(path)).patterns
    for texture in (coarse, fine):
        assert max(np.corrcoef(texture.ravel(), each.ravel())[0, 1] for each in patterns) > 0.95

    command = Path(sysconfig.get_path("scripts"), "striate")
    info = subprocess.check_output([command, "info"], text=True)
    print(info, end="")
    assert "-avx" in info or "-neon" in info, "FFTW was built without its fast codelets"
    subprocess.run([command, "patterns", path, "--out", folder / "out"], check=True)
    assert list((folder / "out").rglob("*.png"))


if __name__ == "__main__":
    check_files()
    check_import()
    check_energy()
    with tempfile.TemporaryDirectory() as name:
        check_command(Path(name))
    print(f"striate {striate.__version__} works in {Path(striate.__file__).parent}")
