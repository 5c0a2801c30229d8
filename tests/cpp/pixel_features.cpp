#include "striate/pixel_features.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <stdexcept>
#include <vector>

using namespace striate;

// A Gaussian of sigma 2 adds 4 * (the sum of the pure squares' coefficients) to a quadratic.
TEST_CASE("the features of a quadratic volume are those of calculus") {
  constexpr Index kSide = 27;
  constexpr Index kMiddle = kSide / 2;
  const Spacing spacing{.x = 1, .y = 1.5, .z = 5};
  std::vector<double> values;
  for (Index i = 0; i < kSide * kSide * kSide; ++i) {
    const double x = spacing.x * static_cast<double>(i % kSide - kMiddle);
    const double y = spacing.y * static_cast<double>(i / kSide % kSide - kMiddle);
    const double z = spacing.z * static_cast<double>(i / kSide / kSide - kMiddle);
    values.push_back(3 * x + 4 * z + x * z + y * y);
  }
  std::vector<Image> slices;
  for (Index z = 0; z < kSide; ++z) {
    slices.emplace_back(&values[z * kSide * kSide], Shape{kSide, kSide});
  }

  const double sigmas[] = {2};
  const double expected[] = {4, 5, 2, 1, -1};
  std::vector<float> memory(10 * values.size());
  const Stack<float> features(memory.data(), kSide, {kSide, kSide * 5});
  voxel_features(slices, sigmas, features, {.spacing = spacing});
  for (Index c = 0; c < 5; ++c) {
    CHECK(std::abs(features[kMiddle](kMiddle, 5 * kMiddle + c) - expected[c]) < 1e-3);
  }
  CHECK_THROWS_AS(pixel_features(slices, sigmas, features), std::invalid_argument);

  const Stack<float> terms(memory.data(), 10 * kSide, {kSide, kSide});
  volume_jet(slices, 2, 2, spacing, terms);
  CHECK(std::abs(terms[volume_jet_index(1, 0, 1) * kSide + kMiddle](kMiddle, kMiddle) - 1) < 1e-3);
}
