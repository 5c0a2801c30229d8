// Labelling one image at one sigma, by several rules that share its jet.
#pragma once

#include <span>

#include "filters/jet/structure_kernels.hpp"
#include "image/pixels.hpp"
#include "striate/structure.hpp"

namespace striate {

// One kind of label, and the plane that gets it.
struct LabelRule {
  enum class Kind : std::uint8_t { bif, oriented_bif, gtt };

  Kind kind = Kind::bif;
  View<std::uint8_t> labels = {};
  FlatScore flat = {};
  double light_transition = GttOptions{}.light_transition;
  double dark_transition = GttOptions{}.dark_transition;
};

void require_classes(double sigma, double flatness);

// The survey that the two functions below need.
Survey survey_for_labels(const Image& image, const Execution& execution);

// Pixels are flat up to a score of flatness * s00 + faintest, in the image's units.
FlatScore flat_score(double flatness, double faintest, const Survey& levels);

void label_pixels(const Image& image, const Survey& levels, double sigma,
                  std::span<const LabelRule> rules, const Execution& execution);

}  // namespace striate
