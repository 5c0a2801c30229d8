#include "image/resample.hpp"

#include <algorithm>
#include <cmath>

#include "image/plane.hpp"
#include "image/row_kernels.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

// The old pixels under each new one, along one axis. See Footprints.
struct Coverage {
  Coverage(Index old_count, Index count, Borders borders) : first(count) {
    const double step = static_cast<double>(old_count) / static_cast<double>(count);
    const double width = std::max(step, 1.0);
    const Index straddled = old_count % count == 0 ? 0 : 1;
    taps = std::min(static_cast<Index>(std::ceil(width)) + straddled, old_count);
    weights = Plane<float>({count, taps});
    for (Index i = 0; i < count; ++i) {
      double from = std::clamp((i + 0.5) * step - width / 2, 0.0, old_count - width);
      double to = from + width;
      if (borders == Borders::whole_pixels) {
        from = std::floor(static_cast<double>(i * old_count) / count);
        to = std::floor(static_cast<double>((i + 1) * old_count) / count);
      }
      first[i] = std::min(static_cast<Index>(from), old_count - taps);
      for (Index k = 0; k < taps; ++k) {
        const auto edge = static_cast<double>(first[i] + k);
        const double overlap = std::min(edge + 1, to) - std::max(edge, from);
        weights(i, k) = overlap > 1e-6 ? static_cast<float>(overlap / (to - from)) : 0;
      }
    }
  }

  List<Index> first;
  Index taps = 0;
  Plane<float> weights;
};

}  // namespace

void resample(Shape from, const RowSource& source, std::span<const View<float>> out,
              const Execution& execution, Borders borders) {
  const Shape to = out[0].shape();
  const Index planes = std::ssize(out);
  const Coverage down(from.rows, to.rows, borders);
  const Coverage across(from.columns, to.columns, borders);
  const Footprints footprints{across.first.data(), &across.weights[0], across.taps, to.columns};
  // A task makes kMaxLanes new rows: it sums down the columns, and then along the rows.
  for_runs(to.rows, kMaxLanes, execution, [&](Index top, Index end, int) {
    const Shape tall{kMaxLanes, round_up(from.columns, kMaxLanes)};
    Plane<float> old_rows({planes, from.columns});
    Plane<float> sums({planes * tall.rows, tall.columns});
    Plane<float> new_rows({kMaxLanes, round_up(to.columns, kMaxLanes)});
    const Buffer<float> scratch(tall.size());
    dispatch<RowKernels>([&](auto kernels) {
      for (Index y = top; y < end; ++y) {
        for (Index k = 0; k < down.taps; ++k) {
          if (down.weights(y, k) == 0) continue;
          checkpoint(execution);
          source(down.first[y] + k, old_rows.view());
          for (Index p = 0; p < planes; ++p) {
            kernels.add_scaled(&old_rows(p, 0), down.weights(y, k), from.columns,
                               &sums(p * tall.rows + y - top, 0));
          }
        }
      }
      for (Index p = 0; p < planes; ++p) {
        kernels.resample_rows(footprints, {&sums(p * tall.rows, 0), tall}, scratch.data(),
                              new_rows.view());
        for (Index y = top; y < end; ++y) {
          std::copy_n(&new_rows(y - top, 0), to.columns, out[p].row(y));
        }
      }
    });
  });
}

void resample(View<const float> in, View<float> out, const Execution& execution) {
  const auto copy = [&](Index y, View<float> row) { std::copy_n(in.row(y), in.columns, row.data); };
  resample(in.shape(), std::cref(copy), {&out, 1}, execution);
}

}  // namespace striate
