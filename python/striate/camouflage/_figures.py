"""The report's two figures, as SVG whose text stays text.

They are dots and lines, written directly: importing Matplotlib and drawing them with it took as
long as measuring seven photographs of 24 megapixels.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import numpy as np

_COLOURS = ("#c8502a", "#2a7ab0", "#555555")
_GRID = "#dde2e5"
_MOST_NAMED = 200  # more targets than this share the height of so many, without their names
_LONGEST_NAME = 42
_ROW, _NAMES, _PANEL, _GAP = 19, 300, 200, 36  # pixels


def ranking_svg(
    names: Sequence[str], groups: Sequence[str], measures: Mapping[str, Sequence[float | None]]
) -> str:
    """Draw a panel for each measure, with a dot for each target, and a line between two groups."""
    bottom = 10 + _ROW * min(len(names), _MOST_NAMED)
    edges = np.linspace(10, bottom, len(names) + 1)
    heights, width = (edges[1:] + edges[:-1]) / 2, _NAMES + len(measures) * (_PANEL + _GAP)
    marks = []
    for panel, (title, values) in enumerate(measures.items()):
        left, colour = _NAMES + _GAP / 2 + panel * (_PANEL + _GAP), _COLOURS[min(panel, 1)]
        ticks = _ticks(value for value in values if value is not None)
        places = np.linspace(left, left + _PANEL, len(ticks))
        for tick, x in zip(ticks, places, strict=True):
            marks += [_line([(x, 6), (x, bottom)], _GRID), _text(x, bottom + 16, f"{tick:g}")]
        marks.append(_text(left + _PANEL / 2, bottom + 36, title))
        for value, y in zip(values, heights, strict=True):
            if value is not None:
                zero, x = np.interp([0, value], ticks, places)
                marks += [_line([(zero, y), (x, y)], colour), _dot(x, y, colour)]
    for row, (name, y) in enumerate(zip(names, heights, strict=True)):
        if row and groups[row] != groups[row - 1]:
            marks.append(_line([(0, edges[row]), (width, edges[row])], "black"))
        if len(names) <= _MOST_NAMED:
            short = name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
            marks.append(_text(_NAMES, y + 4, short, "end"))
    return _svg(width, bottom + 46, marks)


def spectra_svg(sizes: Sequence[float], spectra: Mapping[str, Sequence[Sequence[float]]]) -> str:
    """Draw each kind of region's granularity spectra faintly, and their median boldly."""
    left, right, top, bottom = 60, 560, 14, 300
    ticks = _ticks(max(one) for energies in spectra.values() for one in energies)
    across, up = np.linspace(left, right, len(sizes)), np.linspace(bottom, top, len(ticks))

    def points(energies: Sequence[float]) -> Iterator[tuple[float, float]]:
        return zip(across, np.interp(energies, ticks, up), strict=True)

    marks = [_text((left + right) / 2, bottom + 40, "Pattern size, in working pixels")]
    marks.append(
        f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 16, "Energy, in L*")}</g>'
    )
    for tick, y in zip(ticks, up, strict=True):
        marks += [_line([(left, y), (right, y)], _GRID), _text(left - 8, y + 4, f"{tick:g}", "end")]
    marks += [
        _text(x, bottom + 18, f"{s:.0f}") for s, x in zip(sizes[::2], across[::2], strict=True)
    ]
    for place, (title, energies) in enumerate(spectra.items()):
        if energies:
            colour, median = _COLOURS[place], np.median(energies, axis=0).tolist()
            marks += [_line(points(one), colour, 0.25) for one in energies]
            marks += [
                _line(points(median), colour, 2.5),
                *(_dot(*p, colour) for p in points(median)),
            ]
            y = top + 10 + 20 * place
            marks += [
                _dot(right + 24, y, colour),
                _text(right + 34, y + 4, f"Median {title}", "start"),
            ]
    return _svg(right + 190, bottom + 50, marks)


def _ticks(values: Iterable[float]) -> list[float]:
    """Return a few round numbers, evenly spaced, that span 0 and the values."""
    spanned = [0, *values]
    low, high = min(spanned), max(spanned)
    high = high if high - low > 1e-6 else low + 1
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * one for one in (1, 2, 5, 10, 20) if 5 * power * one >= high - low)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _line(points: Iterable[tuple[float, float]], colour: str, width: float = 1) -> str:
    course = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{course}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    legal = "".join(one if one.isprintable() else "?" for one in text)  # XML has no control codes
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(legal)}</text>'


def _svg(width: float, height: float, marks: list[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = 'font-family="Arial, sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *marks, "</svg>"])
