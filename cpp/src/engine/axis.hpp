// One axis of an inverse transform: from a band of frequencies to every sample of a period.
//
// A wide band on a smooth period takes one FFT of the period. Any other band is shifted to zero,
// inverted on a grid twice its width, and interpolated with a Kaiser-Bessel kernel whose response
// was divided out beforehand. That errs by about 1e-5 of each component, and makes a prime period
// cost what a smooth one does.
#pragma once

#include <map>
#include <optional>

#include "engine/gain.hpp"
#include "engine/lane_fft.hpp"

namespace striate {

inline constexpr int kTaps = 6;

// An FFT, and the way from its outputs to the period's samples. Axes of like width share one.
struct Grid {
  Grid(Index size, Index period, bool interpolated);

  LaneFft fft;
  bool exact;
  std::vector<std::int32_t> starts;  // each sample's first tap
  std::vector<float> weights;        // kTaps for each sample
  std::vector<float> corrections;    // 1 / the kernel's response, by |frequency|
};

// What all axes along one side of the image share.
struct Side {
  Side(Index pixels, Boundary boundary);

  Index length;
  bool mirrored;  // then the period is twice the length, and samples sit at n + 1/2
  Index period;
  std::vector<float> roots;  // unit_roots(2 * period)
  std::map<std::pair<Index, bool>, Grid> grids;
};

// The fewest samples of a side, of a quick size, that hold `band` without aliasing.
Index sampled_length(const Side& side, Band band);

// Inputs sit in slots: frequency k at k, and -k at `negatives + k`. Slot `negatives` holds zero.
struct Axis {
  // The samples are those of `along`, which may be a coarser division of the image's `source`.
  Axis(Side& along, Band frequencies, const Side& source);
  Axis(Side& along, Band frequencies) : Axis(along, frequencies, along) {}

  [[nodiscard]] Index slot(Index k) const { return k < 0 ? negatives - k : k; }

  const Side* side;
  const Grid* grid;
  Band band;
  Index centre = 0;  // the frequency shifted to zero
  Index negatives;
  Index slots;
  bool folds = false;  // both ends of the band fall in the FFT's Nyquist bin
  std::vector<std::int32_t> gather;
  // Each slot's complex weight, in elements of lanes: normalisation, the Nyquist bin's half, the
  // kernel's correction and the half-sample shift.
  std::vector<float> factors;
};

}  // namespace striate
