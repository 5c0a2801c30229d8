"""The result of a maximum-likelihood study of profiles."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from striate.gtt._modes.examples import Example
from striate.gtt._modes.resampling import FEW_IMAGES, margin
from striate.gtt._modes.study import Study, linear_fit, rms_scatter
from striate.gtt._sampling.settings import Settings
from striate.gtt.black import apodized_distance
from striate.gtt.geometry import SCALED_POSITIONS, canonical_jet

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ProfileStudy(Study):
    """The result of `ml_profiles`.

    Attributes
    ----------
    phases : ndarray, (bins,)
        The centre of each bin: −π/2 is a light bar, 0 an edge and π/2 a dark bar.
    profiles : ndarray, (repeats, bins, 64)
        The most likely profile in each bin, with the canonical jet of its phase.
    effective_images : ndarray, (repeats, bins)
        How many images each mode rests on: (ΣW)² / ΣW² of their shares W of its aperture. Each
        profile of noise counts as an image.
    leading_images, leading_shares : ndarray, (repeats, bins)
        The image with the largest share, as an index into `images` (-1 for noise), and that share.
    counts : ndarray, (repeats, bins)
        The profiles in each bin.
    converged : ndarray of bool, (repeats, bins)
        Whether each climb came to rest.
    resampled : ndarray, (resamples, bins, 64)
        The modes of random halves of the images. NaN where a half had too few profiles.
    jets : ndarray, (n, 2)
        m1 and σ·m2 of a sample of the profiles, with each image's range as the unit.
    drawn, clipped, flat : int
        The profiles read in all repeats, and those dropped for each reason.
    images, skipped : tuple of str
        The names of the images used, and why any others were not.
    encoding : str
        "srgb" if all the images were, "linear" if all were 8-bit and linear, and otherwise empty.
    examples : tuple of Example
        The real profiles nearest to the first, middle and last bins' modes.
    settings : Settings
        The arguments of the study.
    """

    phases: NDArray[np.float64]
    profiles: NDArray[np.float64]
    leading_shares: NDArray[np.float64]
    resampled: NDArray[np.float64]
    jets: NDArray[np.float32]
    clipped: int
    flat: int
    examples: tuple[Example, ...]
    settings: Settings

    _FORMAT = ("profile study", 2)
    _TUPLES = ("images", "skipped")

    @property
    def mean(self) -> NDArray[np.float64]:
        """The mean of the repeats, (bins, 64)."""
        return np.asarray(self.profiles.mean(axis=0))

    @property
    def margin(self) -> NDArray[np.float64]:
        """Half-widths of 95% intervals about `mean`, from resampling whole images; else NaN."""
        return margin(self.mean, self.resampled, len(self.images))

    @property
    def null(self) -> NDArray[np.float64]:
        """The nearest modes that a Gaussian process could have: cos θ · p₁ + sin θ · p₂."""
        return linear_fit(canonical_jet(self.phases), self.mean)

    @property
    def scatter(self) -> float:
        """The RMS normalised distance between repeats. They share images, so it flatters."""
        return rms_scatter(self.profiles, apodized_distance)

    def __repr__(self) -> str:
        repeats, bins = self.counts.shape
        return (
            f"ProfileStudy({self.origin}, {repeats} x {self.settings.count} profiles, "
            f"{self.fragile.sum()} of {bins} bins rest on few images)"
        )

    def plot(self) -> Figure:
        """Draw the paper's figure 7, with the images behind each bin."""
        from striate.plot import draw_first_order_mode, draw_profile_modes

        if len(self.phases) == 1:
            return draw_first_order_mode(SCALED_POSITIONS, self.profiles[:, 0], self.margin[0])
        images = self.effective_images.mean(axis=0)
        return draw_profile_modes(
            SCALED_POSITIONS, self.phases, self.profiles, self.margin, self.null, images, FEW_IMAGES
        )

    def _encoded(self) -> dict[str, Any]:
        arrays = {"settings": self.settings.to_json(), "examples": len(self.examples)}
        for index, example in enumerate(self.examples):
            arrays.update({f"example{index}_{key}": value for key, value in vars(example).items()})
        return arrays

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        examples = tuple(
            Example(*(saved[f"example{index}_{field.name}"] for field in fields(Example)))
            for index in range(saved["examples"])
        )
        return {"settings": Settings.from_json(saved["settings"]), "examples": examples}
