#include "target/rarity.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "target/kernels.hpp"

namespace striate::target {
namespace {

// The kernel's width, in standard deviations of the surround's colours.
constexpr double kBandwidth = 0.35;
// The target's pixels pool as a power mean of exp(rarity): one odd patch gives it away.
constexpr double kPooling = 1.3;

using Colour = std::array<float, 3>;

// Measures colours in kernel widths: by the surround's covariance, plus one unit in each channel
// for the observer's own uncertainty.
class Whitening {
 public:
  Whitening(const Picture& opponent, const Grid<std::uint8_t>& surround)
      : channels_(opponent.channels) {
    double count = 0;
    double sums[3] = {};
    double products[3][3] = {};
    for (Index i = 0; i < surround.size(); ++i) {
      if (surround[i] == 0) continue;
      const double colour[3] = {channels_[0][i], channels_[1][i], channels_[2][i]};
      count += 1;
      for (int a = 0; a < 3; ++a) {
        sums[a] += colour[a];
        for (int b = 0; b <= a; ++b) products[a][b] += colour[a] * colour[b];
      }
    }
    double lower[3][3] = {};  // Cholesky's factor
    for (int a = 0; a < 3; ++a) {
      mean_[a] = static_cast<float>(sums[a] / count);
      for (int b = 0; b <= a; ++b) {
        double rest = (products[a][b] - sums[a] * sums[b] / count) / count + (a == b ? 1 : 0);
        for (int k = 0; k < b; ++k) rest -= lower[a][k] * lower[b][k];
        lower[a][b] = a == b ? std::sqrt(rest) : rest / lower[b][b];
        const double scaled = kBandwidth * lower[a][b];
        factor_[a][b] = static_cast<float>(a == b ? 1 / scaled : scaled);
      }
    }
  }

  Colour operator()(Index pixel) const {
    Colour white{};
    for (int a = 0; a < 3; ++a) {
      float rest = channels_[a][pixel] - mean_[a];
      for (int b = 0; b < a; ++b) rest -= factor_[a][b] * white[b];
      white[a] = rest * factor_[a][a];
    }
    return white;
  }

 private:
  const List<Grid<float>>& channels_;
  Colour mean_{};
  float factor_[3][3] = {};  // with its diagonal inverted
};

// The surround's colours, merged into the centroids of cells half a kernel width across. Cells
// grow away from the mean, so that a finite grid holds every colour.
class Palette {
 public:
  Palette(const Whitening& whiten, const Grid<std::uint8_t>& surround)
      : entries_(kCells * kCells * kCells, -1) {
    List<std::array<double, 4>> sums;
    double total = 0;
    for (Index i = 0; i < surround.size(); ++i) {
      if (surround[i] == 0) continue;
      const Colour colour = whiten(i);
      std::int32_t& entry = entries_[cell(colour)];
      if (entry < 0) {
        entry = static_cast<std::int32_t>(sums.size());
        sums.emplace_back();
      }
      for (int a = 0; a < 3; ++a) sums[entry][a] += colour[a];
      sums[entry][3] += 1;
      total += 1;
    }
    points_ = Grid<float>({4, round_up(std::ssize(sums), kMaxLanes)});
    for (Index i = 0; i < std::ssize(sums); ++i) {
      for (int a = 0; a < 3; ++a) points_(a, i) = static_cast<float>(sums[i][a] / sums[i][3]);
      points_(3, i) = static_cast<float>(sums[i][3] / total);
    }
  }

  [[nodiscard]] Index size() const { return points_.shape().columns; }
  [[nodiscard]] Index entry(const Colour& colour) const { return entries_[cell(colour)]; }
  [[nodiscard]] Colour colour(Index i) const {
    return {points_(0, i), points_(1, i), points_(2, i)};
  }

  [[nodiscard]] float rarity(const Colour& place) const {
    const PointSet points{{&points_(0, 0), &points_(1, 0), &points_(2, 0)}, &points_(3, 0), size()};
    return -std::log(dispatch<Kernels>([&](auto k) { return k.density(points, place.data()); })) /
           2;
  }

 private:
  static constexpr Index kCells = 65;
  static constexpr float kKnee = 16;  // in kernel widths; cells are kKnee / 32 wide at the mean

  static Index cell(const Colour& colour) {
    Index index = 0;
    for (const float value : colour) {
      const float squeezed = value / (kKnee + std::abs(value));
      index = index * kCells + static_cast<Index>(squeezed * (kCells - 1) / 2 + kCells / 2.0F);
    }
    return index;
  }

  List<std::int32_t> entries_;
  Grid<float> points_;
};

// For display only, so each colour that the palette has stands for its whole cell.
void draw(const Whitening& whiten, const Palette& palette, View<float> map,
          const Execution& execution) {
  List<float> known(palette.size());
  parallel_for(palette.size() / kMaxLanes, execution, [&](Index chunk, int) {
    for (Index i = chunk * kMaxLanes; i < (chunk + 1) * kMaxLanes; ++i) {
      known[i] = palette.rarity(palette.colour(i));
    }
  });
  parallel_for(map.rows, execution, [&](Index y, int) {
    for (Index x = 0; x < map.columns; ++x) {
      const Colour colour = whiten(y * map.columns + x);
      const Index entry = palette.entry(colour);
      map(y, x) = entry < 0 ? palette.rarity(colour) : known[entry];
    }
  });
}

}  // namespace

double colour_rarity(const Picture& opponent, const Grid<std::uint8_t>& target,
                     const Grid<std::uint8_t>& surround, View<float> map,
                     const Execution& execution) {
  const Whitening whiten(opponent, surround);
  const Palette palette(whiten, surround);
  if (map.data != nullptr) draw(whiten, palette, map, execution);

  const auto [rows, columns] = target.shape();
  List<std::array<double, 2>> row_sums(rows);
  parallel_for(rows, execution, [&](Index y, int) {
    for (Index i = y * columns; i < (y + 1) * columns; ++i) {
      if (target[i] == 0) continue;
      row_sums[y][0] += std::exp(kPooling * palette.rarity(whiten(i)));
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
