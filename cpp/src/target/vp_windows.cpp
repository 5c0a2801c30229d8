#include "target/vp_windows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/blur.hpp"
#include "image/plane.hpp"
#include "image/resample.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "target/vp_kernels.hpp"

namespace striate::rgff {
namespace {

constexpr Index kCell = 8;
// Windows are binomial blurs of the cells' means.
// For texture, sigma is one cell: 8 pixels.
constexpr std::array kTextureWindow{1.F / 16, 4.F / 16, 6.F / 16, 4.F / 16, 1.F / 16};
// For light, it is about 12 pixels, which passes what the coarsest filter does not.
constexpr std::array kLightWindow{1.F / 256,  8.F / 256,  28.F / 256, 56.F / 256, 70.F / 256,
                                  56.F / 256, 28.F / 256, 8.F / 256,  1.F / 256};
// Energy too faint to see (a contrast of 0.4%). Without it, rounding would give a blank a texture.
constexpr float kFaintEnergy = 0.01F;
// A window counts toward the spread if it holds no more blank than the clearest one, plus this.
constexpr float kMostBlank = 0.05F;
// A window is the target's if it changes by this share of the largest change.
constexpr float kTargetChange = 0.1F;

// The windows' means of some quantities, whose rows come from `source`.
List<Plane<float>> window_means(Shape shape, Index quantities, std::span<const float> window,
                                const RowSource& source, const Execution& execution) {
  const Shape cells{ceil_div(shape.rows, kCell), ceil_div(shape.columns, kCell)};
  List<Plane<float>> means(quantities, Plane<float>(cells));
  List<View<float>> views;
  for (Plane<float>& mean : means) views.push_back(mean.view());
  resample(shape, source, views, execution, Borders::whole_pixels);
  for (Plane<float>& mean : means) {
    const Plane<float> sharp = mean;
    blur(sharp.view(), window, mean.view(), execution);
  }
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
  const auto source = [&](Index y, View<float> rows) {
    dispatch<VpKernels>([&](auto k) {
      k.moments(pattern.even.row(y), pattern.odd.row(y), pattern.energy.row(y), gain, kFaintEnergy,
                shape.columns, rows.data);
    });
  };
  // For the filters' mean energy u: the magnitude of their mean response, u, u^2 and u ln u.
  const List<Plane<float>> means = window_means(shape, 4, kTextureWindow, source, execution);

  const Index count = means[0].size();
  FeatureLists features;
  for (std::vector<float>& feature : features) feature.resize(count);
  for (Index i = 0; i < count; ++i) {
    const float mean = means[1][i];
    const float variance = std::max(means[2][i] - mean * mean, 0.F);
    features[0][i] = means[0][i] / mean;
    features[1][i] = mean;
    features[2][i] = std::sqrt(variance);
    features[3][i] = variance / mean;
    features[4][i] = std::log(mean) - means[3][i] / mean;
  }
  return features;
}

std::vector<float> window_light(const Image& image, const Survey& levels, double luminance,
                                const Execution& execution) {
  const auto source = [&](Index y, View<float> row) { read_row(image, y, levels, row.data); };
  const List<Plane<float>> means = window_means(image.shape, 1, kLightWindow, source, execution);
  std::vector<float> light(means[0].size());
  for (Index i = 0; i < std::ssize(light); ++i) {
    const double level = levels.mean + levels.scale * means[0][i];
    light[i] = static_cast<float>(level / (luminance + std::abs(level)));
  }
  return light;
}

std::array<std::vector<float>, 2> window_colours(const Image& image, const Survey& levels,
                                                 double luminance, const Execution& execution) {
  const auto source = [&](Index y, View<float> rows) {
    for (int c = 0; c < 3; ++c) read_row(channel_of(image, c), y, levels, rows.row(c));
  };
  const List<Plane<float>> means = window_means(image.shape, 3, kLightWindow, source, execution);
  std::array<std::vector<float>, 2> colours;
  for (Index i = 0; i < means[0].size(); ++i) {
    const double red = means[0][i];
    const double green = means[1][i];
    const double blue = means[2][i];
    // The added light keeps shadows from having strong colours.
    const double sum =
        std::abs(3 * levels.mean + levels.scale * (red + green + blue)) + luminance / 3;
    colours[0].push_back(static_cast<float>(levels.scale * (red - green) / sum));
    colours[1].push_back(static_cast<float>(levels.scale * ((red + green) / 2 - blue) / sum));
  }
  return colours;
}

WindowDeviation::WindowDeviation(Blank blank, const Execution& execution) {
  if (blank.data == nullptr) return;
  const auto source = [&](Index y, View<float> row) {
    for (Index x = 0; x < blank.columns; ++x) row(0, x) = blank(y, x) != 0 ? 1.F : 0.F;
  };
  const Plane<float> shares = window_means(blank.shape(), 1, kLightWindow, source, execution)[0];
  const std::span all(&shares[0], shares.size());
  const float most = *std::min_element(all.begin(), all.end()) + kMostBlank;
  for (const float share : all) counted_.push_back(share <= most ? 1 : 0);
}

WindowDeviation WindowDeviation::around_target(std::span<const float> scene,
                                               std::span<const float> empty) const {
  WindowDeviation around = *this;
  around.counted_.resize(scene.size(), 1);
  std::vector<float> changes;
  for (std::size_t i = 0; i < scene.size(); ++i) {
    if (around.counted_[i] != 0) changes.push_back(std::abs(scene[i] - empty[i]));
  }
  const auto median = changes.begin() + std::ssize(changes) / 2;
  std::nth_element(changes.begin(), median, changes.end());
  const float most = std::max(*median, kTargetChange * *std::max_element(median, changes.end()));
  for (std::size_t i = 0; i < scene.size(); ++i) {
    if (std::abs(scene[i] - empty[i]) > most) around.counted_[i] = 0;
  }
  return around;
}

double WindowDeviation::operator()(std::span<const float> values) const {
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
