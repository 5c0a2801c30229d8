// Views that cannot be what their caller meant.
#include <doctest/doctest.h>

#include <functional>
#include <vector>

#include "striate/congruency.hpp"
#include "striate/grey.hpp"
#include "striate/jet.hpp"
#include "striate/pooling.hpp"

using namespace striate;

TEST_CASE("short rows and outputs over inputs are refused, and neighbours are not") {
  constexpr Shape kSize{12, 10};
  const BankPlan plan({.wavelengths = {4}, .orientations = 1}, kSize);
  const BankPlan phases(congruency_bank(), kSize);
  std::vector<float> corners(kSize.size());
  using Call = std::function<void(const Image&, View<float>)>;
  const Call calls[] = {
      [&](const Image& in, View<float> out) { energy(plan, in, {out, 1, 0}); },
      [&](const Image& in, View<float> out) {
        pooled_energy(plan, in, {.cell = {1, 1}}, {out, 1, 0});
      },
      [&](const Image& in, View<float> out) { jet(in, 1, 0, {out, 1, 0}); },
      [&](const Image& in, View<float> out) { centred_grey(in, std::nullopt, out); },
      [&](const Image& in, View<float> out) {
        CongruencyMaps maps{};
        maps.edges = out;
        maps.corners = {corners.data(), kSize};
        phase_congruency(phases, in, {}, maps);
      }};
  for (const Call& call : calls) {
    std::vector<float> picture(4 * kSize.size());
    const auto at = [&](Index first, Index stride) {
      return View<float>(&picture[first], kSize, stride);
    };
    CHECK_NOTHROW(call(at(0, 20), at(10, 20)));
    CHECK_NOTHROW(call(at(220, -20), at(10, 20)));
    CHECK_THROWS_AS(call(at(0, 20), at(0, 20)), std::invalid_argument);
    CHECK_THROWS_AS(call(at(0, 20), at(9, 20)), std::invalid_argument);
    CHECK_THROWS_AS(call(at(0, 10), at(119, 10)), std::invalid_argument);
    CHECK_THROWS_AS(call(at(0, 9), at(200, 10)), std::invalid_argument);
    CHECK_THROWS_AS(call(at(0, 10), at(200, 9)), std::invalid_argument);
  }
}
