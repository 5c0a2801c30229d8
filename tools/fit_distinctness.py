"""Fit the default weights of `distinctness`, and cross-validate the fit.

Run it with STRIATE_DATA naming the folder that holds `butterflies/` and `camoevo/`. It prints the
first tables of docs/distinctness-people.md. After --write, rebuild.
"""

import argparse
import itertools
import json
import os
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "bench"))

import butterfly_scenes  # noqa: E402
import triangle_scenes  # noqa: E402
from striate import batch, target  # noqa: E402

# Neither study varies size or distance, so those weights are set. So is the outline's: a fit
# understates it, since a butterfly's time is a mean over places and its outline is measured at one.
FIXED = {"size": 0.6, "acuity": 1.0, "outline_disruption": -2.0}
# The nested cross-validation may drop any of these.
OPTIONAL = ("pattern_difference", "outline_disruption", "look_alikes", "busyness")
SPECIES_FOLDS = 5

HEADER = """\
// Written by tools/fit_distinctness.py.
#pragma once

#include "striate/target.hpp"

namespace striate::target {{

inline constexpr DistinctnessModel kDefaultModel{{
    .weights = {{{weights}}},
    .typical = {{{typical}}},
    .offset = {offset:.3f},
}};

}}  // namespace striate::target
"""


def measure(data, seed):
    """One dict per search of either study, with the target's parts."""
    cells = butterfly_scenes.cells(data / "butterflies")
    trials = triangle_scenes.trials(data / "camoevo")
    rng = np.random.default_rng(seed)
    stimuli = itertools.chain(
        ((*butterfly_scenes.stimulus(data / "butterflies", one, rng)[:2], None) for one in cells),
        ((*triangle_scenes.stimulus(data / "camoevo", one), "centre") for one in trials),
    )
    parts = batch.imap(
        lambda one: target.distinctness(*one[:2], fixation=one[2], threads=1).parts, stimuli
    )
    species = sorted({cell["species"] for cell in cells})
    rows = [
        cell
        | {"study": "butterflies", "seconds": cell["mean_seconds"], "group": cell["background"]}
        | {"fold": species.index(cell["species"]) % SPECIES_FOLDS}
        for cell in cells
    ]
    rows += [trial | {"study": "triangles", "group": trial["run"], "fold": -1} for trial in trials]
    return [row | own for row, own in zip(rows, parts, strict=True)]


class Searches:
    """Both studies, with fits to any subset of their rows."""

    def __init__(self, rows):
        self.rows = np.array(rows)
        self.study, self.habitat, self.fold, self.group, self.seconds = (
            np.array([row[name] for row in rows])
            for name in ("study", "habitat", "fold", "group", "seconds")
        )
        self.parts = np.array([[row[part] for part in target.PARTS] for row in rows])
        self.butterflies = self.study == "butterflies"
        self._fits = {}

    def fit(self, seen, dropped=()):
        key = seen.tobytes(), dropped
        if key not in self._fits:
            self._fits[key] = target.fit_distinctness(
                self.rows[seen],
                self.seconds[seen].astype(float),
                backgrounds=self.group[seen],
                studies=self.study[seen],
                fixed=FIXED | dict.fromkeys(dropped, 0),
                from_default=False,
            )
        return self._fits[key]

    def score(self, model, chosen):
        weights, typical = (list(terms.values()) for terms in (model.weights, model.typical))
        return model.offset + (self.parts[chosen] - typical) @ weights

    def agreement(self, scores, chosen):
        """Butterflies overall and within a background, and triangles within a run."""
        first, second = chosen & self.butterflies, chosen & ~self.butterflies
        overall, within = butterfly_scenes.correlations(scores[first], self.rows[first])
        return overall, within, triangle_scenes.correlation(scores[second], self.rows[second])

    def choose(self, seen):
        """The optional parts that do not help, by leaving out each habitat of `seen` in turn."""

        def merit(dropped):
            scores = np.zeros(len(seen))
            for habitat in np.unique(self.habitat[seen]):
                own = self.habitat == habitat
                scores[own] = self.score(self.fit(seen & ~own, dropped), own)
            return np.dot(self.agreement(scores, seen), (1, 1, 2))  # the studies count equally

        # The parts overlap, so they go one at a time, for as long as that helps.
        dropped = ()
        while True:
            options = [dropped, *((*dropped, part) for part in OPTIONAL if part not in dropped)]
            if (best := max(options, key=merit)) == dropped:
                return dropped
            dropped = best

    def held_out(self, choose):
        """Score each search by weights, and parts, chosen without its habitat.

        The weights have not seen a butterfly's species either.
        """
        scores = np.zeros(len(self.rows))
        for habitat in np.unique(self.habitat):
            own = self.habitat == habitat
            dropped = choose(~own)
            for fold in np.unique(self.fold[own]):
                same_species = (self.fold == fold) & self.butterflies
                unseen = own & (self.fold == fold)
                scores[unseen] = self.score(self.fit(~own & ~same_species, dropped), unseen)
        return scores


def report(searches, model):
    everything = np.ones(len(searches.rows), bool)

    def line(name, scores):
        figures = " | ".join(f"{value:.3f}" for value in searches.agreement(scores, everything))
        print(f"| {name} | {figures} |", flush=True)

    def choose(seen):
        dropped = searches.choose(seen)
        print(f"without {searches.habitat[~seen][0]}, dropped {dropped}", file=sys.stderr)
        return dropped

    print("| model | butterflies | within a background | triangles |\n|---|---|---|---|")
    nested = searches.held_out(choose)
    line("held out, with the parts chosen inside each fold", nested)
    line("held out, with all parts", searches.held_out(lambda _: ()))
    scores = searches.score(model, everything)
    line("the default weights, in sample", scores)
    start = searches.parts[:, target.PARTS.index("eccentricity")]
    line("the same, with no fixation", scores - model.weights["eccentricity"] * start)

    print("\n| habitat, left out | agreement | within a background |\n|---|---|---|")
    for habitat in dict.fromkeys(searches.habitat):
        own = searches.habitat == habitat
        if searches.butterflies[own].all():
            figures = butterfly_scenes.correlations(nested[own], searches.rows[own])
        else:
            figures = [triangle_scenes.correlation(nested[own], searches.rows[own])]
        print(f"| {habitat} |", *(f"{value:.2f} |" for value in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a JSON file to keep the measured parts in")
    parser.add_argument("--write", action="store_true", help="only write the core's weights")
    parser.add_argument("--seed", type=int, default=0, help="of the butterflies' places")
    args = parser.parse_args()
    if args.cache and args.cache.exists():
        rows = json.loads(args.cache.read_text())
    else:
        rows = measure(Path(os.environ["STRIATE_DATA"]), args.seed)
        if args.cache:
            args.cache.write_text(json.dumps(rows))
    searches = Searches(rows)
    model = searches.fit(np.ones(len(rows), bool))
    print(model)
    if not args.write:
        report(searches, model)
        return
    weights, typical = (
        ", ".join(f"{value:.3f}" for value in values.values())
        for values in (model.weights, model.typical)
    )
    text = HEADER.format(weights=weights, typical=typical, offset=model.offset)
    (ROOT / "cpp/src/target/distinctness/weights.hpp").write_text(text)


if __name__ == "__main__":
    main()
