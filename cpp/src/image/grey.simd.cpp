#include "image/grey_kernels.hpp"
#include "runtime/simd.hpp"

namespace striate {

template <Simd Level>
GreyMoments GreyKernels<Level>::moments(const float* values, Index count) {
  // Sums about the first value are exactly zero for a constant run, and cancel little otherwise.
  // Independent partial sums let the compiler use vectors without reordering any addition.
  constexpr Index kParts = 16;
  const double origin = values[0];
  double sums[kParts] = {};
  double squares[kParts] = {};
  const auto add = [&](Index part, Index i) {
    const double offset = values[i] - origin;
    sums[part] += offset;
    squares[part] += offset * offset;
  };
  Index i = 0;
  for (; i + kParts <= count; i += kParts) {
    for (Index part = 0; part < kParts; ++part) add(part, i + part);
  }
  double sum = 0;
  double square = 0;
  for (Index part = 0; part < kParts; ++part) {
    if (i + part < count) add(part, i + part);
    sum += sums[part];
    square += squares[part];
  }
  const auto n = static_cast<double>(count);
  return {n, origin + sum / n, square - sum * sum / n};
}

template struct GreyKernels<kLevel>;

}  // namespace striate
