from ._congruency import LazyCongruency as LazyCongruency
from ._congruency import phase_congruency as phase_congruency
from ._energy import energy as energy
from ._energy import halo as halo
from ._pixels import pixel_features as pixel_features
