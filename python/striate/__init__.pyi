from . import bank as bank
from . import batch as batch
from . import bif as bif
from . import congruency as congruency
from . import features as features
from . import gtt as gtt
from . import io as io
from . import jets as jets
from . import local as local
from . import minimax as minimax
from . import mode as mode
from . import psychophysics as psychophysics
from . import rgff as rgff
from . import target as target
from ._core import release_workspaces as release_workspaces
from .bank import LogGaborBank as LogGaborBank
from .bif import basic_image_features as basic_image_features
from .congruency import phase_congruency as phase_congruency
from .io import imread as imread
from .jets import jet as jet
from .local import disk_statistics as disk_statistics
from .local import local_peaks as local_peaks
from .minimax import minimax_clusters as minimax_clusters
from .minimax import minimax_distances as minimax_distances
from .mode import find_mode as find_mode

__version__: str
