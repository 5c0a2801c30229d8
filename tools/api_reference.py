"""Write docs/api.md from the docstrings: python tools/api_reference.py."""

import ast
import inspect
import re
import textwrap
from pathlib import Path

import striate

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
NEEDING_EXTRAS = {"striate.features": ["FeatureTransformer"]}  # left out of `__all__`


def parameters(function: object) -> str:
    """From the source, so that the text is the same under every Python version."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    arguments = node.args
    arguments.args = [each for each in arguments.args if each.arg not in ("self", "cls")]
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    return f"({ast.unparse(arguments)})"


def entry(level: int, name: str, value: object) -> str:
    call = parameters(value) if inspect.isroutine(value) else ""
    summary, _, details = (inspect.getdoc(value) or "").partition("\n\n")
    parts = [f"{'#' * level} `{name}`", call and f"`{name.rpartition('.')[2]}{call}`", summary]
    prose, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", details, flags=re.M)
    parts.append(prose.strip())
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        parts.append(f"{title}:\n\n```text\n{body.rstrip()}\n```")
    if inspect.isclass(value):
        for member in {m: 0 for c in value.__mro__ if written_in_python(c) for m in vars(c)}:
            found = getattr(value, member, None)
            own = isinstance(found, property) or written_in_python(
                getattr(found, "__func__", found)
            )
            if member[0] != "_" and own:
                parts.append(entry(level + 1, f"{value.__name__}.{member}", found))
    return "\n\n".join(filter(None, parts))


def written_in_python(value: object) -> bool:
    module = getattr(value, "__module__", "")
    described = inspect.isfunction(value) or inspect.isclass(value)
    return described and module.startswith("striate.") and "._core" not in module


def reference() -> str:
    top = {name: getattr(striate, name) for name in sorted(striate.__all__)}
    modules = [striate, *filter(inspect.ismodule, top.values())]
    parts = ["# Python API", "Built from the docstrings by `python tools/api_reference.py`."]
    seen = set()
    for module in modules:
        heading = [f"## `{module.__name__}`", inspect.getdoc(module)]
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        names = [*getattr(module, "__all__", own), *NEEDING_EXTRAS.get(module.__name__, ())]
        for name in sorted(names, key=str.lower):
            value = getattr(module, name)
            if name[0] != "_" and written_in_python(value) and value not in seen:
                seen.add(value)
                parts += [*heading, entry(3, f"{module.__name__}.{name}", value)]
                heading = []
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
