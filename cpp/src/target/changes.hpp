// The inner loops of finding changed pixels, on rows of interleaved channels.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::target {

template <class T>
struct RowPair {
  const T* scene;
  const T* empty;
  Index columns;
  int channels;
};

template <Simd>
struct ChangeKernels {
  // The largest difference of any sample.
  static float largest(const RowPair<std::uint8_t>& rows);
  static float largest(const RowPair<float>& rows);
  // Marks the pixels in which some channel differs by more than `least`, which some sample does.
  // `marks` starts as zeros.
  static void mark(const RowPair<std::uint8_t>& rows, float least, std::uint8_t* marks);
  static void mark(const RowPair<float>& rows, float least, std::uint8_t* marks);
};

}  // namespace striate::target
