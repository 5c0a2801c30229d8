"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
}
BLOCKS = {
    name: re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    for name, page in PAGES.items()
}


@pytest.mark.parametrize("name", sorted(name for name in PAGES if BLOCKS[name]))
def test_python_blocks_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(BLOCKS[name]), name, "exec"), {"__name__": "__main__"})
    plt.close("all")


def test_links():
    broken = [
        (name, target)
        for name, page in PAGES.items()
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert not broken


def test_texture_example_beats_chance_under_every_change():
    example = runpy.run_path(str(ROOT / "examples" / "classify_textures.py"))
    for scores, _ in example["accuracies"](count=20).values():
        assert min(scores) > 2 / len(example["TEXTURES"])


def test_api_reference_is_current():
    tool = runpy.run_path(str(ROOT / "tools" / "api_reference.py"))
    current = tool["reference"]() == tool["PAGE"].read_text("utf-8")
    assert current, "run python tools/api_reference.py"
