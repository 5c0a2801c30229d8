"""Read the outlines that people draw on a photograph, whatever program they used."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._polarity import IfInverted
from striate.io._annotations import read_annotations
from striate.io._imagej import read_rois
from striate.io._masks import read_labels, read_painted_mask
from striate.io._pages import upright
from striate.io._pictures import stored_orientation
from striate.io._saving import PathLike
from striate.io._shapes import Entry, Patch, Shape, Size, length, stroke

Role = Literal["target", "standard", "scale", "ignore", "background"]
"""What an outline marks."""

Frame = Literal["upright", "stored"]

OUTLINE_SUFFIXES = (".roi", ".zip", ".json")
"""Those of the files that hold drawn shapes. Any other is read as a picture of labels."""

# A name's letters, in lower case and without its unit, must match in full: a "grey moth" and a
# "scale insect" are targets.
_ROLES: dict[Role, str] = {
    "standard": r"(gr[ae]y|white|black)?(card|standard|std|reference|spectralon)|(gr[ae]y|white)?%",
    "scale": r"scale|scalebar|ruler",
    "ignore": r"(ignore|exclude).*|colou?r(checker|chart|card)",
    "background": r"background|bg|surround",
}
_LENGTH_UNIT = re.compile(r"(?<=\d)[\s_]*(mm|cm|m|in)(?![a-z])")
_RULER_WIDTH = 0.2  # as a share of the length of a line that is drawn along it


@dataclass(frozen=True)
class Outline:
    """One thing that is marked on a picture.

    Attributes
    ----------
    label : str
        The name or number that the file gives it.
    name : str
        The same, but told from others of that label by ``#1``, ``#2`` and so on.
    role : {"target", "standard", "scale", "ignore", "background"}
        What its label says it is: "grey card 18%" is a standard, and "scale bar 10 mm" a scale.
    turned : bool
        Whether it was drawn on the picture as stored, and has been turned upright with it.
    """

    label: str
    name: str
    role: Role
    turned: bool
    _where: str = field(repr=False)
    _shape: Shape | ValueError = field(repr=False)
    _size: Size | None = field(repr=False)  # of the picture that it was drawn on
    _orientation: int = field(repr=False)

    @property
    def length(self) -> float:
        """In pixels: a line's length, or the longer side of the smallest box around an area."""
        return length(self._sound())

    @cached_property
    def patch(self) -> Patch:
        """Its pixels on the upright picture. A bad outline raises its ValueError here."""
        shape, size = self._sound(), self._size
        if size is None:
            raise self._error("needs the shape of its picture")
        low, high = shape.points.min(axis=0) - 1, shape.points.max(axis=0) + 1
        within = np.prod((high.clip(0, size[::-1]) - low.clip(0, size[::-1])) / (high - low))
        if within == 0 or (within < 0.5 and self.role == "target"):
            raise self._error(
                f"lies {'mostly ' if within else ''}outside the picture, which is {size[1]} x "
                f"{size[0]}; draw it on this picture, at this size"
            )
        if shape.paint:
            patch = shape.paint(size).trimmed()
        elif self.role == "scale":
            patch = stroke(shape.points, _RULER_WIDTH * self.length, size).trimmed()
        elif shape.width > 1:
            patch = stroke(shape.points, shape.width, size).trimmed()
        else:
            raise self._error(
                "is a line, which encloses no area; close it, or name it 'scale bar 10 mm' if it "
                "is one"
            )
        if not patch.inside.size:
            raise self._error("encloses no pixel")
        return _turned(patch, size, self._orientation) if self.turned else patch

    def mask(self) -> NDArray[np.bool_]:
        """Return a mask of the upright picture's shape."""
        patch, size = self.patch, self._size or ()
        mask = np.zeros(size[::-1] if self.turned and self._orientation > 4 else size, bool)
        mask[patch.box] = patch.inside
        return mask

    def _sound(self) -> Shape:
        if isinstance(self._shape, ValueError):
            raise self._error(str(self._shape))
        return self._shape

    def _error(self, reason: str) -> ValueError:
        return ValueError(f"the outline {self.name!r} in {self._where} {reason}")


@checked
def read_outlines(
    path: PathLike,
    shape: Sequence[int] | None = None,
    *,
    picture: PathLike | None = None,
    drawn_on: Frame | None = None,
) -> list[Outline]:
    """Read every outline in a file of ImageJ's, LabelMe's or COCO's, or in a picture of labels.

    Parameters
    ----------
    path : path
        A ``.roi``, ``.zip`` or ``.json`` file, or any that `imread` reads.
    shape : sequence of int, optional
        The shape of the upright picture. Without it, ImageJ's outlines have lengths but no pixels.
    picture : path, optional
        The photograph. It picks its own outlines from a COCO file, and tells whether the camera
        was turned.
    drawn_on : {"upright", "stored"}, optional
        How a turned photograph was shown. ImageJ shows it as it is stored, and that is assumed of
        its outlines unless they fit only the upright picture. Other files give their size.
    """
    path, photograph = Path(path), None if picture is None else Path(picture)
    own_name, suffix = path.stem, path.suffix.lower()
    if photograph:
        own_name = re.sub(rf"(?i)^{re.escape(photograph.stem)}[\s_.-]+(?=.)", "", own_name)
    entries, declared = _entries(path, photograph, own_name)
    if not entries:
        raise ValueError(f"{path} holds no outlines")

    size = declared if shape is None else (int(shape[0]), int(shape[1]))
    orientation = stored_orientation(photograph) if photograph and shape is not None else 1
    turned = False
    if size and orientation != 1:
        stored = size[::-1] if orientation > 4 else size
        if drawn_on:
            turned = drawn_on == "stored"
        elif suffix in (".roi", ".zip"):
            turned = _overhang(entries, stored) <= _overhang(entries, size)
        else:
            turned = declared == stored != size
        size = stored if turned else size
    if declared and size and declared != size:
        raise ValueError(
            f"{path} is for a picture of {declared[1]} x {declared[0]}, and this one is "
            f"{size[1]} x {size[0]}; draw the outlines on it, upright and at its own size"
        )

    counts, seen, outlines = Counter(label for label, _ in entries), Counter[str](), []
    for label, drawn in entries:
        seen[label] += 1
        name = f"{label}#{seen[label]}" if counts[label] > 1 else label
        outlines.append(
            Outline(label, name, _role(label), turned, str(path), drawn, size, orientation)
        )
    return outlines


@checked
def read_mask(
    path: PathLike,
    shape: Sequence[int] | None = None,
    *,
    label: float | str | None = None,
    page: int | None = None,
    allow_empty: bool = False,
    if_inverted: IfInverted = "flip",
    picture: PathLike | None = None,
) -> NDArray[np.bool_]:
    """Read a mask: true within an outline, or on a shape on a black, white or transparent ground.

    The shape may be of any one colour, a hole erased to transparency, or a photograph cut out on a
    white or transparent ground. A soft outline, from anti-aliasing or JPEG, is cut at half height.

    Parameters
    ----------
    path : path
        Any file that `imread` reads; ImageJ's ``.roi`` or ``.zip``; or LabelMe's or COCO's JSON.
    shape : sequence of int, optional
        The shape of the upright picture that the mask must fit. ImageJ's files need it.
    label : number or str, optional
        The outlines' name, or the grey value, palette index or ``"#rrggbb"`` colour to select.
        Required if there are several targets. What it selects is never flipped.
    page : int, optional
        The page of a file that has several.
    allow_empty : bool
        Accept a mask that selects nothing.
    if_inverted : {"flip", "ask", "keep"}
        What to do if the white or opaque region surrounds the rest: select the rest, raise an
        error that asks for `label`, or select it all the same.
    picture : path, optional
        The photograph that outlines were drawn on; see `read_outlines`.

    Raises
    ------
    ValueError
        If the mask is empty, full, of another size, or ambiguous.
    """
    if Path(path).suffix.lower() in OUTLINE_SUFFIXES:
        chosen = _chosen(read_outlines(path, shape, picture=picture), label, path)
        mask: NDArray[np.bool_] = chosen[0].mask()
        for outline in chosen[1:]:
            mask[outline.patch.box] |= outline.patch.inside
    else:
        mask = read_painted_mask(Path(path), shape, label, page, if_inverted)
    if mask.all():
        raise ValueError(f"the mask {path} is full: it selects every pixel")
    if not (allow_empty or mask.any()):
        cause = "it selects no pixel" if label is None else f"no pixel has label {label}"
        raise ValueError(f"the mask {path} is empty: {cause}")
    return mask


def _chosen(outlines: list[Outline], label: float | str | None, path: PathLike) -> list[Outline]:
    names = ", ".join(repr(one.name) for one in outlines[:12]) + ", ..." * (len(outlines) > 12)
    if label is None:
        targets = [one for one in outlines if one.role == "target"] or outlines
        if len(targets) > 1:
            raise ValueError(f"{path} has several outlines ({names}); choose one with label=")
        return targets
    wanted = label.strip() if isinstance(label, str) else f"{label:g}"
    for spelt in (str, str.casefold):
        if found := [o for o in outlines if spelt(wanted) in (spelt(o.label), spelt(o.name))]:
            return found
    raise ValueError(f"{path} has no outline named {wanted!r}; it has {names}")


def _entries(path: Path, picture: Path | None, own_name: str) -> tuple[list[Entry], Size | None]:
    """Return a file's outlines, and the size of their picture if it says."""
    if path.suffix.lower() == ".json":
        return read_annotations(path, picture)
    if path.suffix.lower() in OUTLINE_SUFFIXES:
        return read_rois(path, own_name), None
    return read_labels(path, own_name, "flip" if _role(own_name) == "target" else "keep")


def _role(label: str) -> Role:
    text, units = _LENGTH_UNIT.subn("", label.casefold())
    letters = "".join(re.findall(r"[^\W\d_]", text))
    if units and not letters:
        return "scale"
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, letters) or ("%" in text and re.fullmatch(pattern, letters + "%")):
            return role
    return "target"


def _overhang(entries: list[Entry], size: Size) -> int:
    """Count the shapes that reach beyond a picture's right or lower edge, by more than a slip."""
    limit = np.array(size[::-1]) * 1.01
    return sum((one.points > limit).any() for _, one in entries if isinstance(one, Shape))


def _turned(patch: Patch, stored: Size, orientation: int) -> Patch:
    """Return where the stored picture's pixels are once it is upright."""
    rows, columns = (
        upright(np.broadcast_to(index, stored), orientation)[..., 0]
        for index in np.ogrid[: stored[0], : stored[1]]
    )
    # Each upright row lies along one stored row or column, and so does each upright column.
    down, across = (columns, rows) if orientation > 4 else (rows, columns)
    spans = patch.box[::-1] if orientation > 4 else patch.box
    top, left = (
        int(np.argmax((span.start <= index) & (index < span.stop)))
        for span, index in zip(spans, (down[:, 0], across[0]), strict=True)
    )
    return Patch(top, left, np.ascontiguousarray(upright(patch.inside, orientation)[..., 0]))
