#include "target/picture.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "target/kernels.hpp"

namespace striate::target {
namespace {

// The old pixels under each new one, along one axis.
struct Coverage {
  Coverage(Index old_count, Index count) : first(count) {
    const double step = static_cast<double>(old_count) / static_cast<double>(count);
    const double width = std::max(step, 1.0);
    const bool whole = old_count % count == 0;
    taps = std::min(static_cast<Index>(std::ceil(width)) + (whole ? 0 : 1), old_count);
    weights = Plane<float>({count, taps});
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

  [[nodiscard]] Footprints footprints() const {
    return {first.data(), &weights[0], taps, std::ssize(first)};
  }

  List<Index> first;
  Index taps = 0;
  Plane<float> weights;
};

// One worker's band of kMaxLanes new rows: summed down the columns, then along the rows.
class Band {
 public:
  Band(Index width, Index columns, int channels)
      : channels_(channels),
        width_(width),
        roles_(width),
        values_(width),
        row_({kShares + channels, width}),
        sums_({(kShares + channels) * kMaxLanes, round_up(width, kMaxLanes)}),
        scratch_(kMaxLanes * sums_.shape().columns),
        seen_({kMaxLanes, round_up(columns, kMaxLanes)}),
        made_(seen_.shape()) {}

  // Sums new row y. `visit(old_row, roles)` gives an old row's roles.
  template <class Visit>
  void sum_down(Index y, const Coverage& down, const Visit& visit, const RowReader& read) {
    std::fill_n(&row_[0], row_.size(), 0.0F);
    for (Index k = 0; k < down.taps; ++k) {
      const float weight = down.weights(y, k);
      if (weight == 0) continue;
      visit(down.first[y] + k, roles_.data());
      dispatch<Kernels>([&](auto kernels) {
        kernels.add_shares(roles_.data(), weight, width_, &row_[0]);
        for (int c = 0; c < channels_; ++c) {
          read(down.first[y] + k, c, values_.data());
          kernels.add_seen(values_.data(), roles_.data(), weight, width_, &row_(kShares + c, 0));
        }
      });
    }
    for (Index part = 0; part < kShares + channels_; ++part) {
      std::copy_n(&row_(part, 0), width_, &sums_(part * kMaxLanes + y % kMaxLanes, 0));
    }
  }

  // Writes the picture's rows [top, bottom).
  void sum_across(Index top, Index bottom, const Footprints& across, Picture& picture) {
    const auto resample = [&](Index part, Plane<float>& to) {
      const View<const float> from(&sums_(part * kMaxLanes, 0), {kMaxLanes, sums_.shape().columns});
      dispatch<Kernels>(
          [&](auto k) { k.resample_rows(across, from, scratch_.data(), {&to[0], to.shape()}); });
    };
    Index part = 0;
    for (Plane<float>* share : {&picture.target, &picture.surround, &picture.ignored}) {
      resample(part++, made_);
      for (Index y = top; y < bottom; ++y) {
        std::copy_n(&made_(y - top, 0), across.count, &(*share)(y, 0));
      }
    }
    resample(part++, seen_);
    for (Plane<float>& channel : picture.channels) {
      resample(part++, made_);
      for (Index y = top; y < bottom; ++y) {
        std::transform(&made_(y - top, 0), &made_(y - top, 0) + across.count, &seen_(y - top, 0),
                       &channel(y, 0),
                       [](float sum, float seen) { return sum / std::max(seen, 1e-30F); });
      }
    }
  }

 private:
  int channels_;
  Index width_;
  List<Role> roles_;
  List<float> values_;
  Plane<float> row_;
  Plane<float> sums_;
  List<float> scratch_;
  Plane<float> seen_;
  Plane<float> made_;
};

}  // namespace

Marks Picture::outside() const {
  Marks marks(target.shape());
  std::uint8_t* const out = &marks[0];
  const float* const shares[] = {&target[0], &surround[0], &ignored[0]};
  for (Index i = 0, size = marks.size(); i < size; ++i) {
    out[i] = shares[0][i] + shares[1][i] + shares[2][i] < 0.999F ? 1 : 0;
  }
  return marks;
}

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
  const Coverage down(region.shape.rows, shape.rows);
  const Coverage across(width, shape.columns);
  Picture picture{{}, Plane<float>(shape), Plane<float>(shape), Plane<float>(shape)};
  for (int c = 0; c < channels; ++c) picture.channels.emplace_back(shape);
  List<Band> bands;
  while (std::ssize(bands) < worker_count(execution)) {
    bands.emplace_back(width, shape.columns, channels);
  }
  const auto visit = [&](Index y, Role* roles) {
    checkpoint(execution);
    layout.roles(region.top + y, region.left, width, roles);
  };
  for_runs(shape.rows, kMaxLanes, execution, [&](Index top, Index bottom, int worker) {
    for (Index y = top; y < bottom; ++y) bands[worker].sum_down(y, down, visit, read);
    bands[worker].sum_across(top, bottom, across.footprints(), picture);
  });
  return picture;
}

Picture resample_grey(const Image& scene, const Survey& levels, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution) {
  const Image part = cropped(scene, region);
  const auto read = [&](Index y, int, float* out) { read_row(part, y, levels, out); };
  return resample(layout, region, shape, 1, std::cref(read), execution);
}

}  // namespace striate::target
