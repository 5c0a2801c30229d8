#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <numbers>
#include <vector>

#include "striate/pooling.hpp"
#include "striate/spectrum.hpp"

using namespace striate;

namespace {

constexpr Shape kShape{37, 48};

// Amplitude 0.5 and wavelength 12 along x: the peak of filter 2 * 12 + 0.
std::vector<float> stripes() {
  std::vector<float> pixels(kShape.size());
  for (Index i = 0; i < kShape.size(); ++i) {
    const auto x = static_cast<double>(i % kShape.columns);
    pixels[i] = static_cast<float>(3 + 0.5 * std::cos(2 * std::numbers::pi * (x + 0.5) / 12));
  }
  return pixels;
}

std::vector<float> speckle() {
  std::vector<float> pixels(kShape.size());
  for (Index i = 0; i < kShape.size(); ++i) pixels[i] = static_cast<float>(i * i % 97) / 97;
  return pixels;
}

struct RowCounter final : Sink {
  void take(const Tile& tile) override { rows += tile.shape.rows; }
  void finish(int filter) override { finished.push_back(filter); }
  std::atomic<Index> rows = 0;
  std::vector<int> finished;
};

}  // namespace

TEST_CASE("a cosine at a filter's peak has half its amplitude as energy") {
  const std::vector<float> pixels = stripes();
  for (const Boundary boundary : {Boundary::reflect, Boundary::periodic}) {
    const BankPlan plan({.boundary = boundary}, kShape);
    std::vector<float> maps(plan.filters() * kShape.size());
    const Stack<float> out(maps.data(), plan.filters(), kShape);
    energy(plan, Image(pixels.data(), kShape), out);
    CHECK(out[24](20, 47) == doctest::Approx(0.25).epsilon(1e-4));
    CHECK(out[30](20, 47) < 1e-5);

    std::vector<float> means(plan.filters());
    pooled_energy(plan, Image(pixels.data(), kShape), {}, {means.data(), plan.filters(), {1, 1}});
    CHECK(means[24] == doctest::Approx(0.25).epsilon(1e-4));
  }
}

TEST_CASE("synthesis is the weighted sum of even responses") {
  const std::vector<float> pixels = speckle();
  for (const Boundary boundary : {Boundary::reflect, Boundary::periodic}) {
    const Spectrum spectrum(BankPlan({.boundary = boundary}, kShape), {pixels.data(), kShape});
    std::vector<float> weights(60);
    std::vector<float> expected(kShape.size());
    std::vector<std::complex<float>> response(kShape.size());
    for (const int filter : {0, 6, 11, 15, 32, 59}) {
      weights[filter] = static_cast<float>(filter % 5) - 1.5F;
      spectrum.response(filter, {response.data(), kShape});
      for (Index i = 0; i < kShape.size(); ++i) expected[i] += weights[filter] * response[i].real();
    }
    std::vector<float> sum(kShape.size());
    spectrum.synthesise(weights, {sum.data(), kShape});
    float worst = 0;
    for (Index i = 0; i < kShape.size(); ++i)
      worst = std::max(worst, std::abs(sum[i] - expected[i]));
    CHECK(worst < 1e-5);
  }
}

TEST_CASE("one transform serves every plan of its size and boundary") {
  const std::vector<float> pixels = speckle();
  const Image image(pixels.data(), kShape);
  const BankPlan other({.wavelengths = {5}, .orientations = 3}, kShape);
  Spectrum shared(BankPlan({}, kShape), image);
  CHECK(!shared.share_with(BankPlan({.boundary = Boundary::periodic}, kShape)));
  REQUIRE(shared.share_with(other));
  std::vector<std::complex<float>> found(kShape.size());
  std::vector<std::complex<float>> expected(kShape.size());
  shared.response(2, {found.data(), kShape});
  Spectrum(other, image).response(2, {expected.data(), kShape});
  CHECK((found == expected));
}

TEST_CASE("a sink gets each row of each chosen filter once") {
  const std::vector<float> pixels = speckle();
  const Spectrum spectrum(BankPlan({}, kShape), {pixels.data(), kShape});
  const int filters[] = {40, 11, 1};
  RowCounter sink;
  spectrum.stream({.filters = filters, .in_order = true}, sink, {3});
  CHECK(sink.rows == 3 * kShape.rows);
  CHECK(sink.finished == std::vector{1, 11, 40});
}

TEST_CASE("the engine refuses what does not fit, and stops when asked") {
  const std::vector<float> pixels = speckle();
  const BankPlan plan({}, kShape);
  std::vector<float> maps(plan.filters() * kShape.size());
  const Image image(pixels.data(), kShape);
  RowCounter sink;
  CHECK_THROWS_AS(energy(plan, image, {maps.data(), 59, kShape}), std::invalid_argument);
  CHECK_THROWS_AS(Spectrum(plan, {pixels.data(), {36, 48}}), std::invalid_argument);
  CHECK_THROWS_AS(Spectrum().stream({}, sink), std::invalid_argument);
  CHECK_THROWS_AS(BankPlan({}, {1 << 16, 1 << 16}), std::invalid_argument);
  CHECK_THROWS_AS(energy(plan, image, {maps.data(), 60, kShape}, {2, [] { return true; }}),
                  Cancelled);
}
