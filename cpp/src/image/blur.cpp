#include "image/blur.hpp"

#include <algorithm>
#include <cmath>

#include "image/convolve.hpp"
#include "runtime/parallel.hpp"

namespace striate {

template <Index kStep>
void blur(View<const float> in, std::span<const float> taps, View<float> out,
          const Execution& execution) {
  constexpr Index kFirst = (kStep - 1) / 2;
  constexpr Index kTogether = RowMix::kOutputs;
  const Index radius = std::ssize(taps) / 2;
  // Four output rows share one window of input rows, each with the taps shifted by a step.
  const Index window = std::ssize(taps) + (kTogether - 1) * kStep;
  List<float> weights(window * kTogether);
  for (Index k = 0; k < kTogether; ++k) {
    for (Index i = 0; i < std::ssize(taps); ++i) weights[(k * kStep + i) * kTogether + k] = taps[i];
  }
  const Index width = round_up(std::max(in.columns, kStep * out.columns), kRowBlock);
  const Index margin = round_up(radius, kMaxLanes);
  const Index stride = width + 2 * margin;

  for_runs(out.rows, 8 * kTogether, execution, [&](Index top, Index bottom, int) {
    const Buffer<const float*> rows(window);
    const Buffer<float> lines((kTogether + 1) * stride);
    float* const blurred = &lines[kTogether * stride];
    for (Index y = top; y < bottom; y += kTogether) {
      for (Index i = 0; i < window; ++i) {
        rows[i] = in.row(mirrored(kStep * y + kFirst + i - radius, in.rows));
      }
      RowMix mix{.rows = rows.data(),
                 .count = window,
                 .reference = rows[window / 2],
                 .weights = weights.data(),
                 .keep = 1,
                 .width = in.columns};
      for (Index k = 0; k < kTogether; ++k) mix.out[k] = &lines[k * stride + margin];
      dispatch<ConvolveKernels>([&](auto kernels) {
        kernels.mix_rows(mix);
        for (Index k = 0; k < std::min(kTogether, bottom - y); ++k) {
          float* const line = mix.out[k];
          for (Index i = 1; i <= radius; ++i) line[-i] = line[mirrored(-i, in.columns)];
          for (Index x = in.columns; x < width + radius; ++x) {
            line[x] = line[mirrored(x, in.columns)];
          }
          kernels.filter_row(line, width, taps.data(), radius, 0, &blurred);
          float* const kept = out.row(y + k);
          for (Index x = 0; x < out.columns; ++x) kept[x] = blurred[kStep * x + kFirst];
        }
      });
    }
  });
}

template <Index kStep>
void blur(View<const float> in, double sigma, View<float> out, const Execution& execution) {
  const auto radius = static_cast<Index>(std::ceil(3.5 * sigma));
  List<float> taps(2 * radius + 1);
  double total = 0;
  for (Index i = -radius; i <= radius; ++i) {
    const double offset = i == 0 ? 0 : static_cast<double>(i) / sigma;
    taps[radius + i] = static_cast<float>(std::exp(-0.5 * offset * offset));
    total += taps[radius + i];
  }
  for (float& tap : taps) tap = static_cast<float>(tap / total);
  blur<kStep>(in, taps, out, execution);
}

template void blur<1>(View<const float>, std::span<const float>, View<float>, const Execution&);
template void blur<1>(View<const float>, double, View<float>, const Execution&);
template void blur<2>(View<const float>, double, View<float>, const Execution&);
template void blur<3>(View<const float>, double, View<float>, const Execution&);

}  // namespace striate
