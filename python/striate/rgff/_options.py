"""From users' keywords to the core's options."""

from collections.abc import Iterable

from striate._core.rgff import Options
from striate.minimax import Method, as_seed, is_published

#: The paper's T1 to T5.
FEATURES = ("phase", "energy", "std", "contrast", "entropy")


def as_options(
    features: str | Iterable[str] | None, method: Method, exponent: float | None, seed: int
) -> Options:
    """Checked options; `None` leaves a choice to the method."""
    bits = None
    if features is not None:
        names = {features} if isinstance(features, str) else set(features)
        if not names or not names <= set(FEATURES):
            raise ValueError(f"features is {features!r}; choose one or more of {FEATURES}")
        bits = sum(1 << FEATURES.index(name) for name in names)
    return Options(is_published(method), bits, exponent, as_seed(seed))


def feature_names(bits: int) -> tuple[str, ...]:
    """The features that the core's bit set stands for."""
    return tuple(name for index, name in enumerate(FEATURES) if bits >> index & 1)
