// One axis of an inverse transform: from a band of frequencies to every sample of a period.
//
// A wide band takes one FFT of the period, if the period is smooth (has no prime factor above 7).
// Any other band is shifted to zero, inverted on a grid twice its width, and interpolated with a
// Kaiser-Bessel kernel whose response was divided out beforehand. That errs by about 1e-5 of each
// component, and makes a prime period cost what a smooth one does.
#pragma once

#include <map>

#include "engine/lane_fft.hpp"
#include "runtime/index.hpp"
#include "striate/filter_set.hpp"

namespace striate {

inline constexpr int kTaps = 6;

// An FFT, and the way from its outputs to the period's samples. Axes of like width share one.
struct InverseGrid {
  InverseGrid(Index size, Index period, bool interpolated);

  LaneFft fft;
  bool exact;  // the FFT gives the samples themselves, and the tables below are empty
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
  std::vector<float> roots;                             // unit_roots(2 * period)
  std::map<std::pair<Index, bool>, InverseGrid> grids;  // by size, and whether interpolated
};

// The fewest samples of a side, of a quick size, that hold `band` without aliasing.
Index sampled_length(const Side& side, Band band);

// Inputs sit in bins: frequency k >= 0 in bin k, and -k in bin `negatives + k`. Bin `negatives`
// itself holds zero, and the FFT reads it for every frequency outside the band.
struct Axis {
  // The samples are those of `along`, which may be a coarser division of the image's `source`.
  Axis(Side& along, Band frequencies, const Side& source);
  Axis(Side& along, Band frequencies) : Axis(along, frequencies, along) {}

  [[nodiscard]] Index bin(Index k) const { return k < 0 ? negatives - k : k; }

  const Side* side;
  const InverseGrid* grid;
  Band band;
  Index centre = 0;  // the frequency shifted to zero
  Index negatives;
  Index bins;
  bool folds = false;                // both ends of the band fall in the FFT's Nyquist bin
  std::vector<std::int32_t> gather;  // the bin that the FFT reads at each position
  // Each bin's complex weight, in elements of lanes: normalisation, the Nyquist bin's half, the
  // kernel's correction and the half-sample shift.
  std::vector<float> factors;
};

}  // namespace striate
