#include "striate/grey.hpp"

#include <doctest/doctest.h>

#include <array>

using namespace striate;

TEST_CASE("centred_grey keeps small differences on a large offset") {
  const std::array<double, 4> pixels{1e12, 1e12, 1e12 + 2, 1e12 + 6};
  const Image image(pixels.data(), {1, 4});
  std::array<float, 4> centred{};
  const View<float> out(centred.data(), {1, 4});

  const GreyLevels whole = centred_grey(image, std::nullopt, out);
  CHECK(whole.mean == 1e12 + 2);
  CHECK(whole.scale * centred[3] == 4);
  CHECK(whole.scale * whole.deviation == doctest::Approx(2.4494897));

  const auto deviation = [&](std::array<bool, 4> mask) {
    return whole.scale * centred_grey(image, View<const bool>(mask.data(), {1, 4}), out).deviation;
  };
  CHECK(deviation({true, false, false, true}) == 3);
  CHECK(deviation({true, true, false, false}) == 0);
  CHECK_THROWS_AS(deviation({}), std::invalid_argument);
}
