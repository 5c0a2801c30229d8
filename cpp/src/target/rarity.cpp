#include "target/rarity.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"
#include "target/rarity_kernels.hpp"

namespace striate::target {
namespace {

// The kernel's width, in standard deviations of the surround's colours.
constexpr double kBandwidth = 0.35;
// The target's pixels pool as a power mean of exp(rarity): one odd patch gives it away.
constexpr double kPooling = 1.3;

using Colour = std::array<float, 3>;

Colours row_of(const Picture& opponent, Index y) {
  const List<Plane<float>>& channels = opponent.channels;
  return {{&channels[0](y, 0), &channels[1](y, 0), &channels[2](y, 0)},
          channels[0].shape().columns};
}

// Measures colours in kernel widths: by the surround's covariance, plus one unit in each channel
// for the observer's own uncertainty.
Whitening fit_whitening(const Picture& opponent, const Marks& surround) {
  const Plane<float> weights = as_weights(surround);
  const Index first = std::find(&surround[0], &surround[0] + surround.size(), 1) - &surround[0];
  const Colour origin{opponent.channels[0][first], opponent.channels[1][first],
                      opponent.channels[2][first]};
  ColourMoments moments{};
  dispatch<RarityKernels>([&](auto k) {
    for (Index y = 0; y < surround.shape().rows; ++y) {
      k.add_moments(row_of(opponent, y), &weights(y, 0), origin.data(), moments);
    }
  });
  const auto& [count, sums, products] = moments;
  Whitening whitening{};
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Identity();
  for (int a = 0; a < 3; ++a) {
    whitening.mean[a] = static_cast<float>(origin[a] + sums[a] / count);
    for (int b = 0; b <= a; ++b) {
      covariance(a, b) += (products[a][b] - sums[a] * sums[b] / count) / count;
    }
  }
  const Eigen::Matrix3d lower = covariance.llt().matrixL();
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b <= a; ++b) {
      const double scaled = kBandwidth * lower(a, b);
      whitening.factor[a][b] = static_cast<float>(a == b ? 1 / scaled : scaled);
    }
  }
  return whitening;
}

// Every pixel's colour in kernel widths, and its cell of the palette.
class WhiteColours {
 public:
  WhiteColours(const Picture& opponent, const Marks& surround, const Execution& execution)
      : values_({3 * surround.shape().rows, surround.shape().columns}), cells_(surround.shape()) {
    const Whitening whitening = fit_whitening(opponent, surround);
    for_rows(surround.shape(), execution, [&](Index y, int) {
      dispatch<RarityKernels>([&](auto k) {
        k.whiten(row_of(opponent, y), whitening, &values_(3 * y, 0), &cells_(y, 0));
      });
    });
  }

  Colour operator()(Index y, Index x) const {
    return {values_(3 * y, x), values_(3 * y + 1, x), values_(3 * y + 2, x)};
  }
  [[nodiscard]] Index cell(Index y, Index x) const { return cells_(y, x); }

 private:
  Plane<float> values_;
  Plane<std::int32_t> cells_;
};

// The surround's colours, merged into the centroids of cells half a kernel width across.
class Palette {
 public:
  Palette(const WhiteColours& colours, const Marks& surround)
      : entries_(kPaletteCells * kPaletteCells * kPaletteCells, -1) {
    List<std::array<double, 4>> sums;
    for (Index y = 0; y < surround.shape().rows; ++y) {
      for (Index x = 0; x < surround.shape().columns; ++x) {
        if (surround(y, x) == 0) continue;
        std::int32_t& entry = entries_[colours.cell(y, x)];
        if (entry < 0) {
          entry = static_cast<std::int32_t>(sums.size());
          sums.emplace_back();
        }
        const Colour colour = colours(y, x);
        for (int a = 0; a < 3; ++a) sums[entry][a] += colour[a];
        sums[entry][3] += 1;
      }
    }
    double total = 0;
    for (const auto& sum : sums) total += sum[3];
    points_ = Plane<float>({4, round_up(std::ssize(sums), kMaxLanes)});
    for (Index i = 0; i < std::ssize(sums); ++i) {
      for (int a = 0; a < 3; ++a) points_(a, i) = static_cast<float>(sums[i][a] / sums[i][3]);
      points_(3, i) = static_cast<float>(sums[i][3] / total);
    }
  }

  [[nodiscard]] Index size() const { return points_.shape().columns; }
  [[nodiscard]] Index entry(Index cell) const { return entries_[cell]; }
  [[nodiscard]] Colour colour(Index i) const {
    return {points_(0, i), points_(1, i), points_(2, i)};
  }

  [[nodiscard]] float rarity(const Colour& place) const {
    const Colours points{{&points_(0, 0), &points_(1, 0), &points_(2, 0)}, size()};
    const auto density = [&](auto k) { return k.density(points, &points_(3, 0), place.data()); };
    return -std::log(dispatch<RarityKernels>(density)) / 2;
  }

 private:
  List<std::int32_t> entries_;
  Plane<float> points_;
};

// For display only, so each colour that the palette has stands for its whole cell.
void draw(const WhiteColours& colours, const Palette& palette, View<float> map,
          const Execution& execution) {
  List<float> known(palette.size());
  parallel_for(palette.size() / kMaxLanes, execution, [&](Index chunk, int) {
    for (Index i = chunk * kMaxLanes; i < (chunk + 1) * kMaxLanes; ++i) {
      known[i] = palette.rarity(palette.colour(i));
    }
  });
  parallel_for(map.rows, execution, [&](Index y, int) {
    for (Index x = 0; x < map.columns; ++x) {
      const Index entry = palette.entry(colours.cell(y, x));
      map(y, x) = entry < 0 ? palette.rarity(colours(y, x)) : known[entry];
    }
  });
}

}  // namespace

double colour_rarity(const Picture& opponent, const Marks& target, const Marks& surround,
                     View<float> map, const Execution& execution) {
  const WhiteColours colours(opponent, surround, execution);
  const Palette palette(colours, surround);
  if (map.data != nullptr) draw(colours, palette, map, execution);

  const Region region = bounding_region(target.view());
  List<std::array<double, 2>> row_sums(target.shape().rows);
  parallel_for(region.shape.rows, execution, [&](Index row, int) {
    const Index y = region.top + row;
    for (Index x = region.left; x < right(region); ++x) {
      if (target(y, x) == 0) continue;
      row_sums[y][0] += std::exp(kPooling * palette.rarity(colours(y, x)));
      row_sums[y][1] += 1;
    }
  });
  double sum = 0;
  double count = 0;
  for (const auto& row : row_sums) {
    sum += row[0];
    count += row[1];
  }
  return std::max(std::log(sum / count) / kPooling, 0.0);
}

}  // namespace striate::target
