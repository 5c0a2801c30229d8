from ._decomposition import Decomposition as Decomposition
from ._options import FEATURES as FEATURES
from ._options import as_options as as_options
from ._pipeline import DEFAULT_BANK as DEFAULT_BANK
from ._pipeline import attend as attend
from ._pipeline import decompose as decompose
from ._pipeline import spectrum_of as spectrum_of
