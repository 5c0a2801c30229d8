"""How easily people will find a target in a scene.

`distinctness` is the measure to reach for. `distinctness_map` gives it at every place with no mask,
`placement_map` for a cut-out at every place, and `distance_series` from several distances. `vp` is
the RGFF paper's measure, and `gabrat` the usual one of edge disruption. They share three keywords:

pixels_per_degree : float, optional
    The scene's pixels per degree of the observer's visual angle. With it, the camera's resolution
    does not change the answer.
surround : array_like or float, optional
    What the target is compared against: a mask, or a margin in degrees around the target's
    bounding box. By default, the rest of the scene.
ignore : array_like, optional
    A mask of rulers, grey cards and the like, whose pixels then have no effect.

A scene may be a masked array, whose masked pixels are ignored too. So are NaN and fill values that
lie outside the target and its surround. Stuck pixels are replaced by a neighbour.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
