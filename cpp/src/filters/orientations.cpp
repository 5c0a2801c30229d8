#include "filters/orientations.hpp"

#include <cmath>
#include <numbers>

#include "runtime/require.hpp"

namespace striate {

void require_scales_and_angles(std::span<const double> wavelengths, int orientations,
                               std::span<const double> angles) {
  require(!wavelengths.empty(), "a bank needs at least one wavelength");
  for (const double wavelength : wavelengths) require_within("a wavelength", wavelength, 2, 100000);
  require_within("orientations", orientations, 1, 360);
  require(std::ssize(wavelengths) * orientations <= kMaxFilters, "the bank has ",
          wavelengths.size(), " x ", orientations, " filters; the limit is ", kMaxFilters);
  require(angles.empty() || std::ssize(angles) == orientations, "there are ", angles.size(),
          " angles for ", orientations, " orientations");
  for (const double angle : angles) {
    require(std::abs(angle) < 6.3, "an angle is ", angle,
            "; angles are radians, from -2 pi to 2 pi");
  }
}

void require_bandwidths(const char* name, double common, std::span<const double> by_scale,
                        Index scales, double least, double most) {
  require(by_scale.empty() || std::ssize(by_scale) == scales, name, " has ", by_scale.size(),
          " values for ", scales, " wavelengths");
  for (Index scale = 0; scale < scales; ++scale) {
    require_within(name, at_scale(common, by_scale, scale), least, most);
  }
}

Orientations::Orientations(int count, std::span<const double> given) : partners_(count, -1) {
  constexpr double kHalfTurn = std::numbers::pi;
  for (int i = 0; i < count; ++i) {
    angles_.push_back(given.empty() ? kHalfTurn * i / count
                                    : std::remainder(given[i], 2 * kHalfTurn));
    // Mirroring turns the angle t into pi - t. Closer than this, float32 cannot tell two apart.
    for (int other = 0; other < i && partners_[i] < 0; ++other) {
      const double miss = std::remainder(angles_[i] + angles_[other] - kHalfTurn, 2 * kHalfTurn);
      if (partners_[other] >= 0 || std::abs(miss) > 2e-7) continue;
      partners_[i] = other;
      partners_[other] = i;
    }
  }
}

int Orientations::mirror_partner(int filter) const {
  const int own = filter % static_cast<int>(angles_.size());
  return partners_[own] < 0 ? -1 : filter - own + partners_[own];
}

}  // namespace striate
