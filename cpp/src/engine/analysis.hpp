// The forward transform: a Fourier transform if periodic, and a cosine transform if mirrored.
//
// The result lies in slabs, each with one element for every row. A periodic slab holds the complex
// values of one block of lanes, for kx >= 0. A mirrored slab holds two blocks, which are real.
#pragma once

#include <optional>

#include "engine/axis.hpp"
#include "runtime/fft.hpp"

namespace striate {

// The transform along one side: by lanes where they can, and by FFTW for any other length.
struct Forward {
  explicit Forward(const Side& along);

  const Side* side;
  std::optional<LaneFft> lanes;
  std::optional<Fft> fftw;
  std::vector<std::int32_t> gather;
};

// Each has room for a side's length, rounded up to whole blocks, in elements.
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
