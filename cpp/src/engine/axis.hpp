// One axis of an inverse transform: from a band of frequencies to the samples of a period.
//
// A wide band takes one FFT of the period, if the period is smooth (has no prime factor above 7).
// Any other band is shifted to zero, inverted on a grid twice its width, and interpolated with a
// Kaiser-Bessel kernel whose response was divided out beforehand. With six taps that errs by about
// 1e-5 of each component, and with four by 1e-3. A prime period then costs what a smooth one does.
//
// Only the filter's core needs that twofold room. Beyond it the interpolation's error grows, to
// 100% at the grid's own Nyquist frequency, but no faster than the filter's gain falls.
#pragma once

#include <map>

#include "engine/lane_fft.hpp"
#include "runtime/index.hpp"
#include "striate/filter_set.hpp"

namespace striate {

inline constexpr int kFewTaps = 4;
inline constexpr int kMostTaps = 6;

struct Side;

// An FFT, and the way from its points to the period's samples. Axes of like width share one.
struct InverseGrid {
  InverseGrid(Index size, const Side& side, bool interpolated);

  [[nodiscard]] bool exact() const { return taps == 0; }
  // The taps wrap round, so the FFT's points follow copies of its last few.
  [[nodiscard]] int lead() const { return exact() ? 0 : taps / 2 - 1; }

  LaneFft fft;
  int taps;                          // 0 if the FFT gives the samples themselves
  std::vector<std::int32_t> starts;  // each sample's first tap, counted from the first copy
  std::vector<float> weights;        // `taps` for each sample
  std::vector<float> corrections;    // 1 / the kernel's response, by |frequency|
};

// What all axes along one side of the image share.
struct Side {
  // `transformed` is more than `pixels` if the image is padded.
  Side(Index pixels, Index transformed, bool mirror, const Sampling& sampling);

  Index length;   // of the forward transform
  bool mirrored;  // then the period is twice the length, and sample n lies at n + 1/2
  Index period;
  Index stride;  // from one output to the next, in samples of the period
  Index outputs;
  int taps;
  std::vector<float> roots;                             // unit_roots(2 * period)
  std::map<std::pair<Index, bool>, InverseGrid> grids;  // by size, and whether interpolated
};

// The fewest samples of a side, of a quick size, that hold `band` without aliasing.
Index sampled_length(const Side& side, Band band);

enum class Direction : std::uint8_t { down, across };

// Inputs sit in bins: frequency k >= 0 in bin k, and -k in bin `negatives + k`. Bin `negatives`
// itself holds zero, and the FFT reads it for every frequency outside the band.
struct Axis {
  // The samples are those of `along`, which may be a coarser division of the image's `source`.
  Axis(Direction direction, Side& along, Band frequencies, Band core, const Side& source);
  Axis(Direction direction, Side& along, Band frequencies, const Side& source)
      : Axis(direction, along, frequencies, frequencies, source) {}

  [[nodiscard]] Index bin(Index k) const { return k < 0 ? negatives - k : k; }

  const Side* side;
  const InverseGrid* grid;
  Band band;
  Index centre = 0;  // the frequency shifted to zero
  Index negatives;
  Index bins;
  bool folds = false;  // both ends of the band fall in the FFT's Nyquist bin
  // A narrow band of y is interpolated last of all, so that x is inverted on few rows.
  bool deferred = false;
  Index lines;                       // of the strips: the outputs, or if deferred the grid's points
  std::vector<std::int32_t> gather;  // the bin that the FFT reads at each position
  // Each bin's complex weight, in elements of lanes: normalisation, the Nyquist bin's half, and
  // either the kernel's correction or a mirrored side's half-sample shift.
  std::vector<float> factors;
};

}  // namespace striate
