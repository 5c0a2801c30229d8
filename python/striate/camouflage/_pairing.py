"""Find a folder's photographs, and the files that hold each one's outlines."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path, PurePath

from striate import io

# What people add to a photograph's name, or call a folder, to say that a file holds outlines.
_WORDS = r"roiset|rois?|outlines?|masks?|labels?|annotations?|seg(mentation)?s?"
_AFFIX = re.compile(rf"[\s_.-]+({_WORDS})$|^({_WORDS})[\s_.-]+")
_FOLDER = re.compile(rf"({_WORDS}|segmentation(class|object))")
_ROLE_AFFIX = re.compile(r"[\s_.-]+(ignore|background|(gr[ae]y[\s_-]?)?card|standard)$")
_LAST_WORD = re.compile(r"[\s_.-]+[^\s_.-]*$")
_AUTOMATIC = re.compile(r"\d{4,}(-\d{4,})+")  # what ImageJ calls an outline that has no name
_PAINTED = (".png", ".tif", ".tiff", ".bmp", ".gif", ".npy")


def plain(name: str) -> str:
    """Return a name as it is compared: whatever its case, its accents' form or its spaces'."""
    return unicodedata.normalize("NFKC", name).casefold()


def pair(folder: Path, outlines: Path | None) -> dict[Path, list[Path] | ValueError]:
    """Return each photograph's files of outlines. A file that has no partner gets the reason."""
    pictures = io.list_images(folder)
    if outlines is None:
        drawn = io.list_files(folder, io.OUTLINE_SUFFIXES)
        painted = _painted(pictures, folder)
    else:
        outlines.stat()  # it must exist
        everything = (*io.OUTLINE_SUFFIXES, *_PAINTED)
        files = io.list_files(outlines, everything) if outlines.is_dir() else [outlines]
        drawn = [path for path in files if path.suffix.lower() in io.OUTLINE_SUFFIXES]
        apart = not folder.resolve().is_relative_to(outlines.resolve())
        painted = (
            [path for path in files if path not in drawn] if apart else _painted(pictures, folder)
        )
    taken = {path.resolve() for path in painted}
    photographs = _Photographs([path for path in pictures if path.resolve() not in taken])

    found: dict[Path, list[Path]] = {path: [] for path in photographs.paths}
    faults: dict[Path, ValueError] = {}
    for file in drawn + painted:
        try:
            for photograph in photographs.outlined_by(file, only_one=file == outlines):
                found[photograph].append(file)
        except ValueError as error:
            faults[file] = error
    for photograph, files in found.items():
        # A file of drawings wins over labels that were exported from it, which would count twice.
        if any(file in drawn for file in files):
            files[:] = [f for f in files if f in drawn or _ROLE_AFFIX.search(plain(f.stem))]
        if not files:
            faults[photograph] = ValueError(
                f"{photograph} has no outlines; save them as {photograph.stem}.zip, .roi, .json "
                "or _mask.png"
            )
    if not any(found.values()):
        reason = next(iter(faults.values()), "it holds only masks")
        raise ValueError(f"no photograph in {folder} is paired with outlines: {reason}")
    return {**found, **faults}


def _painted(pictures: list[Path], folder: Path) -> list[Path]:
    """Return the pictures that are masks or labels, by their names or their folders'."""
    stems = Counter(plain(path.stem) for path in pictures)
    shot = {path.with_suffix("") for path in pictures if path.suffix.lower() not in _PAINTED}

    def is_painted(path: Path) -> bool:
        stem, folders = plain(path.stem), path.relative_to(folder).parts[:-1]
        lossless = path.suffix.lower() in _PAINTED
        if _AFFIX.search(stem):
            return lossless or _AFFIX.sub("", stem) in stems
        if _ROLE_AFFIX.search(stem):
            return lossless and _ROLE_AFFIX.sub("", stem) in stems
        if any(_FOLDER.fullmatch(plain(name)) for name in folders) and stems[stem] > 1:
            return True
        return path.suffix.lower() == ".png" and path.with_suffix("") in shot

    return list(filter(is_painted, pictures))


class _Photographs:
    """Photographs, to be found by name."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths = paths
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            self._by_name[plain(path.name)].append(path)
            self._by_name[plain(path.stem)].append(path)

    def outlined_by(self, file: Path, only_one: bool) -> list[Path]:
        """Return the photographs whose outlines a file holds: none for JSON of another kind."""
        stem = plain(file.stem)
        names = [stem, _AFFIX.sub("", stem), _ROLE_AFFIX.sub("", stem)]
        while file.suffix.lower() == ".roi" and (end := _LAST_WORD.search(names[-1])):
            names.append(names[-1][: end.start()])  # as in moth_12_scale_10mm.roi
            if end[0][1:].isdigit():  # a number tells photographs apart
                names.pop()
                break
        if _FOLDER.fullmatch(stem):  # RoiSet.zip, in a folder that is named after its photograph
            names.append(plain(file.parent.name))
        own = next(filter(None, (self._nearest(name, file) for name in names)), [])

        if file.suffix.lower() == ".json":
            try:
                listed = [PurePath(name) for name in io.annotated_pictures(file)]
            except ValueError:
                if own:
                    return own  # whose row will have the reason
                raise
            if not listed:
                return []
            named = [path for name in listed for path in self._listed(name, file)]
            if len(listed) == 1 and own:  # renamed together, the two still belong together
                return [path for path in own if path in named] or own
            own = list(dict.fromkeys(named))
        if own:
            return own
        # A name with a number belongs to some other photograph, and a zip file may hold anything.
        unnamed = bool(_AUTOMATIC.fullmatch(stem) or _FOLDER.fullmatch(stem))
        unnamed = unnamed or (file.suffix.lower() != ".zip" and not re.search(r"\d", stem))
        beside = [path for path in self.paths if only_one or path.parent == file.parent]
        if len(beside) == 1 and (only_one or unnamed):
            return beside
        raise ValueError(f"{file} matches no photograph; give it its photograph's name")

    def _listed(self, name: PurePath, file: Path) -> list[Path]:
        place = file.parent / name
        return self._nearest(plain(name.name), place) or self._nearest(plain(name.stem), place)

    def _nearest(self, name: str, file: Path) -> list[Path]:
        """Of the photographs with this name, return those whose folders are most like a file's."""
        candidates = self._by_name.get(name, [])
        folders = set(file.parent.parts)
        unlike = [len(folders ^ set(path.parent.parts)) for path in candidates]
        nearest = [p for p, count in zip(candidates, unlike, strict=True) if count == min(unlike)]
        if len({path.parent for path in nearest}) > 1:
            raise ValueError(
                f"{file} could belong to {nearest[0]} or to {nearest[-1]}; put it beside its own"
            )
        return nearest
