#include "striate/patches.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gtt/patch_kernels.hpp"
#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kGroup = 256;  // patches in one task

// How far the samples reach, with room for the kernel's float32 rounding.
double reach_of(View<const float> offsets) {
  double reach = 0;
  for (Index i = 0; i < offsets.columns; ++i) {
    const double length = std::hypot(offsets(0, i), offsets(1, i));
    require(std::isfinite(length), "offset ", i, " is not finite");
    reach = std::max(reach, length);
  }
  return reach * 1.001;
}

PatchFrame locate(View<const float> image, const double* frame, double reach, Index patch) {
  const double x = frame[0];
  const double y = frame[1];
  const double reach_x = reach * std::sqrt(frame[2] * frame[2] + frame[4] * frame[4]) + 1e-3;
  const double reach_y = reach * std::sqrt(frame[3] * frame[3] + frame[5] * frame[5]) + 1e-3;
  require(x >= reach_x && x + reach_x < static_cast<double>(image.columns - 1) && y >= reach_y &&
              y + reach_y < static_cast<double>(image.rows - 1),
          "patch ", patch, ", at x = ", x, " and y = ", y, ", is not inside the image");
  require((2 * reach_y + 3) * static_cast<double>(std::max(std::abs(image.stride), image.columns)) <
              std::numeric_limits<std::int32_t>::max(),
          "patch ", patch, " spans over 2^31 pixels of memory");
  const auto left = static_cast<Index>(x - reach_x);
  const auto top = static_cast<Index>(y - reach_y);
  const auto single = [](double value) { return static_cast<float>(value); };
  return {.corner = &image(top, left),
          .stride = static_cast<std::int32_t>(image.stride),
          .level = image(std::lround(y), std::lround(x)),
          .x = single(x - static_cast<double>(left)),
          .y = single(y - static_cast<double>(top)),
          .ux = single(frame[2]),
          .uy = single(frame[3]),
          .vx = single(frame[4]),
          .vy = single(frame[5])};
}

}  // namespace

void read_patches(View<const float> image, View<const float> offsets, View<const double> frames,
                  View<float> out, const Execution& execution) {
  require(offsets.rows == 2 && frames.columns == 6, "offsets need 2 rows, and frames 6 columns");
  const Shape needed{frames.rows, offsets.columns};
  require(out.shape() == needed, "the output must be ", needed, ", not ", out.shape());
  const double reach = reach_of(offsets);
  parallel_for(ceil_div(out.rows, kGroup), execution, [&](Index group, int) {
    for (Index i = group * kGroup; i < std::min(out.rows, (group + 1) * kGroup); ++i) {
      const PatchFrame frame = locate(image, frames.row(i), reach, i);
      dispatch<PatchKernels>([&](auto kernels) {
        kernels.read(frame, offsets.row(0), offsets.row(1), out.columns, out.row(i));
      });
    }
  });
}

}  // namespace striate
