"""The package's licence fields, which depend on whether the build contains FFTW."""

import os
from collections.abc import Mapping
from typing import Any


class Licence:
    """A provider of dynamic metadata for scikit-build-core."""

    source_only = False

    def build_state(self, state: str) -> None:
        self.source_only = state == "sdist"

    def dynamic_metadata(self, settings: Mapping[str, Any], project: object) -> dict[str, Any]:
        terms, texts = ["BSD-3-Clause"], ["README.md"]
        if not self.source_only:
            terms += ["MPL-2.0"]
            texts += ["eigen.txt", "pybind11.txt", "xsimd.txt"]
            if os.environ.get("STRIATE_FFTW") != "OFF":
                terms += ["GPL-3.0-or-later"]
                texts += ["fftw.txt", "gpl-3.0.txt"]
        files = ["LICENSE", *(f"licenses/{name}" for name in texts)]
        return {"license": " AND ".join(terms), "license-files": files}

    def dynamic_wheel(self, settings: Mapping[str, Any]) -> dict[str, bool]:
        return {"license": True, "license-files": True}
