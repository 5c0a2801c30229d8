#include "target/distinctness/footprint.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/blur.hpp"
#include "image/morphology.hpp"
#include "image/reductions.hpp"

namespace striate::target {
namespace {

// The near context is a Gaussian of the distance from the target, of this deviation in radii. At
// its peak, a pixel counts this many times more than a far one.
constexpr double kNearReach = 1.2;
constexpr float kNearGain = 3;
// A patch of the target's size whose centre is nearer than this many radii shows the target's edge.
constexpr double kPatchClearance = 1.2;

// One entry from each of `most` equal runs of a list, or all if it has no more. The place within
// the run moves by the golden ratio, so that samples of pixels do not line up in columns.
template <class T>
List<T> thinned(List<T> all, Index most) {
  const Index count = std::ssize(all);
  if (count <= most) return all;
  for (Index i = 0; i < most; ++i) {
    const double place = i + std::fmod(0.5 + i * std::numbers::phi, 1);
    all[i] = all[static_cast<Index>(place * count / most)];
  }
  all.resize(most);
  return all;
}

// The length of the shortest path of straight and diagonal steps from each pixel to a mark. The
// outermost pixels are left at infinity.
Plane<float> distances_from(const Marks& marks) {
  const auto [rows, columns] = marks.shape();
  Plane<float> lengths(marks.shape(), HUGE_VALF);
  for (const Index way : {1, -1}) {
    for (Index i = 1; i + 1 < rows; ++i) {
      const Index y = way > 0 ? i : rows - 1 - i;
      for (Index j = 1; j + 1 < columns; ++j) {
        const Index x = way > 0 ? j : columns - 1 - j;
        const float* before = &lengths(y - way, x);
        const float diagonal = std::min(before[-1], before[1]) + std::numbers::sqrt2_v<float>;
        const float known =
            marks(y, x) != 0 ? 0 : std::min({lengths(y, x), before[0] + 1, diagonal});
        lengths(y, x) = std::min(known, lengths(y, x - way) + 1);
      }
    }
  }
  return lengths;
}

float nearness(double radii) {
  return kNearGain * std::exp(static_cast<float>(radii * radii / (-2 * kNearReach * kNearReach)));
}

}  // namespace

Footprint::Footprint(View<const float> shares, double target_radius, const Thinning& thinning)
    : radius(target_radius),
      shape(shares.shape()),
      margin(static_cast<Index>(std::ceil((kPatchClearance + 2.5 * kNearReach) * radius))) {
  Plane<float> padded({shape.rows + 2 * margin, shape.columns + 2 * margin});
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(shares.row(y), shape.columns, &padded(y + margin, margin));
  }
  area = sum_of(padded);
  const float fullest = peak_of(&padded[0], padded.size());  // under 1 for a very thin target
  distances = distances_from(marks_above(padded, fullest / 2));
  Plane<float> soft(padded.shape());
  blur(padded.view(), 0.1 * radius, soft.view(), {.threads = 1});

  for (Index y = 1; y + 1 < padded.shape().rows; ++y) {
    for (Index x = 1; x + 1 < padded.shape().columns; ++x) {
      const Spot spot{y - margin, x - margin};
      const double radii = distances(y, x) / radius;
      if (padded(y, x) > kWhollyTarget * fullest) inside.push_back(spot);
      if (radii <= thinning.gap) covered.push_back(spot);
      if (radii > thinning.gap && radii < 2.5 * kNearReach) near.push_back({spot, nearness(radii)});
      const float beside = std::max(
          {distances(y - 1, x), distances(y + 1, x), distances(y, x - 1), distances(y, x + 1)});
      if (radii > 0 || beside == 0) continue;
      const float down = soft(y + 1, x) - soft(y - 1, x);
      const float across = soft(y, x + 1) - soft(y, x - 1);
      // The middle of a thin line has no direction.
      if (const float slope = std::hypot(down, across); slope > 1e-3F) {
        outline.push_back({spot, down / slope, across / slope});
      }
    }
  }
  colours = thinned(inside, thinning.colours);
  outline = thinned(std::move(outline), thinning.outline);
  const auto all_near = static_cast<float>(near.size());
  near = thinned(std::move(near), thinning.near);
  for (Weighted& one : near) one.weight *= all_near / static_cast<float>(near.size());
}

float Footprint::nearness_of_patch(Spot centre) const {
  const Spot at = centre + Spot{margin, margin};
  if (!at.within(distances.shape())) return 0;
  const double beyond = distances(at.y, at.x) / radius - kPatchClearance;
  return beyond < 0 ? -1 : nearness(beyond + 1);
}

Plane<float> disc_shares(double radius) {
  const auto half = static_cast<Index>(std::round(radius));
  Plane<float> shares({2 * half + 1, 2 * half + 1});
  for (Index y = -half; y <= half; ++y) {
    for (Index x = -half; x <= half; ++x) {
      const double share = radius + 0.5 - std::hypot(y, x);
      shares(y + half, x + half) = static_cast<float>(std::clamp(share, 0.0, 1.0));
    }
  }
  return shares;
}

}  // namespace striate::target
