"""The cache of filter plans, bounded in bytes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress

from striate._core.bank import Plan

# Plans are quick to make, so a small cache loses little. The newest stays, whatever its size.
MAX_BYTES = 64 * 2**20
MAX_PLANS = 256

# No lock, which a fork could leave held: each step on the dictionary is atomic.
_plans: OrderedDict[Hashable, tuple[Plan, int]] = OrderedDict()


def is_periodic(boundary: str) -> bool:
    """Check a `boundary=` argument."""
    if boundary not in ("reflect", "periodic"):
        raise ValueError(f"boundary is {boundary!r}; it must be 'reflect' or 'periodic'")
    return boundary == "periodic"


def cached_plan(key: Hashable, make: Callable[[], Plan]) -> Plan:
    """The plan for `key`, made if need be; the least recently used make room for it."""
    with suppress(KeyError):
        _plans.move_to_end(key)
        return _plans[key][0]
    plan = make()
    _plans[key] = plan, plan.bytes
    excess = cached_bytes() - MAX_BYTES
    with suppress(KeyError):
        while len(_plans) > 1 and (excess > 0 or len(_plans) > MAX_PLANS):
            excess -= _plans.popitem(last=False)[1][1]
    return plan


def cached_bytes() -> int:
    """The memory that cached plans hold."""
    return sum(size for _, size in list(dict.values(_plans)))
