// The loops over samples of mean shift.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Samples are stored in panels of this many, coordinate by coordinate, so that SIMD lanes are
// samples and every dimension, from 1 up, fills them.
inline constexpr Index kPanelWidth = 64;

// Matrices are padded with zeros to whole register tiles of this many rows.
inline constexpr Index kTileRows = 4;

// `whiten` works on this many columns at a time.
inline constexpr Index kWhiteningBlock = 16;

// `moments` stages this many panels at a time, in rows whose length avoids cache aliasing.
inline constexpr Index kStagedPanels = 8;
inline constexpr Index kStagedStride = kStagedPanels * kPanelWidth + 16;

// With u = rate (distance − nearest), w the weight, and m the number of samples that each one
// stands for:
struct WeightSums {
  double linear[3];   // Σ m uᵏ w, for k = 0, 1, 2.
  double squared[3];  // Σ m uᵏ w².
  double thinned;     // Σ m (m − 1) w²: the variance that thinning adds to Σ m w.
};

// For each sample, the least distance in its piece, and its piece's penalty.
struct PieceOffsets {
  const float* nearests;
  const float* penalties;
};

template <Simd>
struct ModeKernels {
  // Fills a panel with (x − origin) × scale, from a panel's worth of rows.
  static void transpose(const float* const* rows, Index dims, const double* origin,
                        const double* scale, float* panel);
  static void transpose(const double* const* rows, Index dims, const double* origin,
                        const double* scale, float* panel);

  // Fills `whitening`, which starts as zeros, with triangular W such that WᵀW = S⁻¹. Returns false
  // if the symmetric `matrix` S, which is spoiled, is not positive definite. Both are padded to
  // whole tiles of rows and whole blocks of columns. Every step of a climb calls this, and in 250
  // dimensions Eigen's factor and inverse would take two thirds of a whole climb's present time.
  static bool whiten(double* matrix, double* whitening, Index dims, Index stride);

  // out = |W x + offset|² for a panel. `tiles` holds W as [row tile][column][row in tile].
  static void distances(const float* panel, Index dims, const float* tiles, const float* offset,
                        float* out);

  // out = |x − point|² for a panel.
  static void plain_distances(const float* panel, Index dims, const float* point, float* out);

  // Takes out of each of a panel's distances the pull of its sample's `excess` share on the
  // aperture, by Sherman and Morrison's identity.
  static void discount(const float* excess, float leverage, float* distances);

  static float smallest(const float* values, Index count);

  // weights = m exp(−rate (distances − nearest)). `count` is a multiple of the panel width.
  // If `offsets` has any nearests, the exponent is rate (distances − nearests) + penalties instead.
  static WeightSums weigh(const float* distances, const float* multiplicities,
                          const PieceOffsets& offsets, Index count, float nearest, float rate,
                          float* weights);

  // Σ min(values, ceiling).
  static double capped_sum(const float* values, Index count, float ceiling);

  // Counts the values whose size exceeds `threshold`, and NaNs.
  static Index count_beyond(const float* values, Index count, float threshold);

  // Adds Σ w y yᵀ, with y = (x − centre, 1), to the lower triangle of `sums`, over up to
  // `kStagedPanels` panels. `sums` is square and `staged` has as many rows: dims + 1, rounded up
  // to whole tiles.
  static void moments(const float* const* panels, Index count, Index dims, const float* weights,
                      const float* centre, float* staged, double* sums);
};

}  // namespace striate
