// Phase congruency's arithmetic, on one padded row at a time.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Sums over orientations, each a run of `stride` floats within a row.
enum CongruencySum : std::uint8_t {
  kSquares,     // congruency squared ...
  kSquaresCos,  // ... and times the cosine and sine of twice the angle
  kSquaresSin,
  kEnergyCos,  // local energy, times the same
  kEnergySin,
  kEven,
  kOddX,
  kOddY,
  kCongruencySums
};

struct CongruencyTerms {
  Index stride;
  int scales;
  int orientations;
  float cos;  // of this orientation
  float sin;
  float threshold;
  float floor;  // keeps divisions finite; in the responses' units
  float cutoff;
  float gain;
};

template <Simd>
struct CongruencyKernels {
  // `responses` has runs for the even and the odd part of each scale in turn.
  static void add_orientation(const CongruencyTerms& terms, const float* responses, bool first,
                              float* sums);
  static void conclude(const CongruencyTerms& terms, const float* sums, Index columns, float* edges,
                       float* corners, float* orientation, float* phase);
};

}  // namespace striate
