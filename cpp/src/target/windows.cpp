#include "target/windows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rgff/kernels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate::rgff {
namespace {

constexpr Index kCell = 8;
// Each pass of [1 2 1] / 4 adds half a squared cell to a window's variance.
constexpr int kTexturePasses = 2;  // sigma is 8 pixels
constexpr int kLightPasses = 4;    // 12 pixels, which passes what the coarsest filter does not
// Energy too faint to see (a contrast of 0.4%). Without it, rounding would give a blank a texture.
constexpr float kFaintEnergy = 0.01F;
// A window counts toward the spread if it holds no more blank than the clearest one, plus this.
constexpr float kMostBlank = 0.05F;

struct WindowWorkspace {
  Buffer<float> cells;
  Buffer<float> rows;
};

void blur_line(float* values, Index count, Index stride) {
  float before = values[0];
  for (Index i = 0; i < count; ++i) {
    const float own = values[i * stride];
    values[i * stride] = (before + 2 * own + values[std::min(i + 1, count - 1) * stride]) / 4;
    before = own;
  }
}

// The windows' means of some quantities. add_row(y, sums) adds row y of each to a row of `sums`,
// whose last row is scratch.
template <class AddRow>
Stack<float> window_means(Shape shape, Index quantities, int passes, const AddRow& add_row,
                          WindowWorkspace& workspace, const Execution& execution) {
  const Shape cells{ceil_div(shape.rows, kCell), ceil_div(shape.columns, kCell)};
  const Stack<float> means(workspace.cells.reserve(quantities * cells.size()), quantities, cells);
  const Shape each{quantities + 1, shape.columns};
  const int workers = worker_count(execution);
  const Stack<float> rows(workspace.rows.reserve(workers * each.size()), workers, each);

  parallel_for(cells.rows, execution, [&](Index row, int worker) {
    const View<float> sums = rows[worker];
    std::fill_n(sums.data, each.size(), 0.F);
    const Index top = row * shape.rows / cells.rows;
    const Index bottom = (row + 1) * shape.rows / cells.rows;
    for (Index y = top; y < bottom; ++y) add_row(y, sums);
    for (Index column = 0, left = 0; column < cells.columns; ++column) {
      const Index right = (column + 1) * shape.columns / cells.columns;
      const auto area = static_cast<float>((bottom - top) * (right - left));
      for (Index q = 0; q < quantities; ++q) {
        means[q](row, column) = std::reduce(sums.row(q) + left, sums.row(q) + right) / area;
      }
      left = right;
    }
  });
  parallel_for(quantities, execution, [&](Index q, int) {
    for (int pass = 0; pass < passes; ++pass) {
      for (Index y = 0; y < cells.rows; ++y) blur_line(means[q].row(y), cells.columns, 1);
      for (Index x = 0; x < cells.columns; ++x) {
        blur_line(means[q].data + x, cells.rows, cells.columns);
      }
    }
  });
  return means;
}

}  // namespace

void require_one_size(Shape scene, Shape empty, Blank blank) {
  require(blank.data == nullptr || blank.shape() == scene, "the scene is ", scene,
          ", but the mask of blank places is ", blank.shape());
  require(scene == empty, "the scene is ", scene, ", but the empty scene is ", empty);
}

void require_luminance(double mean) {
  require(mean > 0, "the scene's mean is ", mean,
          "; contrast needs luminances, whose mean is positive");
}

FeatureLists window_features(const PatternSums& pattern, const Execution& execution) {
  const Shape shape = pattern.energy.shape();
  const float gain = 1 / static_cast<float>(pattern.filters);
  const auto add_row = [&](Index y, View<float> sums) {
    dispatch<Kernels>([&](auto k) {
      k.add_moments(pattern.even.row(y), pattern.odd.row(y), pattern.energy.row(y), gain,
                    kFaintEnergy, shape.columns, sums.data);
    });
  };
  const Lease<WindowWorkspace> workspace;
  const Stack<float> means = window_means(shape, 4, kTexturePasses, add_row, *workspace, execution);

  const Index count = means.shape().size();
  FeatureLists features;
  for (std::vector<float>& feature : features) feature.resize(count);
  for (Index i = 0; i < count; ++i) {
    const float mean = means[1].data[i];
    const float variance = std::max(means[2].data[i] - mean * mean, 0.F);
    features[0][i] = means[0].data[i] / mean;
    features[1][i] = mean;
    features[2][i] = std::sqrt(variance);
    features[3][i] = variance / mean;
    features[4][i] = std::log(mean) - means[3].data[i] / mean;
  }
  return features;
}

std::vector<float> window_light(const Image& image, const Survey& levels, double luminance,
                                const Execution& execution) {
  const auto add_row = [&](Index y, View<float> sums) {
    read_row(image, y, levels, sums.row(1));
    dispatch<Kernels>([&](auto k) { k.add(sums.row(1), sums.columns, sums.row(0)); });
  };
  const Lease<WindowWorkspace> workspace;
  const Stack<float> means =
      window_means(image.shape, 1, kLightPasses, add_row, *workspace, execution);
  std::vector<float> light(means.shape().size());
  for (Index i = 0; i < std::ssize(light); ++i) {
    const double level = levels.mean + levels.scale * means[0].data[i];
    light[i] = static_cast<float>(level / (luminance + std::abs(level)));
  }
  return light;
}

Spread::Spread(Blank blank, const Execution& execution) {
  if (blank.data == nullptr) return;
  const auto add_row = [&](Index y, View<float> sums) {
    for (Index x = 0; x < blank.columns; ++x) sums(0, x) += blank(y, x) != 0 ? 1.F : 0.F;
  };
  const Lease<WindowWorkspace> workspace;
  const View<float> shares =
      window_means(blank.shape(), 1, kLightPasses, add_row, *workspace, execution)[0];
  const std::span all(shares.data, shares.shape().size());
  const float most = *std::min_element(all.begin(), all.end()) + kMostBlank;
  for (const float share : all) counted_.push_back(share <= most ? 1 : 0);
}

double Spread::operator()(std::span<const float> values) const {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!counted_.empty() && counted_[i] == 0) continue;
    const double value = values[i];
    count += 1;
    sum += value;
    squares += value * value;
  }
  return std::sqrt(std::max(squares - sum * sum / count, 0.0) / count);
}

}  // namespace striate::rgff
