// The local shares of an image's shades or colours. The bins follow the image's own spread of
// colours, and overlap, so that the shares change smoothly with the image.
#include <array>
#include <cmath>

#include "image/colour.hpp"
#include "image/pixels.hpp"
#include "image/resample.hpp"
#include "rgff/cells.hpp"

namespace striate::rgff {
namespace {

constexpr Index kSamplesPerSide = 4;  // of a cell
// A variance of colour under this share of the brightness's is noise, or a tint.
constexpr float kFaintColour = 0.002F;

// Evenly spaced bins on an axis that is squeezed beyond `reach` standard deviations.
struct Bins {
  int count;
  float reach;
};
constexpr std::array<Bins, 1> kGreyBins{{{8, 1.5F}}};
constexpr std::array<Bins, 3> kColourBins{{{3, 1.5F}, {5, 2.5F}, {5, 2.5F}}};

// Rows of brightness, and for a colour image of red less green and of yellow less blue.
Matrix sample_tones(const Image& image, Shape samples, const Execution& execution) {
  const Survey levels = survey(image, execution);
  Matrix channels(image.colour ? 3 : 1, samples.size());
  List<View<float>> planes;
  for (Index c = 0; c < channels.rows(); ++c) planes.emplace_back(channels[c].data(), samples);
  const auto read = [&](Index y, View<float> rows) {
    for (int c = 0; c < rows.rows; ++c) read_row(channel_of(image, c), y, levels, rows.row(c));
  };
  resample(image.shape, std::cref(read), planes, execution);
  if (!image.colour) return channels;
  Matrix axes(3, 3);
  std::ranges::transform(kLuminance, axes[0].begin(),
                         [](double v) { return static_cast<float>(v); });
  std::ranges::copy(std::array{1.F, -1.F, 0.F}, axes[1].begin());
  std::ranges::copy(std::array{0.5F, 0.5F, -1.F}, axes[2].begin());
  return product(axes, channels);
}

// Gram-Schmidt: each row loses its mean and what earlier rows predict of it, and gets unit
// variance. Only brightness is kept if the colour is faint.
void decorrelate(Matrix& tones) {
  const auto count = static_cast<float>(tones.columns());
  float noise = 1e-12F;
  bool coloured = false;
  for (Index axis = 0; axis < tones.rows(); ++axis) {
    const std::span values = tones[axis];
    const float mean = total(values) / count;
    for (float& value : values) value -= mean;
    for (Index earlier = 0; earlier < axis; ++earlier) {
      const float slope = dot(values, tones[earlier]) / count;
      for (Index i = 0; i < tones.columns(); ++i) values[i] -= slope * tones[earlier][i];
    }
    const float variance = dot(values, values) / count;
    multiply(values, 1 / std::sqrt(variance + noise));
    if (axis == 0) noise += kFaintColour * variance;
    coloured |= axis > 0 && variance > noise;
  }
  if (!coloured) tones.resize(1);
}

// Shares each sample between the two nearest bins of every axis.
template <std::size_t kAxes>
void count_shares(const Matrix& tones, const std::array<Bins, kAxes>& axes, CellMeans& means) {
  Index bins = 1;
  Matrix places = tones;  // in bins
  for (std::size_t a = 0; a < kAxes; ++a) {
    const auto last = static_cast<float>(axes[a].count - 1);
    for (float& value : places[a]) {
      const float squeezed = value / std::sqrt(value * value + axes[a].reach * axes[a].reach);
      value = last * std::min(std::max(0.5F + 0.6F * squeezed, 0.F), 0.9999F);
    }
    bins *= axes[a].count;
  }

  Matrix shares(means.cells.size(), bins);
  means.tones = Matrix(kAxes, means.cells.size());
  constexpr float kWeight = 1.F / (kSamplesPerSide * kSamplesPerSide);
  for (Index y = 0, sample = 0; y < kSamplesPerSide * means.cells.rows; ++y) {
    for (Index x = 0; x < kSamplesPerSide * means.cells.columns; ++x, ++sample) {
      const Index cell = y / kSamplesPerSide * means.cells.columns + x / kSamplesPerSide;
      std::array<int, 1 << kAxes> corners{};
      std::array<float, 1 << kAxes> weights{kWeight};
      for (std::size_t a = 0; a < kAxes; ++a) {
        means.tones[a][cell] += kWeight * tones[a][sample];
        const auto below = static_cast<int>(places[a][sample]);
        const float beyond = places[a][sample] - static_cast<float>(below);
        for (int i = 0, known = 1 << a; i < known; ++i) {
          corners[i] = corners[i] * axes[a].count + below;
          corners[known + i] = corners[i] + 1;
          weights[known + i] = weights[i] * beyond;
          weights[i] -= weights[known + i];
        }
      }
      for (std::size_t i = 0; i < corners.size(); ++i) shares[cell][corners[i]] += weights[i];
    }
  }
  means.palette = transposed(shares);
}

}  // namespace

void measure_palette(const Image& image, CellMeans& means, const Execution& execution) {
  const Shape samples{kSamplesPerSide * means.cells.rows, kSamplesPerSide * means.cells.columns};
  Matrix tones = sample_tones(image, samples, execution);
  decorrelate(tones);
  if (tones.rows() == 1) return count_shares(tones, kGreyBins, means);
  count_shares(tones, kColourBins, means);
}

}  // namespace striate::rgff
