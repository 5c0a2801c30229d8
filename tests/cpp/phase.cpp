#include <doctest/doctest.h>

#include <vector>

#include "striate/congruency.hpp"
#include "striate/monogenic.hpp"
#include "striate/spectrum.hpp"

using namespace striate;

TEST_CASE("congruency's moments need neither its angles nor a transform of its own") {
  const Shape shape{40, 53};
  std::vector<float> pixels(shape.size());
  for (Index i = 0; i < shape.size(); ++i) pixels[i] = i / 53 > 15 && i % 53 > 20 ? 1 : 0;
  const Image image(pixels.data(), shape);
  const BankPlan plan(congruency_bank(), shape);

  std::vector<float> full(4 * shape.size());
  const Stack<float> all(full.data(), 4, shape);
  phase_congruency(plan, image, {}, {all[0], all[1], all[2], all[3]});
  CHECK(all[0](30, 21) > 0.1);

  std::vector<float> moments(2 * shape.size());
  const Stack<float> two(moments.data(), 2, shape);
  phase_congruency(Spectrum(plan, image), image, {}, {two[0], two[1], {}, {}});
  full.resize(moments.size());
  CHECK(moments == full);

  CHECK_THROWS_AS(phase_congruency(plan, image, {}, {two[0], two[1], two[0], {}}),
                  std::invalid_argument);
  CHECK_THROWS_AS(monogenic(plan, image, {two[0], two[1], two[0]}), std::invalid_argument);
  LogGaborBank uneven = congruency_bank({.orientations = 2});
  uneven.angles = {0, 1};
  CHECK_THROWS_AS(phase_congruency({uneven, shape}, image, {}, {two[0], two[1], {}, {}}),
                  std::invalid_argument);
}
