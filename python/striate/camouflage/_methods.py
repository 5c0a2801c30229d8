"""A methods paragraph that says what was done in this study, and nothing that was not."""

from __future__ import annotations

import platform
from collections.abc import Iterable

import numpy as np

import striate
from striate.camouflage._eyes import Eye
from striate.camouflage._results import Study


def methods(study: Study) -> str:
    """Return the paragraph, as plain text."""
    rows, settings = [row for row in study.rows if "rank" in row], study.settings
    if not rows:
        return "No target could be measured."
    eye, channel = settings.eye, "the L* of the viewer's luminance" if settings.eye else "CIE L*"
    photographs = _counted(len({row["photograph"] for row in rows}), "photograph")
    sentences = [
        f"Striate {striate.__version__} (Python {platform.python_version()}, NumPy "
        f"{np.__version__}) was used to measure {_counted(len(rows), 'target')} in {photographs}.",
        *_calibration(study),
        "Each target was compared with its near surround, a disc that reaches twice as far from "
        "its centroid as the target does, and with the whole background. Other targets, cards, "
        "scale bars and ignored regions were left out of both.",
        f"Granularity was measured in {channel}, as the standard deviation within a region after "
        f"band-pass filtering at sizes from 2 to {study.largest_size:.3g} pixels in steps of √2, "
        "as in micaToolbox. The differences in pattern energy and in luminance distribution (32 "
        "bins from 0 to 100) are sums of absolute differences, and edge disruption is GabRat with "
        f"4 angles and σ = {settings.gabrat_sigma:g} pixels (Troscianko, Skelhorn and Stevens "
        "2017). In regions of over a megapixel, colours and the five finest bands may be estimated "
        "from an even sample.",
    ]
    if eye:
        return " ".join([*sentences, *_viewer(eye)])
    weights = "weights supplied by the user" if settings.model else "its default weights"
    return " ".join(
        [
            *sentences,
            "Colour differences are CIE 1976 ΔE between mean L*a*b* values, under D65.",
            f"Targets were ranked by Striate's distinctness score with {weights}. The score was "
            "fitted to people's search times, and says nothing of other animals.",
        ]
    )


def _calibration(study: Study) -> list[str]:
    rows, settings = [row for row in study.rows if "rank" in row], study.settings
    found = []
    if settings.encoding or settings.white:
        white = f", with white at {settings.white:g}" if settings.white else ""
        found.append(f"Stored values were taken as {settings.encoding or 'declared'}{white}.")
    if cards := [row["reflectance"] for row in rows if row["reflectance"]]:
        found.append(
            f"For {_share(cards, rows)}, linear light was balanced and exposed by a standard of "
            f"{_span(cards)}% reflectance."
        )
    else:
        found.append("No grey standard was used, so lightness is relative to each file's white.")
    if scaled := [row["pixels_per_degree"] for row in rows if row["pixels_per_degree"]]:
        distances = [row["distance"] for row in rows if row["distance"]]
        seen_from = f", as seen from {_span(distances)} m" if distances else ""
        found.append(
            f"For {_share(scaled, rows)}, the scale was {_span(scaled)} pixels per "
            f"degree{seen_from}."
        )
    if len(scaled) < len(rows) and not settings.eye:
        found.append("A photograph without a scale was scored as if it filled a desktop screen.")
    if per_unit := study.working_scale.pixels:
        found.append(
            f"For the standard measures, photographs with a scale were resampled to {per_unit:.4g} "
            f"pixels per {study.working_scale.unit}."
        )
    else:
        found.append("The standard measures were taken in the photographs' own pixels.")
    return found


def _viewer(eye: Eye) -> list[str]:
    blur = "The cone catches were not blurred for acuity."
    if eye.acuity:
        blur = (
            f"The cone catches were first blurred for an acuity of {eye.acuity:g} cycles per "
            "degree, with AcuityView's Gaussian transfer function."
        )
    found = [
        blur,
        "Differences between mean catches are in just-noticeable differences of the log-linear "
        "receptor-noise model (Vorobyev and Osorio 1998), with Weber fractions of "
        f"{', '.join(f'{one:g}' for one in eye.weber)}.",
    ]
    source = (
        "the channels' mean"
        if eye.luminance_channel is None
        else f"channel {eye.luminance_channel}, counted from 0"
    )
    noise = f", with a Weber fraction of {eye.luminance_weber:g}" if eye.luminance_weber else ""
    return [
        *found,
        f"Luminance was {source}{noise}.",
        "Striate's distinctness score was not computed, since it was fitted to people.",
    ]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _share(some: list[float], rows: list[dict[str, object]]) -> str:
    return "every target" if len(some) == len(rows) else _counted(len(some), "target")


def _span(values: Iterable[float]) -> str:
    low, *rest = sorted(values)
    ends = dict.fromkeys(f"{one:.4g}" for one in (low, *rest[-1:]))
    return " to ".join(ends)
