// A few rows of samples times a square matrix. For *.simd.cpp files only.
#pragma once

#include "runtime/simd.hpp"

namespace striate {
namespace {

template <Index kRows, Index kLength>
void project_block(const float (&samples)[kRows][kLength], const float* matrix,
                   float (&products)[kRows][kLength]) {
  // The register tile: rows × vectors.
  constexpr Index kTileRows = 4;
  constexpr Index kTileVectors = kLanes == 16 ? 4 : 2;
  static_assert(kRows % kTileRows == 0 && kLength % (kTileVectors * kLanes) == 0);
  for (Index left = 0; left < kLength; left += kTileVectors * kLanes) {
    for (Index first = 0; first < kRows; first += kTileRows) {
      Floats sum[kTileRows][kTileVectors];
      for (auto& row : sum) {
        for (Floats& value : row) value = Floats(0.0F);
      }
      for (Index i = 0; i < kLength; ++i) {
        for (Index p = 0; p < kTileRows; ++p) {
          const Floats sample(samples[first + p][i]);
          for (Index v = 0; v < kTileVectors; ++v) {
            const Floats entry = load(matrix + i * kLength + left + v * kLanes);
            sum[p][v] = xsimd::fma(sample, entry, sum[p][v]);
          }
        }
      }
      for (Index p = 0; p < kTileRows; ++p) {
        for (Index v = 0; v < kTileVectors; ++v) {
          store(&products[first + p][left + v * kLanes], sum[p][v]);
        }
      }
    }
  }
}

}  // namespace
}  // namespace striate
