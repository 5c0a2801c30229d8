#include "target/picture.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/kernels.hpp"

namespace striate {
namespace target {
namespace {

constexpr Index kBandRows = 16;

// New pixel i is the sum of weights(i, k) * old pixel first[i] + k.
struct Footprints {
  Footprints(Index old_count, Index count) : first(count) {
    const double step = static_cast<double>(old_count) / static_cast<double>(count);
    const double width = std::max(step, 1.0);
    const bool whole = old_count % count == 0;
    taps = std::min(static_cast<Index>(std::ceil(width)) + (whole ? 0 : 1), old_count);
    weights = Grid<float>({count, taps});
    for (Index i = 0; i < count; ++i) {
      const double from = std::clamp((i + 0.5) * step - width / 2, 0.0, old_count - width);
      first[i] = std::min(static_cast<Index>(from), old_count - taps);
      for (Index k = 0; k < taps; ++k) {
        const auto edge = static_cast<double>(first[i] + k);
        const double overlap = std::min(edge + 1, from + width) - std::max(edge, from);
        weights(i, k) = overlap > 1e-6 ? static_cast<float>(overlap / width) : 0;
      }
    }
  }

  void apply(const float* old, float* out) const {
    for (Index i = 0; i < std::ssize(first); ++i) {
      float sum = 0;
      for (Index k = 0; k < taps; ++k) sum += weights(i, k) * old[first[i] + k];
      out[i] = sum;
    }
  }

  List<Index> first;
  Index taps = 0;
  Grid<float> weights;
};

}  // namespace

Shape resampled_shape(Shape region, double step) {
  const double rows = std::max(std::round(region.rows / step), 1.0);
  const double columns = std::max(std::round(region.columns / step), 1.0);
  require((step >= 1 || rows * columns <= kMaxViewedPixels) && std::max(rows, columns) <= kMaxSide,
          "at this scale the scene needs ", rows * columns, " pixels, and the limit is ",
          kMaxViewedPixels, "; check pixels_per_degree, or give a smaller surround");
  return {static_cast<Index>(rows), static_cast<Index>(columns)};
}

Picture resample(const Layout& layout, const Region& region, Shape shape, int channels,
                 const RowReader& read, const Execution& execution) {
  const Index width = region.shape.columns;
  const Footprints down(region.shape.rows, shape.rows);
  const Footprints across(width, shape.columns);
  const Grid<float> zeros(shape);
  Picture picture{List<Grid<float>>(channels, zeros), zeros, zeros, zeros};

  struct Rows {
    List<Role> roles;
    List<float> values;
    List<float> seen;
    Grid<float> sums;
  };
  List<Rows> each(worker_count(execution),
                  {List<Role>(width), List<float>(width), List<float>(shape.columns),
                   Grid<float>({kShares + channels, width})});

  parallel_for(ceil_div(shape.rows, kBandRows), execution, [&](Index band, int worker) {
    Rows& own = each[worker];
    Grid<float>& sums = own.sums;
    for (Index y = band * kBandRows; y < std::min((band + 1) * kBandRows, shape.rows); ++y) {
      std::fill_n(&sums[0], sums.size(), 0.0F);
      for (Index k = 0; k < down.taps; ++k) {
        const float weight = down.weights(y, k);
        if (weight == 0) continue;
        checkpoint(execution);
        layout.roles(region.top + down.first[y] + k, region.left, width, own.roles.data());
        dispatch<Kernels>([&](auto kernels) {
          kernels.add_shares(own.roles.data(), weight, width, &sums[0]);
          for (int c = 0; c < channels; ++c) {
            read(down.first[y] + k, c, own.values.data());
            kernels.add_seen(own.values.data(), own.roles.data(), weight, width,
                             &sums(kShares + c, 0));
          }
        });
      }
      across.apply(&sums(0, 0), &picture.target(y, 0));
      across.apply(&sums(1, 0), &picture.surround(y, 0));
      across.apply(&sums(2, 0), &picture.ignored(y, 0));
      across.apply(&sums(3, 0), own.seen.data());
      for (int c = 0; c < channels; ++c) {
        float* out = &picture.channels[c](y, 0);
        across.apply(&sums(kShares + c, 0), out);
        for (Index x = 0; x < shape.columns; ++x) out[x] /= std::max(own.seen[x], 1e-30F);
      }
    }
  });
  return picture;
}

Picture resample_grey(const Image& scene, const Survey& levels, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution) {
  const Image part = cropped(scene, region);
  const auto read = [&](Index y, int, float* out) { read_row(part, y, levels, out); };
  return resample(layout, region, shape, 1, std::cref(read), execution);
}

Grid<std::uint8_t> mostly(const Grid<float>& share, float fraction) {
  const float least = fraction * *std::max_element(&share[0], &share[0] + share.size());
  Grid<std::uint8_t> marks(share.shape());
  for (Index i = 0; i < share.size(); ++i) marks[i] = share[i] > least ? 1 : 0;
  return marks;
}

}  // namespace target

Shape viewed_shape(Shape scene, Mask target, const Viewing& viewing) {
  const target::Layout layout(scene, target, viewing, target::Layout::Target::optional);
  constexpr double kReference = target::kReferencePixelsPerDegree;
  return target::resampled_shape(layout.window().shape,
                                 viewing.pixels_per_degree.value_or(kReference) / kReference);
}

void viewed_grey(const Image& scene, Mask target, const Viewing& viewing, View<double> out,
                 const Execution& execution) {
  const Shape shape = viewed_shape(scene.shape, target, viewing);
  require(out.shape() == shape, "the output must be ", shape, ", not ", out.shape());
  const target::Layout layout(scene.shape, target, viewing, target::Layout::Target::optional);
  const Survey levels = survey(scene, execution);
  const auto picture = resample_grey(scene, levels, layout, layout.window(), shape, execution);
  parallel_for(shape.rows, execution, [&](Index y, int) {
    for (Index x = 0; x < shape.columns; ++x) {
      const bool shown = picture.target(y, x) + picture.surround(y, x) > 0;
      out(y, x) = shown ? levels.mean + levels.scale * picture.channels[0](y, x) : std::nan("");
    }
  });
}

}  // namespace striate
