// From a pattern model, or from clusters of filters, to pictures.
#include <cmath>
#include <limits>

#include "image/pixels.hpp"
#include "rgff/kernels.hpp"
#include "rgff/maps.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/patterns.hpp"

namespace striate::rgff {
namespace {

// The constant that best stands for a sum of Gaussians on [low, high], weighted by that sum.
double plateau(const std::vector<double>& centres, double width, double low, double high) {
  constexpr int kSamples = 64;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kSamples; ++i) {
    const double place = low + (high - low) * (i + 0.5) / kSamples;
    double gain = 0;
    for (const double centre : centres) {
      gain += std::exp2(-4 * (place - centre) * (place - centre) / (width * width));
    }
    sum += gain;
    squares += gain * gain;
  }
  return sum > 0.01 ? squares / sum : 1;
}

// Of all even responses together: 0.67 for the default bank. Without it, each pattern would leave
// a ghost in the residual.
double summed_gain(const LogGaborBank& bank) {
  std::vector<double> octaves(bank.wavelengths);
  for (double& octave : octaves) octave = std::log2(octave);
  const auto [finest, coarsest] = std::minmax_element(octaves.begin(), octaves.end());
  const double step = 180.0 / bank.orientations;
  std::vector<double> angles(2 * bank.orientations);
  for (int o = 0; o < std::ssize(angles); ++o) angles[o] = o * step - 180;
  return plateau(octaves, bank.bandwidth_octaves, *finest, *coarsest) *
         plateau(angles, bank.degrees(), -step / 2, 0) / 2;
}

// Regions share every filter alike, so the sum over filters can come before the shares.
void synthesise_regions(const Spectrum& spectrum, float gain, Stack<const float> presence,
                        Stack<float> patterns, const Execution& execution) {
  const View<float> whole = patterns[0];
  spectrum.synthesise(List<float>(spectrum.plan().filters(), gain), whole, execution);
  for_rows(whole.shape(), execution, [&](Index y, int) {
    for (Index k = patterns.planes - 1; k >= 0; --k) {
      std::transform(whole.row(y), whole.row(y) + whole.columns, presence[k].row(y),
                     patterns[k].row(y), std::multiplies());
    }
  });
}

void synthesise_layers(const Spectrum& spectrum, float gain, View<const float> signatures,
                       Stack<const float> presence, Stack<float> patterns,
                       const Execution& execution) {
  const Shape rows{patterns.planes, patterns.shape().columns};
  for_rows(patterns.shape(), execution, [&](Index y, int) {
    for (Index k = 0; k < patterns.planes; ++k) std::fill_n(patterns[k].row(y), rows.columns, 0.F);
  });
  TileSink sink([&](const Tile& tile) {
    std::array<float, kMaxPatterns> weights{};
    for (Index k = 0; k < signatures.rows; ++k) weights[k] = signatures(k, tile.filter);
    for (Index row = 0, y = tile.top; row < tile.shape.rows; ++row, ++y) {
      const LayerRows layers{weights.data(),
                             {presence.first.row(y), rows, presence.stride},
                             {patterns.first.row(y), rows, patterns.stride}};
      dispatch<Kernels>([&](auto k) { k.deal_response(tile.even.row(row), gain, layers); });
    }
  });
  spectrum.stream({.energy = false, .response = true, .in_order = true}, sink, execution);
}

}  // namespace

void synthesise_patterns(const Spectrum& spectrum, const PatternModel& model,
                         Stack<const float> presence, Stack<float> patterns,
                         const Execution& execution) {
  const BankPlan& plan = spectrum.plan();
  const Shape signatures{model.count, plan.filters()};
  require(model.count <= kMaxPatterns && std::ssize(model.signatures) == signatures.size(),
          "the model was not made with this spectrum's bank");
  require_planes(presence, model.count, plan.shape());
  require_planes(patterns, model.count, plan.shape());
  if (model.count == 0) return;
  require(presence.first.data != patterns.first.data, "the patterns must not overlap the presence");
  const auto gain = static_cast<float>(1 / summed_gain(plan.bank()));
  if (model.arrangement == Arrangement::regions || model.count == 1) {
    return synthesise_regions(spectrum, gain, presence, patterns, execution);
  }
  synthesise_layers(spectrum, gain, {model.signatures.data(), signatures}, presence, patterns,
                    execution);
}

void synthesise_patterns(const Spectrum& spectrum, const Clusters& clusters, Stack<float> patterns,
                         const Execution& execution) {
  const BankPlan& plan = spectrum.plan();
  require(std::ssize(clusters.labels) == plan.filters(), "each filter of the bank needs a label");
  require(patterns.planes == clusters.count, "there are ", clusters.count, " clusters, but ",
          patterns.planes, " planes for their patterns");
  const auto weight = static_cast<float>(1 / summed_gain(plan.bank()));
  std::vector<float> weights(plan.filters());
  for (int label = 0; label < clusters.count; ++label) {
    for (int f = 0; f < plan.filters(); ++f) weights[f] = clusters.labels[f] == label ? weight : 0;
    spectrum.synthesise(weights, patterns[label], execution);
  }
}

void residual(const Image& image, Stack<const float> patterns, View<float> out,
              const Execution& execution) {
  require_apart(image, out);
  const Survey levels = survey(image, execution);
  require(out.shape() == image.shape && (patterns.planes == 0 || patterns.shape() == image.shape),
          "the patterns and the residual must have the image's size, ", image.shape);
  require_float_range(levels);
  require(std::abs(levels.mean) < std::numeric_limits<float>::max() / 2, "the image's mean is ",
          levels.mean, ", which float32 cannot hold; rescale the image");
  for_rows(image.shape, execution, [&](Index y, int) {
    const auto scale = static_cast<float>(levels.scale);
    float* row = out.row(y);
    read_row(image, y, levels, row);
    for (Index x = 0; x < out.columns; ++x) row[x] *= scale;
    for (Index plane = 0; plane < patterns.planes; ++plane) {
      const float* pattern = patterns[plane].row(y);
      for (Index x = 0; x < out.columns; ++x) row[x] -= pattern[x];
    }
    for (Index x = 0; x < out.columns; ++x) row[x] = static_cast<float>(row[x] + levels.mean);
  });
}

}  // namespace striate::rgff
