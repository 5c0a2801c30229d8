#include "striate/structure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "filters/jet/labels.hpp"
#include "filters/jet/stream.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

PhaseLimit phase_limit(double phase) {
  const double sine = std::sin(phase);
  return {static_cast<float>(sine * std::abs(sine)), static_cast<float>(1 - sine * sine)};
}

class Labeller final : public JetSink {
 public:
  explicit Labeller(std::span<const LabelRule> rules) {
    for (const LabelRule& rule : rules) {
      rules_.push_back(
          {rule, phase_limit(rule.light_transition), phase_limit(rule.dark_transition)});
    }
  }

  void take(const float* const* terms, Index y, Index x, Index count) const override {
    dispatch<StructureKernels>([&](auto kernels) {
      for (const auto& [rule, light, dark] : rules_) {
        std::uint8_t* out = &rule.labels(y, x);
        if (rule.kind == LabelRule::Kind::gtt) {
          kernels.gtt(terms, count, rule.flat, light, dark, out);
        } else {
          kernels.bif(terms, count, rule.flat, rule.kind == LabelRule::Kind::oriented_bif, out);
        }
      }
    });
  }

 private:
  struct Prepared {
    LabelRule rule;
    PhaseLimit light;
    PhaseLimit dark;
  };
  List<Prepared> rules_;
};

// Applies one rule to each image, with that image's own plane and flat score.
void label_images(std::span<const Image> images, double sigma, double flatness,
                  const LabelRule& rule, Stack<std::uint8_t> labels, const Execution& execution) {
  require_classes(sigma, flatness);
  require_planes(images, 1, labels.planes, labels.shape());
  for_batch("image", labels.planes, labels.shape().size(), execution, [&](Index i) {
    const Survey levels = survey_for_labels(images[i], execution);
    LabelRule own = rule;
    own.labels = labels[i];
    own.flat = flat_score(flatness, 0, levels);
    label_pixels(images[i], levels, sigma, {&own, 1}, execution);
  });
}

}  // namespace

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

FlatScore flat_score(double flatness, double faintest, const Survey& levels) {
  // Either beats any other score. The offset's limit is beyond what the gain can cancel.
  constexpr double kHugeGain = 1e12;
  constexpr double kHugeOffset = 1e30;
  const double gain = std::min(flatness, kHugeGain);
  const double offset = (gain * levels.mean + faintest) / levels.scale;
  return {static_cast<float>(gain),
          static_cast<float>(std::clamp(offset, -kHugeOffset, kHugeOffset))};
}

void label_pixels(const Image& image, const Survey& levels, double sigma,
                  std::span<const LabelRule> rules, const Execution& execution) {
  const bool ignores_level =
      std::ranges::all_of(rules, [](const LabelRule& rule) { return rule.flat.gain == 0; });
  stream_jet(
      {.image = image, .levels = levels, .sigma = sigma, .order = 2, .rough_level = ignores_level},
      Labeller(rules), execution);
}

void basic_image_features(const Image& image, double sigma, View<std::uint8_t> labels,
                          const BifOptions& options, const Execution& execution) {
  basic_image_features(std::span(&image, 1), sigma, {labels, 1, 0}, options, execution);
}

void basic_image_features(std::span<const Image> images, double sigma, Stack<std::uint8_t> labels,
                          const BifOptions& options, const Execution& execution) {
  require_apart(images, labels);
  const auto kind = options.oriented ? LabelRule::Kind::oriented_bif : LabelRule::Kind::bif;
  label_images(images, sigma, options.flatness, {.kind = kind}, labels, execution);
}

void gtt_classes(const Image& image, double sigma, View<std::uint8_t> labels,
                 const GttOptions& options, const Execution& execution) {
  gtt_classes(std::span(&image, 1), sigma, {labels, 1, 0}, options, execution);
}

void gtt_classes(std::span<const Image> images, double sigma, Stack<std::uint8_t> labels,
                 const GttOptions& options, const Execution& execution) {
  require_apart(images, labels);
  constexpr double kQuarterTurn = std::numbers::pi / 2;
  require(-kQuarterTurn <= options.light_transition &&
              options.light_transition <= options.dark_transition &&
              options.dark_transition <= kQuarterTurn,
          "the transitions are ", options.light_transition, " and ", options.dark_transition,
          "; they must be the light and then the dark one, in order from -pi/2 to pi/2");
  const LabelRule rule{.kind = LabelRule::Kind::gtt,
                       .light_transition = options.light_transition,
                       .dark_transition = options.dark_transition};
  label_images(images, sigma, options.flatness, rule, labels, execution);
}

}  // namespace striate
