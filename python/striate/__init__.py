"""Fast early vision: log-Gabor visual patterns, target distinctness and geometric textons."""

from importlib import import_module
from typing import TYPE_CHECKING

from striate import _core
from striate._core import release_workspaces as release_workspaces

if TYPE_CHECKING:
    from striate import gtt as gtt
    from striate import psychophysics as psychophysics
    from striate import rgff as rgff
    from striate import target as target
    from striate.bank import LogGaborBank as LogGaborBank
    from striate.bif import basic_image_features as basic_image_features
    from striate.congruency import phase_congruency as phase_congruency
    from striate.io import imread as imread
    from striate.jets import jet as jet
    from striate.local import disk_statistics as disk_statistics
    from striate.local import local_peaks as local_peaks
    from striate.minimax import minimax_clusters as minimax_clusters
    from striate.minimax import minimax_distances as minimax_distances
    from striate.mode import find_mode as find_mode

__version__ = _core.build_info()[0]

# Everything loads on first use, which keeps `import striate` and command start-up quick.
_MODULES = ("batch", "bif", "features", "gtt", "io", "psychophysics", "rgff", "target")
_HOMES = {
    "LogGaborBank": "bank",
    "basic_image_features": "bif",
    "disk_statistics": "local",
    "find_mode": "mode",
    "imread": "io",
    "jet": "jets",
    "local_peaks": "local",
    "minimax_clusters": "minimax",
    "minimax_distances": "minimax",
    "phase_congruency": "congruency",
}
__all__ = [*_HOMES, *_MODULES, "release_workspaces"]


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f"striate.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"striate.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module 'striate' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
