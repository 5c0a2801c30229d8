"""`checked`: refuse an argument of the wrong kind, in one line that names it.

The kinds come from the annotations, read generously: a `float` is any one real number, and a
`Sequence` is any collection. Ranges and shapes are for each function to check.
"""

from __future__ import annotations

import functools
import inspect
import numbers
import os
import reprlib
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

Target = TypeVar("Target", bound=Callable[..., Any])


class Kind(NamedTuple):
    """What an annotation allows."""

    description: str
    accepts: Callable[[Any], bool]


def _is_scalar(value: Any, kinds: str) -> bool:
    """Whether this is a NumPy scalar, or an array with no axes, of one of these dtype kinds."""
    return getattr(value, "ndim", None) == 0 and np.asarray(value).dtype.kind in kinds


def _is_integer(value: Any) -> bool:
    return isinstance(value, int) or _is_scalar(value, "biu")


_ANYTHING = Kind("anything", lambda _: True)
_ARRAY = Kind("an array", lambda v: not isinstance(v, str | os.PathLike | dict | types.NoneType))
_KINDS: dict[Any, Kind] = {
    types.NoneType: Kind("None", lambda v: v is None),
    bool: Kind("True or False", lambda v: _is_integer(v) and v in (0, 1)),
    int: Kind("an integer", _is_integer),
    float: Kind("a number", lambda v: isinstance(v, float | numbers.Real) or _is_scalar(v, "biuf")),
    str: Kind("a string", lambda v: isinstance(v, str)),
    os.PathLike: Kind("a path", lambda v: isinstance(v, os.PathLike)),
    abc.Callable: Kind("a function", callable),
    np.ndarray: _ARRAY,
}
# One value of each common type. A kind that accepts it accepts every value of that type.
_SAMPLES = (None, True, 7, 0.5, "text", np.array(None))


def checked(target: Target) -> Target:
    """Check the arguments of a public function, or of a class's constructor and public methods.

    Put it above any other decorator.

    Examples
    --------
    >>> @checked
    ... def blur(sigma: float) -> None: ...
    >>> blur([1, 2])
    Traceback (most recent call last):
    TypeError: sigma must be a number, not [1, 2]
    """
    if not isinstance(target, type):
        return typing.cast(Target, _with_checks(target, target.__module__))
    for name, member in list(vars(target).items()):
        if name.startswith("_") and name not in ("__init__", "__call__"):
            continue
        if inspect.isfunction(member):
            setattr(target, name, _with_checks(member, target.__module__))
        elif isinstance(member, classmethod | staticmethod):
            setattr(target, name, type(member)(_with_checks(member.__func__, target.__module__)))
    return target


def _with_checks(function: Callable[..., Any], module: str) -> Callable[..., Any]:
    code = inspect.unwrap(function).__code__
    positional = code.co_varnames[: code.co_argcount]
    kinds: dict[str, Kind] = {}
    plain: set[tuple[str, type]] = set()  # names and types that pass whatever the value

    def check(name: str, value: Any) -> None:
        if name not in kinds:  # on first use, when all that the annotation names is defined
            kinds[name] = _kind_of(function.__annotations__.get(name, Any), module)
            plain.update((name, type(one)) for one in _SAMPLES if kinds[name].accepts(one))
        if not kinds[name].accepts(value):
            raise TypeError(_refusal(name, kinds[name], value))

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        given = (*zip(positional, args), *keywords.items())  # noqa: B905 (a keyword is slower)
        for name, value in given:
            if (name, type(value)) not in plain:
                check(name, value)
        try:
            return function(*args, **keywords)
        except TypeError as error:
            # An integer can be of the right kind, and still not fit its C++ type.
            extreme = [f"{n} is {v}" for n, v in given if _is_integer(v) and not 0 <= v < 2**31]
            if extreme and "incompatible function arguments" in str(error):
                raise ValueError(f"{' and '.join(extreme)}, which is out of range") from None
            raise

    return call


def _kind_of(annotation: Any, module: str) -> Kind:
    """Translate an annotation, which may still be the text that a module wrote."""
    try:
        is_text = isinstance(annotation, str)
        return _kind(eval(annotation, vars(sys.modules[module])) if is_text else annotation)
    except NameError:  # a type that is imported for type checkers only
        return _ANYTHING


def _kind(annotation: Any) -> Kind:
    origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if annotation == ArrayLike:
        return _ARRAY
    if origin in (typing.Union, types.UnionType):
        return _any_of(parts)
    if origin is typing.Literal:
        return _any_of(tuple({type(choice): None for choice in parts}))
    if origin in _KINDS:
        return _KINDS[origin]
    if origin in (tuple, list, abc.Sequence, abc.Iterable, abc.Collection):
        return _collection(origin, parts)
    if origin is Any or not isinstance(origin, type):
        return _ANYTHING
    name = f"{'an' if origin.__name__[0] in 'AEIOU' else 'a'} {origin.__name__}"
    if origin.__module__.startswith("striate"):
        return Kind(name, lambda v: isinstance(v, origin))
    # Another library's class may be stood in for by a look-alike, but not by a number or a list.
    return Kind(name, lambda v: type(v).__module__ != "builtins" or isinstance(v, origin))


def _any_of(options: tuple[Any, ...]) -> Kind:
    # Python flattens `ArrayLike | None` into the members of ArrayLike, and None.
    array_members = typing.get_args(ArrayLike)
    if array_members and all(member in options for member in array_members):
        others = [option for option in options if option not in array_members]
        takes_paths = any(
            typing.get_origin(one) is os.PathLike for one in others
        )  # then str is not just an array
        options = (ArrayLike, *others, *([str] if takes_paths else []))
    kinds = [_kind(option) for option in options]

    def accepts(value: Any) -> bool:
        return any(kind.accepts(value) for kind in kinds)

    return Kind(" or ".join(dict.fromkeys(kind.description for kind in kinds)), accepts)


def _collection(origin: Any, parts: tuple[Any, ...]) -> Kind:
    item = _any_of(tuple(part for part in parts if part is not ...) or (Any,))
    length = len(parts) if origin is tuple and ... not in parts else 0

    def accepts(value: Any) -> bool:
        if isinstance(value, str) or not np.iterable(value):
            return parts == (float,) and item.accepts(value)  # one number may stand for a list
        if not isinstance(value, abc.Collection):
            return True  # looking inside would use it up
        return length in (0, len(value)) and all(map(item.accepts, value))

    return Kind(f"{length or 'a list of'} items, each {item.description}", accepts)


def _refusal(name: str, kind: Kind, value: Any) -> str:
    is_array = isinstance(value, np.ndarray)
    shown = (
        f"an array of shape {value.shape}" if is_array else " ".join(reprlib.repr(value).split())
    )
    names_a_file = isinstance(value, str | os.PathLike) and _ARRAY.description in kind.description
    hint = "; read a file with striate.imread" if names_a_file else ""
    return f"{name} must be {kind.description}, not {shown}{hint}"
