#include "striate/structure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "filters/jet/stream.hpp"
#include "filters/jet/structure_kernels.hpp"
#include "runtime/batch.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr int kColumnScales = 4;
constexpr int kColumnClasses = 6;

void require_classes(double sigma, double flatness) {
  require_jet(sigma, 2);
  require(flatness >= 0 && std::isfinite(flatness), "flatness is ", flatness,
          "; it must be finite and at least 0");
}

// The labels need fourth powers of the jet. With the largest deviation near 2^24, those fit float32
// for structure down to about 1e-15 of it.
Survey survey_for_labels(const Image& image, const Execution& execution) {
  Survey levels = robust_survey(image, execution);
  levels.scale = std::max(std::ldexp(levels.scale, -24), std::numeric_limits<double>::min());
  return levels;
}

FlatScore flat_score(double flatness, const Survey& levels) {
  // Either beats any other score. The offset's limit is beyond what the gain can cancel.
  constexpr double kHugeGain = 1e12;
  constexpr double kHugeOffset = 1e30;
  const double gain = std::min(flatness, kHugeGain);
  const double offset = gain * levels.mean / levels.scale;
  return {static_cast<float>(gain),
          static_cast<float>(std::clamp(offset, -kHugeOffset, kHugeOffset))};
}

PhaseLimit phase_limit(double phase) {
  const double sine = std::sin(phase);
  return {static_cast<float>(sine * std::abs(sine)), static_cast<float>(1 - sine * sine)};
}

// Calls label(kernels, terms, count, flat, labels) on each run of pixels.
template <class Label>
void label_pixels(const Image& image, const Survey& levels, double sigma, double flatness,
                  View<std::uint8_t> labels, const Execution& execution, const Label& label) {
  struct Labeller final : JetSink {
    Labeller(const Label& rule, FlatScore score, View<std::uint8_t> to)
        : label(rule), flat(score), out(to) {}
    void take(const float* const* terms, Index y, Index x, Index count) const override {
      dispatch<StructureKernels>(
          [&](auto kernels) { label(kernels, terms, count, flat, &out(y, x)); });
    }
    const Label& label;
    FlatScore flat;
    View<std::uint8_t> out;
  };
  const Labeller sink(label, flat_score(flatness, levels), labels);
  stream_jet(
      {.image = image, .levels = levels, .sigma = sigma, .order = 2, .rough_level = flatness == 0},
      sink, execution);
}

void label_bifs(const Image& image, const Survey& levels, double sigma, View<std::uint8_t> labels,
                const BifOptions& options, const Execution& execution) {
  label_pixels(image, levels, sigma, options.flatness, labels, execution,
               [&](auto kernels, auto terms, Index count, FlatScore flat, std::uint8_t* out) {
                 kernels.bif(terms, count, flat, options.oriented, out);
               });
}

void count_columns(Stack<const std::uint8_t> labels, std::int64_t* counts,
                   const Execution& execution) {
  constexpr Index kRun = 1024;
  std::int64_t tally[kBifColumns + 1] = {};  // the last bin takes the flat pixels
  std::uint16_t bins[kRun];
  const Index pixels = labels.shape().size();
  for (Index first = 0; first < pixels; first += kRun) {
    if (first % (kRun * kRun) == 0) checkpoint(execution);
    const Index run = std::min(kRun, pixels - first);
    for (Index i = 0; i < run; ++i) {
      std::uint16_t bin = 0;
      std::uint8_t least = 1;
      for (int scale = 0; scale < kColumnScales; ++scale) {
        const std::uint8_t label = labels[scale].data[first + i];
        bin = static_cast<std::uint16_t>(bin * kColumnClasses + label - 1);
        least = std::min(least, label);
      }
      bins[i] = least == 0 ? std::uint16_t{kBifColumns} : bin;
    }
    for (Index i = 0; i < run; ++i) ++tally[bins[i]];
  }
  std::copy_n(tally, kBifColumns, counts);
}

}  // namespace

void basic_image_features(const Image& image, double sigma, View<std::uint8_t> labels,
                          const BifOptions& options, const Execution& execution) {
  basic_image_features(std::span(&image, 1), sigma, {labels, 1, 0}, options, execution);
}

void basic_image_features(std::span<const Image> images, double sigma, Stack<std::uint8_t> labels,
                          const BifOptions& options, const Execution& execution) {
  require_classes(sigma, options.flatness);
  require_planes(images, 1, labels.planes, labels.shape());
  for_batch("image", labels.planes, labels.shape().size(), execution, [&](Index i) {
    label_bifs(images[i], survey_for_labels(images[i], execution), sigma, labels[i], options,
               execution);
  });
}

void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                 double flatness, const Execution& execution) {
  bif_columns(images, sigma, counts, flatness, {}, execution);
}

void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                 double flatness, View<const std::uint8_t> mask, const Execution& execution) {
  constexpr double kWidest = kMaxSigma / (1 << (kColumnScales - 1));
  require_within("sigma", sigma, kMinSigma, kWidest);
  require_classes(sigma, flatness);
  const Shape needed{std::ssize(images), kBifColumns};
  require(counts.shape() == needed, "the counts must be ", needed, ", not ", counts.shape());
  const Index pixels = images.empty() ? 0 : images[0].shape.size();
  for_batch("image", counts.rows, pixels, execution, [&](Index i) {
    const Shape shape = images[i].shape;
    if (mask.data != nullptr) require_mask(mask, shape);
    const Survey levels = survey_for_labels(images[i], execution);
    const Buffer<std::uint8_t> memory(kColumnScales * shape.size());
    const Stack<std::uint8_t> labels(memory.data(), kColumnScales, shape);
    for (int scale = 0; scale < kColumnScales; ++scale) {
      label_bifs(images[i], levels, sigma * (1 << scale), labels[scale], {.flatness = flatness},
                 execution);
    }
    for (Index y = 0; y < mask.rows && mask.data != nullptr; ++y) {
      for (Index x = 0; x < mask.columns; ++x) {
        if (mask(y, x) == 0) labels[0](y, x) = 0;  // flat pixels are not counted
      }
    }
    count_columns(labels, counts.row(i), execution);
  });
}

void gtt_classes(const Image& image, double sigma, View<std::uint8_t> labels,
                 const GttOptions& options, const Execution& execution) {
  gtt_classes(std::span(&image, 1), sigma, {labels, 1, 0}, options, execution);
}

void gtt_classes(std::span<const Image> images, double sigma, Stack<std::uint8_t> labels,
                 const GttOptions& options, const Execution& execution) {
  require_classes(sigma, options.flatness);
  require_planes(images, 1, labels.planes, labels.shape());
  constexpr double kQuarterTurn = std::numbers::pi / 2;
  require(-kQuarterTurn <= options.light_transition &&
              options.light_transition <= options.dark_transition &&
              options.dark_transition <= kQuarterTurn,
          "the transitions are ", options.light_transition, " and ", options.dark_transition,
          "; they must be the light and then the dark one, in order from -pi/2 to pi/2");
  const PhaseLimit light = phase_limit(options.light_transition);
  const PhaseLimit dark = phase_limit(options.dark_transition);
  for_batch("image", labels.planes, labels.shape().size(), execution, [&](Index i) {
    label_pixels(images[i], survey_for_labels(images[i], execution), sigma, options.flatness,
                 labels[i], execution,
                 [&](auto kernels, auto terms, Index count, FlatScore flat, std::uint8_t* out) {
                   kernels.gtt(terms, count, flat, light, dark, out);
                 });
  });
}

}  // namespace striate
