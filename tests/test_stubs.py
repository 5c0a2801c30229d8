"""The stubs match `_core`. mypy's stubtest cannot read pybind11's signatures, so this does."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from striate import _core

STUBS = Path(__file__).parents[1] / "python" / "striate" / "_core"
AREAS = {name: area for name, area in vars(_core).items() if inspect.ismodule(area)}


def public(names):
    return {name for name in names if not name.startswith("_")}


def compiled_signatures(function):
    """Each overload's parameter names; None for one that has no name."""
    found = re.findall(rf"^(?:\d+\. )?{function.__name__}\((.*)\) ->", function.__doc__, re.M)
    return [
        [None if name == "arg" else name for name in re.findall(r"(\w+?)(?:(?<=arg)\d+)?: ", text)]
        for text in found
    ]


def declarations(body):
    for node in body:
        if isinstance(node, ast.AnnAssign):
            yield node.target.id, node
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node


def differences(body, owner):
    declared = list(declarations(body))
    for name in public(name for name, _ in declared) ^ (public(vars(owner)) - set(AREAS)):
        yield f"{name} is on one side only"
    for name, node in declared:
        compiled = getattr(owner, name, None)
        if compiled is None:
            continue
        if isinstance(node, ast.ClassDef):
            yield from (f"{name}.{fault}" for fault in differences(node.body, compiled))
        elif not isinstance(node, ast.FunctionDef) or isinstance(compiled, property):
            if callable(compiled):
                yield f"{name} is a function"
        else:
            by_place = len(node.args.posonlyargs)
            by_name = [parameter.arg for parameter in node.args.args + node.args.kwonlyargs]
            signatures = compiled_signatures(compiled)
            if not any(
                len(names) == by_place + len(by_name) and names[by_place:] == by_name
                for names in signatures
            ):
                yield f"{name} takes {signatures}"


def test_every_area_has_a_stub():
    assert public(stub.stem for stub in STUBS.glob("*.pyi")) == set(AREAS)


@pytest.mark.parametrize("name", ["__init__", *AREAS])
def test_names_and_parameters_match(name):
    stub = ast.parse((STUBS / f"{name}.pyi").read_text())
    assert list(differences(stub.body, AREAS.get(name, _core))) == []


def test_a_wrong_stub_is_noticed():
    stub = ast.parse("def default_threads(extra): ...\ndef gone(): ...")
    faults = set(differences(stub.body, _core))
    assert {"default_threads takes [[]]", "gone is on one side only"} < faults
