// Succeeds if a cosine has its energy, and a NaN is refused despite the host's -ffast-math.
#include <bit>
#include <cmath>
#include <numbers>
#include <striate/log_gabor.hpp>

int main() {
  const striate::Shape shape{11, 44};  // FFTW transforms these lengths
  const striate::BankPlan plan({.wavelengths = {4}, .boundary = striate::Boundary::periodic},
                               shape);
  std::vector<float> pixels(shape.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = std::cos(std::numbers::pi / 2 * i);
  std::vector<float> maps(plan.filters() * pixels.size());
  const auto filter = [&] {
    striate::energy(plan, {pixels.data(), shape}, {maps.data(), plan.filters(), shape});
  };

  filter();
  if (std::abs(maps[0] - 0.5) > 1e-4) return 1;
  pixels[7] = std::bit_cast<float>(0x7fc00000U);
  try {
    filter();
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 2;
}
