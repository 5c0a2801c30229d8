from ._decomposition import Decomposition as Decomposition
from ._options import FEATURES as FEATURES
from ._options import as_options as as_options
from ._pipeline import decompose as decompose
from ._stages import DEFAULT_BANK as DEFAULT_BANK
from ._stages import attend as attend
from ._stages import spectrum_of as spectrum_of
