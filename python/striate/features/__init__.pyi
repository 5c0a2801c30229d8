from ._extractor import Extractor as Extractor
from ._table import Summary as Summary
from ._table import write_features as write_features
from ._transformer import FeatureTransformer as FeatureTransformer
