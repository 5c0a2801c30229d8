#include "striate/mode.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

using namespace striate;

namespace {

// Columns of Gamma(3), whose mode is 2 and mean 3, in rows with one unused element.
std::vector<float> skewed(Index count, Index dims) {
  std::mt19937 random(1);
  const auto exponential = [&] { return -std::log((static_cast<double>(random()) + 1) / 0x1p32); };
  std::vector<float> values(count * (dims + 1), std::nanf(""));
  for (Index i = 0; i < count * (dims + 1); ++i) {
    if (i % (dims + 1) < dims) {
      values[i] = static_cast<float>(exponential() + exponential() + exponential());
    }
  }
  return values;
}

}  // namespace

TEST_CASE("find_mode finds the peak of a skewed density in strided rows") {
  const std::vector<float> values = skewed(50'000, 2);
  const Mode mode = find_mode(View<const float>(values.data(), {50'000, 2}, 3));
  CHECK(mode.peaks[0].converged);
  for (const double coordinate : mode.peaks[0].location) CHECK(std::abs(coordinate - 2) < 0.3);
  CHECK(std::accumulate(mode.weights.begin(), mode.weights.end(), 0.0) == doctest::Approx(1));
}

TEST_CASE("find_mode does not depend on threads, at any shape") {
  for (const Shape shape : {Shape{50, 1}, {65, 3}, {129, 15}, {1000, 16}, {777, 17}, {9001, 61}}) {
    const std::vector<float> values = skewed(shape.rows, shape.columns);
    const View<const float> samples(values.data(), shape, shape.columns + 1);
    CHECK(find_mode(samples, {}, {.threads = 1}).peaks[0].location ==
          find_mode(samples, {}, {.threads = 3}).peaks[0].location);
  }
}

TEST_CASE("find_mode refuses too few samples, and can be cancelled") {
  const std::vector<float> values = skewed(500, 2);
  CHECK_THROWS_AS((void)find_mode(View<const float>(values.data(), {49, 2}, 3)),
                  std::invalid_argument);
  const Execution stopped{.threads = 1, .cancelled = [] { return true; }};
  CHECK_THROWS_AS((void)find_mode(View<const float>(values.data(), {500, 2}, 3), {}, stopped),
                  Cancelled);
}
