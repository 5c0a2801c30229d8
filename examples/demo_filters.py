"""Filter a photograph with a log-Gabor bank, and draw the energy of four filters."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from skimage import data

import striate

out = Path(sys.argv[1] if len(sys.argv) > 1 else "demo")
out.mkdir(parents=True, exist_ok=True)

image, bank = data.camera(), striate.LogGaborBank()
energy = bank.energy(image)

panels = {"image": image}
for scale, orientation in (0, 0), (1, 6), (2, 2), (3, 10):
    degrees = np.degrees(bank.angles[orientation])
    panels[f"{bank.wavelengths[scale]:g} pixels, {degrees:.0f}°"] = energy[scale, orientation]
figure = Figure((11, 2.5), layout="constrained")
for axis, (title, values) in zip(figure.subplots(1, 5), panels.items(), strict=True):
    axis.imshow(values, cmap="gray", vmax=np.quantile(values, 0.999))
    axis.set(title=title, xticks=[], yticks=[])
figure.savefig(out / "filter-bank.jpg", dpi=90)
print(f"wrote {out / 'filter-bank.jpg'}")
