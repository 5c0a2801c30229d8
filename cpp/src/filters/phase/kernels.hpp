// The arithmetic of the measures of local phase, on one row at a time.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/filter_set.hpp"

namespace striate {

inline constexpr int kMaxPhaseScales = 16;

// One row of one orientation's responses, divided by the spectrum's scale. Runs of floats are
// padded to whole vectors.
struct PhaseRow {
  const float* finer;     // the runs in which the measure kept the finer scales
  const float* coarsest;  // an even run and an odd one
  float* sums;            // the row's sums over orientations
  Index stride;           // between runs
  Index columns;
  int scales;
  int orientations;
  bool first;  // no orientation has been added to these sums yet
  bool last;   // this one completes them
  float angle;
  float cos;
  float sin;
  float threshold;  // the noise's energy
  float floor;      // keeps divisions finite
  float scale;      // the spectrum's
};

enum CongruencySum : std::uint8_t {
  kSquares,     // congruency squared ...
  kSquaresCos,  // ... and times the cosine and sine of twice the angle
  kSquaresSin,
  kMomentSums,               // the rest serve only orientation and phase
  kEnergyCos = kMomentSums,  // local energy, times the same
  kEnergySin,
  kEven,
  kOddX,
  kOddY,
  kCongruencySums
};

enum SymmetrySum : std::uint8_t {
  kExcess,  // of the even parts over the odd ones and the noise
  kAmplitudes,
  kBestExcess,  // of any one orientation
  kBestAngle,
  kSymmetrySums
};

// An isotropic log-Gabor gain G, times 1 + (the frequency's unit vector) . (x, y). Its response has
// the band-passed image as its even part, and the Riesz transform along (x, y) as its odd part.
struct RieszGain {
  float log_frequency;
  float radial;  // G is exp(-(radial * log ratio)^2)
  float x;
  float y;
  Shape period;
};

template <Simd>
struct PhaseKernels {
  // `congruency` and `amplitude` are this orientation's outputs, and may be null.
  // Without `angles`, only the moments are summed, and `orientation` and `phase` are null.
  static void add_congruency(const PhaseRow& row, float cutoff, float gain, bool angles,
                             float* congruency, float* amplitude);
  static void conclude_congruency(const PhaseRow& row, float* edges, float* corners,
                                  float* orientation, float* phase);

  // Adds a scale to two runs: the excess of its even part over its odd, and its amplitude.
  static void keep_symmetry(const float* even, const float* odd, Index columns, int polarity,
                            bool first, float* excess, float* amplitudes);
  static void add_symmetry(const PhaseRow& row, int polarity);
  static void conclude_symmetry(const PhaseRow& row, float* symmetry, float* orientation);

  static void add_riesz_gains(const RieszGain& gain, float weight, FrequencyBlock block,
                              View<float> sums);
  // From the odd parts along (1, 1) and (-1, 1), either of which may be in `orientation`.
  static void conclude_monogenic(const float* even, const float* right, const float* left,
                                 Index columns, float scale, float* amplitude, float* phase,
                                 float* orientation);
};

}  // namespace striate
