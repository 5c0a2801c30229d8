"""The report: one HTML file that needs no other, with its figures and the spectra beside it."""

from __future__ import annotations

import base64
import itertools
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any

from striate import io
from striate.camouflage._appearance import PATTERN_SIZES
from striate.camouflage._figures import ranking_svg, spectra_svg
from striate.camouflage._measures import band_count
from striate.camouflage._methods import methods
from striate.camouflage._results import Row, Study
from striate.camouflage._targets import Record
from striate.camouflage._thumbnails import RAREST_SHOWN

_TITLES = {
    "distinctness": "Distinctness",
    "near_colour_jnd": "Colour JND",
    "near_luminance_jnd": "Luminance JND",
    "gabrat_L": "GabRat (L*)",
    "near_delta_E": "ΔE",
    "near_pattern_energy_difference": "Pattern energy difference",
    "near_luminance_distribution_difference": "Luminance distribution difference",
}
_PLOTTED = 3  # of those that a study has
# Nothing in the page may run, or be fetched.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def side_files(table: Path) -> list[Path]:
    """Name the report, its two figures and the table of spectra."""
    endings = (".html", "_ranking.svg", "_spectra.svg", f"_spectra{table.suffix}")
    return [table.with_name(table.stem + ending) for ending in endings]


def write_side_files(table: Path, study: Study, title: str) -> None:
    """Write the `side_files`."""
    report, ranking, granularity, spectra = side_files(table)
    columns = {"photograph": str, "target": str, "region": str, "size": float, "energy": float}
    io.write_table(spectra, columns, study.spectra())
    figures = _figures(study)
    page = "\n".join(_page(study, title, table.name, figures))
    for path, text in zip((ranking, granularity, report), (*figures, page), strict=True):
        with io.atomic(path) as temporary:
            temporary.write_text(text, encoding="utf-8", errors="backslashreplace")


def _ranked(study: Study) -> list[tuple[Row, Record]]:
    return [pair for pair in zip(study.rows, study.records, strict=True) if "rank" in pair[0]]


def _shown(study: Study) -> list[str]:
    return [
        key for key in _TITLES if key == study.ranked_by or any(key in row for row in study.rows)
    ]


def _figures(study: Study) -> tuple[str, str]:
    ranked, bands = _ranked(study), band_count(study.largest_size)
    rows = [row for row, _ in ranked]
    measures = {_TITLES[key]: [row.get(key) for row in rows] for key in _shown(study)[:_PLOTTED]}
    spectra = {
        title: [one["spectrum"][:bands] for _, record in ranked if (one := record["measures"][key])]
        for key, title in (
            ("target", "target"),
            ("near", "near surround"),
            ("background", "background"),
        )
    }
    names, groups = [_name(row) for row in rows], [row["rank_group"] for row in rows]
    return ranking_svg(names, groups, measures), spectra_svg(PATTERN_SIZES[:bands], spectra)


def _page(study: Study, title: str, table: str, figures: Sequence[str]) -> Iterator[str]:
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>Camouflage: {escape(title)}</title><style>{style}</style>"
    yield f"<h1>Camouflage: {escape(title)}</h1>"
    meaning = (
        "These are differences to the eye that you described, in just-noticeable differences "
        "(JND). There is no distinctness score: that was fitted to people, and says nothing of "
        "other animals."
        if study.settings.eye
        else "A higher distinctness is found sooner, and 0 is a middling butterfly on a natural "
        "background. The score was fitted to people, and says nothing of other animals."
    )
    yield f"<p>Rank 1 is the most conspicuous. {meaning} Every number is in {escape(table)}.</p>"
    yield from (f'<p class="warning">{escape(warning)}</p>' for warning in study.warnings)
    yield from _ranking(study)
    if study.failures:
        yield '<h2>Not measured</h2><table class="listing">'
        yield _row(["Photograph", "Outline", "Reason"], "th")
        for row in (study.rows[index] for index in study.failures):
            yield _row([escape(row[key]) for key in ("photograph", "target", "error")])
        yield "</table>"
    yield "<h2>Summary</h2>"
    for figure, shows in zip(figures, ("The ranking", "Granularity spectra"), strict=True):
        data = base64.b64encode(figure.encode(errors="backslashreplace")).decode()
        yield f'<img class="plot" alt="{shows}" src="data:image/svg+xml;base64,{data}">'
    yield "<h2>Targets</h2>"
    if not study.settings.eye:
        yield '<p class="aside">Each bar is what one part adds to the score, beside a typical'
        yield "target's. A scene with little clutter, for one, raises it.</p>"
    adds = [
        abs(value) for record in study.records for value in record.get("contributions", {}).values()
    ]
    for index, (row, record) in enumerate(_ranked(study)):
        yield from _target(index, row, record, max([1, *adds]))
    yield f"<h2>Methods</h2><p>{escape(methods(study))}</p></html>"


def _ranking(study: Study) -> Iterator[str]:
    keys, numbered = _shown(study), list(enumerate(_ranked(study)))
    several = len({row["rank_group"] for _, (row, _) in numbered}) > 1
    yield '<h2>Ranking</h2><p class="aside">Differences are from the near surround. A higher'
    yield "GabRat is a more disrupted outline.</p>"
    for group, members in itertools.groupby(numbered, lambda one: one[1][0]["rank_group"]):
        yield f"<h3>{escape(group.capitalize())}</h3>" if several else ""
        yield '<table class="listing">'
        yield _row(["Rank", "", "Target"], "th", [_TITLES[key] for key in keys])
        for index, (row, record) in members:
            link = f'<a href="#target-{index}">{escape(_name(row))}</a>'
            cells = [str(row["rank"]), _image(record["close_up"], "close-up"), link]
            yield _row(cells, "td", [_number(row.get(key)) for key in keys])
        yield "</table>"


def _target(index: int, row: Row, record: Record, longest_bar: float) -> Iterator[str]:
    yield f'<section id="target-{index}"><h3>{row["rank"]}. {escape(_name(row))}</h3>'
    yield '<div class="panels">'
    captions = {
        "place": "The near surround",
        "close_up": "The outline",
        "map": f"Colour rarity, 0 to {RAREST_SHOWN:g}",
    }
    for key, caption in captions.items():
        if key in record:
            yield f"<figure>{_image(record[key], caption)}"
            yield f"<figcaption>{caption}</figcaption></figure>"
    yield '<table class="reasons">'
    if "contributions" in record:
        yield f"<caption>What makes its score {_number(row['distinctness'])}</caption>"
        for part, adds in sorted(record["contributions"].items(), key=lambda one: -abs(one[1])):
            if abs(adds) >= 0.005:
                yield _row(
                    [part.replace("_", " "), _bar(adds / longest_bar)], "td", [_number(adds, "+")]
                )
    else:
        for key in [key for key in record["contrasts"] if key.endswith("_jnd")]:
            yield _row([key.replace("_", " ").replace("jnd", "JND")], "td", [_number(row[key])])
    yield "</table></div>"
    yield (
        f'<p class="aside">Note: {escape(row["note"])}.</p></section>'
        if row["note"]
        else "</section>"
    )


def _name(row: Row) -> str:
    return f"{row['photograph']}: {row['target']}"


def _row(cells: Iterable[str], tag: str = "td", numbers: Iterable[str] = ()) -> str:
    """Return a table's row, from cells that are HTML already."""
    left = "".join(f"<{tag}>{cell}</{tag}>" for cell in cells)
    right = "".join(f'<{tag} class="number">{cell}</{tag}>' for cell in numbers)
    return f"<tr>{left}{right}</tr>"


def _number(value: Any, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.2f}".replace("-", "\N{MINUS SIGN}")


def _image(data: str, shows: str) -> str:
    return f'<img alt="{shows}" src="data:image/jpeg;base64,{escape(data)}">'


def _bar(share: float) -> str:
    """Return a bar from the middle of its cell, which reaches the side at 1 or -1."""
    kind = "raises" if share > 0 else "lowers"
    bar = f'<rect class="{kind}" x="{min(share, 0):.3f}" width="{abs(share):.3f}" height="1"/>'
    return f'<svg viewBox="-1 0 2 1" preserveAspectRatio="none">{bar}</svg>'
