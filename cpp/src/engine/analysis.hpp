// Steps 3 and 4 of plan.hpp: a Fourier transform if periodic, and a cosine transform if mirrored.
//
// The result lies in slabs, each with one element for every row. A periodic slab holds the complex
// values of one block of lanes, for kx >= 0. A mirrored slab holds two blocks, which are real.
#pragma once

#include <optional>

#include "engine/axis.hpp"
#include "engine/bluestein.hpp"
#include "runtime/fft.hpp"

namespace striate {

#ifdef STRIATE_NO_FFTW
using AnyLengthFft = Bluestein;
#else
using AnyLengthFft = Fft;
#endif

// The transform along one side. Exactly one of the two FFTs is set.
struct Forward {
  explicit Forward(const Side& along);

  const Side* side;
  std::optional<LaneFft> smooth;
  std::optional<AnyLengthFft> any_length;
  std::vector<std::int32_t> gather;  // the sample that the FFT reads at each position
  Index room;                        // elements that each line of scratch must hold
};

// Three lines of scratch.
struct AnalysisScratch {
  float* rows;
  float* in;
  float* out;
};

template <Simd>
struct AnalysisKernels {
  // Transforms the 2 * lanes image rows in `scratch.rows` into rows `top` on of every slab.
  static void rows(const Forward& forward, const AnalysisScratch& scratch, Index stride, Index top,
                   float* slabs, Index slab_size);
  static void columns(const Forward& forward, const AnalysisScratch& scratch, float* slab);
};

}  // namespace striate
