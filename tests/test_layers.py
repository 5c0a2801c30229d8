"""Imports and includes run one way, and no part reaches into another's private modules."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "python" / "striate"

# Each may use only those before it. Plain modules at the top, such as `bank`, are "primitives".
PYTHON_LAYERS = [
    "helpers", "io", "plot", "primitives", "chunked", "batch", "rgff", "gtt", "target",
    "psychophysics", "camouflage", "features", "cli",
]  # fmt: skip
CPP_LAYERS = [
    ["runtime"], ["image"], ["engine"], ["filters"], ["local", "modes", "graph"], ["rgff", "gtt"],
    ["target"], ["features", "camouflage"],
]  # fmt: skip


def layer_of(name):
    if name in PYTHON_LAYERS:
        return name
    return "helpers" if name.startswith("_") else "primitives"


def imports():
    """(importing file, its layer, the parts of each `striate.*` name), lazy imports included."""
    import striate

    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))) if own[:2] != "__" else ():
            names = []
            if isinstance(node, ast.ImportFrom):
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            elif isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            for name in names:
                first, *parts = name.split(".")
                if first == "striate" and parts:
                    home = getattr(getattr(striate, parts[0], None), "__module__", name)
                    yield path.name, layer_of(own), [home.split(".")[1], *parts[1:]]


def test_python_imports_run_one_way():
    rank = PYTHON_LAYERS.index
    found = list(imports())
    assert len(found) > 100
    assert [(file, *name) for file, own, name in found if rank(layer_of(name[0])) > rank(own)] == []


def test_subpackages_meet_only_at_their_faces():
    reaching = [
        (file, *name)
        for file, own, name in imports()
        if name[0] in PYTHON_LAYERS and name[0] != own and any(p[0] == "_" for p in name[1:])
    ]
    assert reaching == []


def test_inner_modules_have_underscores():
    public = {
        str(path.relative_to(PACKAGE).as_posix()) for path in PACKAGE.glob("[a-z]*/[a-z]*.py")
    }
    assert public == {"gtt/black.py", "gtt/geometry.py"}  # the manual names these two


def test_includes_run_one_way():
    rank = {name: i for i, names in enumerate(CPP_LAYERS) for name in names}
    sources = ROOT / "cpp" / "src"
    wrong = [
        (path.name, used)
        for path in sources.rglob("*.?pp")
        for own in path.relative_to(sources).parts[:1]
        for used in re.findall(r'#include "(\w+)/', path.read_text("utf-8"))
        if used not in ("striate", own) and rank[used] >= rank[own]
    ]
    assert wrong == []
