#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "striate/icons.hpp"
#include "striate/jet.hpp"
#include "striate/structure.hpp"

using namespace striate;

namespace {

template <class Formula>
std::vector<float> drawn(Shape shape, const Formula& formula) {
  std::vector<float> pixels;
  for (Index y = 0; y < shape.rows; ++y) {
    for (Index x = 0; x < shape.columns; ++x) {
      pixels.push_back(static_cast<float>(formula(static_cast<double>(x), static_cast<double>(y))));
    }
  }
  return pixels;
}

}  // namespace

// These cosines are their own mirror images, so the formula holds up to the border.
TEST_CASE("the jet of a cosine is right at any shape, stride and sigma") {
  std::mt19937 random(1);
  const double pi = std::acos(-1.0);
  for (const double sigma : {0.5, 1.0, 3.7, 3.8, 11.0, 29.0, 45.0, 900.0}) {
    for (int trial = 0; trial < 6; ++trial) {
      const Shape shape{Index(5 + random() % 120), Index(5 + random() % (trial ? 90 : 2300))};
      const int order = static_cast<int>(random() % 5);
      const double wx = pi / static_cast<double>(shape.columns);
      const double wy = pi / static_cast<double>(shape.rows);
      const auto pixels = drawn(shape, [&](double x, double y) {
        return std::cos(wx * (x + 0.5)) * std::cos(wy * (y + 0.5));
      });
      const Index stride = shape.columns + 1 + Index(random() % 5);
      std::vector<float> out(jet_terms(order) * shape.rows * stride, 7.0F);
      const Stack<float> terms({out.data(), shape, stride}, jet_terms(order), shape.rows * stride);
      jet({pixels.data(), shape}, sigma, order, terms, {.threads = 1 + trial % 3});

      const double blur = std::exp(-0.5 * sigma * sigma * (wx * wx + wy * wy));
      const int i = order / 2;
      const int j = order - i;
      const auto expected = drawn(shape, [&](double x, double y) {
        return blur * std::pow(wx, i) * std::cos(wx * (x + 0.5) + i * pi / 2) * std::pow(wy, j) *
               std::cos(wy * (y + 0.5) + j * pi / 2);
      });
      double error = 0;
      for (Index k = 0; k < shape.size(); ++k) {
        const float found = terms[jet_index(i, j)](k / shape.columns, k % shape.columns);
        error = std::max<double>(error, std::abs(found - expected[k]));
      }
      CHECK(error * std::pow(sigma, order) < 3e-5);
      CHECK(std::count(out.begin(), out.end(), 7.0F) ==
            terms.planes * shape.rows * (stride - shape.columns));
    }
  }
}

TEST_CASE("each row is a profile of its own") {
  const Shape shape{2, 41};
  const auto rows = drawn(shape, [](double x, double y) { return (y + 1) * x; });
  std::vector<float> out(2 * 2 * 41);
  const Stack<float> jets(out.data(), 2, {2, 41});
  profile_jets({rows.data(), shape}, 2, 1, jets);
  CHECK(jets[0](0, 20) == doctest::Approx(20));
  CHECK(jets[1](1, 20) == doctest::Approx(2));
}

TEST_CASE("a bright column is a light line and a light bar") {
  const Shape shape{9, 33};
  const auto pixels = drawn(shape, [](double x, double) { return x == 16; });
  const Image image(pixels.data(), shape);
  std::vector<std::uint8_t> memory(shape.size());
  const View<std::uint8_t> labels(memory.data(), shape);
  basic_image_features(image, 1, labels);
  CHECK(Bif{labels(4, 16)} == Bif::light_line);
  CHECK(Bif{labels(4, 0)} == Bif::flat);
  basic_image_features(image, 1, labels, {.oriented = true});
  CHECK(OrientedBif{labels(4, 16)} == OrientedBif::light_line);
  gtt_classes(image, 1, labels);
  CHECK(GttClass{labels(4, 16)} == GttClass::light_bar);
  CHECK(GttClass{labels(4, 17)} == GttClass::edge);

  std::vector<std::int64_t> counts(kBifColumns);
  bif_columns({&image, 1}, 1, {counts.data(), {1, kBifColumns}});
  CHECK(counts[4 * (216 + 36 + 6 + 1)] == shape.rows);
}

TEST_CASE("jets refuse wrong outputs, and can be cancelled") {
  const Shape shape{8, 8};
  std::vector<float> pixels(shape.size());
  std::vector<float> out(6 * shape.size());
  const Image image(pixels.data(), shape);
  CHECK_THROWS_AS(jet(image, 1, 2, {out.data(), 3, shape}), std::invalid_argument);
  CHECK_THROWS_AS(jet(image, 1, 2, {out.data(), 6, {4, 16}}), std::invalid_argument);
  CHECK_THROWS_AS(jet(image, 1, 2, {out.data(), 6, shape}, {.cancelled = [] { return true; }}),
                  Cancelled);
}

TEST_CASE("the simplest icon of a slope is a step, and has that slope") {
  const float slope[] = {0.5F, 0.2F, 0};
  const Index side = icon_side(1.5);
  for (const Norm norm : {Norm::range, Norm::total_variation}) {
    std::vector<float> icon(side * side);
    std::vector<float> measured(3 * side * side);
    patch_icons({slope, {1, 3}}, 1.5, norm, {icon.data(), 1, {side, side}});
    jet(Image(icon.data(), {side, side}), 1.5, 1, {measured.data(), 3, {side, side}});
    const Index centre = side * side / 2;
    CHECK(measured[centre] == doctest::Approx(0.5).epsilon(1e-4));
    CHECK(measured[side * side + centre] == doctest::Approx(0.2).epsilon(1e-4));
    CHECK(icon[centre + 3] == doctest::Approx(icon[centre + 2]).epsilon(0.02));
  }
}
