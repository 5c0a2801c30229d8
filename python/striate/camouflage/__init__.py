"""A camouflage study, from photographs and their outlines to a ranked table and a report.

`study` does all of it for a folder. `standard_measures` gives the field's usual numbers for one
target, and `receptor_contrasts` what another animal's eye makes of it.

Each measure compares three regions: the target; its near surround, a disc that reaches twice as far
from the target's centre as the target does; and the whole background, which includes that disc.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
