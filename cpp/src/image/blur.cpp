#include "image/blur.hpp"

#include <cmath>
#include <vector>

#include "image/blend.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

constexpr Index kRowsPerTask = 32;

std::vector<float> gaussian(double sigma) {
  const auto radius = static_cast<Index>(std::ceil(3.5 * sigma));
  std::vector<float> taps;
  double total = 0;
  for (Index i = -radius; i <= radius; ++i) {
    taps.push_back(
        static_cast<float>(std::exp(-0.5 * std::pow(static_cast<double>(i) / sigma, 2))));
    total += taps.back();
  }
  for (float& tap : taps) tap = static_cast<float>(tap / total);
  return taps;
}

}  // namespace

template <Index kStep>
void blur(View<const float> in, double sigma, View<float> out, const Execution& execution) {
  constexpr Index kFirst = (kStep - 1) / 2;
  const std::vector<float> taps = gaussian(sigma);
  const Index count = std::ssize(taps);
  const Index radius = count / 2;
  const Index columns = in.columns;
  const Index out_columns = out.columns;
  const Index length = out_columns + 2 * radius / kStep + 1;
  for_runs(out.rows, kRowsPerTask, execution, [&](Index top, Index bottom, int) {
    std::vector<const float*> sources(count);
    std::vector<float> line(kStep * length + kFirst);  // Blurred vertically, with its reflections.
    std::vector<float> phases(kStep * length);         // Every kStep-th pixel, from each start.
    const auto blend = [&](Index size, float* to) {
      dispatch<BlendKernels>(
          [&](auto k) { k.blend(sources.data(), taps.data(), count, size, to); });
    };
    for (Index row = top; row < bottom; ++row) {
      for (Index k = 0; k < count; ++k) {
        sources[k] = in.row(mirrored(kStep * row + kFirst + k - radius, in.rows));
      }
      float* inside = line.data() + radius;
      blend(columns, inside);
      mirror_ends(inside, columns, radius);
      for (Index i = 0; i < length; ++i) {
        for (Index phase = 0; phase < kStep; ++phase) {
          phases[phase * length + i] = line[kStep * i + kFirst + phase];
        }
      }
      for (Index k = 0; k < count; ++k) sources[k] = &phases[k % kStep * length + k / kStep];
      blend(out_columns, out.row(row));
    }
  });
}

template void blur<1>(View<const float>, double, View<float>, const Execution&);
template void blur<2>(View<const float>, double, View<float>, const Execution&);
template void blur<3>(View<const float>, double, View<float>, const Execution&);

}  // namespace striate
