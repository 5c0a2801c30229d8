#include "target/distinctness/context.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "image/row_kernels.hpp"

namespace striate::target {
namespace {

// Two grounds are the same up to the first of these distances, and hardly alike from the second on.
constexpr float kSameGround = 0.3F;
constexpr float kOtherGround = 0.75F;
// No weight falls below this, so that a context is never empty.
constexpr float kLeastWeight = 1e-6F;

// The Bhattacharyya distance between normal distributions of colour and of roughness, whose
// deviation is taken to be 1.
float distance_between(const Ground& a, const Ground& b) {
  const Eigen::Matrix3f both = (a.covariance + b.covariance) / 2;
  const Eigen::Vector3f offset = a.mean - b.mean;
  const float rougher = a.roughness - b.roughness;
  return (offset.dot(both.inverse() * offset) + rougher * rougher) / 8 +
         std::log(both.determinant() / std::sqrt(a.volume * b.volume)) / 2;
}

// From 1 if any of the parcel's plots is the same ground as `near`, down to nearly 0.
float likeness(const Parcel& parcel, const Ground& near, double radius) {
  float least = HUGE_VALF;
  for (const Ground& plot : parcel) {
    if (plot.pixels < radius * radius / 2) continue;  // too few to judge by
    least = std::min(least, distance_between(plot, near));
    if (least <= kSameGround) return 1;
  }
  if (least == HUGE_VALF) return 1;
  const float beyond = (least - kSameGround) / (kOtherGround - kSameGround);
  return std::max(std::exp(-beyond * beyond * beyond * beyond), kLeastWeight);
}

Plane<float> far_weights(const Plane<Parcel>& parcels, const Ground& near, double radius) {
  const Shape grid = parcels.shape();
  Plane<float> weights(grid, 1);
  if (near.pixels == 0) return weights;
  for (Index i = 0; i < parcels.size(); ++i) {
    const float weight = likeness(parcels[i], near, radius);
    // A parcel beside other ground holds a strip of it, so it counts no more than its neighbours.
    const Spot at{i / grid.columns, i % grid.columns};
    for (const Spot step : {Spot{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}}) {
      if (const Spot next = at + step; next.within(grid)) {
        weights(next.y, next.x) = std::min(weights(next.y, next.x), weight);
      }
    }
  }
  return weights;
}

void normalise(List<float>& weights) {
  Eigen::Map<Eigen::ArrayXf> all(weights.data(), std::ssize(weights));
  all = all.max(0.F);
  all *= 1 / std::max(all.sum(), 1e-30F);
}

}  // namespace

Context context_of(const Scenery& scenery, const Footprint& footprint, Spot corner) {
  const auto surround_at = [&](Spot spot) {
    return spot.within(scenery.entries.shape()) && scenery.entries(spot.y, spot.x).parcel >= 0;
  };
  const Index colours = scenery.palette.shape().columns;
  Context context{List<float>(colours), List<float>(scenery.patch_points.shape().columns),
                  std::nullopt};

  std::optional<GroundSums> sums;
  for (const auto& [spot, weight] : footprint.near) {
    const Spot at = corner + spot;
    if (!surround_at(at)) continue;
    if (!sums) sums.emplace(scenery.looks(at.y, at.x));
    sums->add(scenery.looks(at.y, at.x), weight);
    context.colours[scenery.entries(at.y, at.x).colour] += weight;
  }

  const Ground near = sums ? sums->ground() : Ground{};
  const Plane<float> far = far_weights(scenery.parcels, near, footprint.radius);
  dispatch<RowKernels>([&](auto kernels) {
    for (Index parcel = 0; parcel < far.size(); ++parcel) {
      kernels.add_scaled(&scenery.parcel_colours(parcel, 0), far[parcel], colours,
                         context.colours.data());
    }
  });
  // What lies under the target is not seen. A trace is left, in case there is nothing else.
  for (const Spot spot : footprint.covered) {
    const Spot at = corner + spot;
    if (!surround_at(at)) continue;
    const Scenery::Entry entry = scenery.entries(at.y, at.x);
    context.colours[entry.colour] -= 0.999F * far[entry.parcel];
  }
  normalise(context.colours);

  for (Index i = 0; i < std::ssize(scenery.patches); ++i) {
    const Patch& patch = scenery.patches[i];
    const float nearness = footprint.nearness_of_patch(patch.centre - corner);
    context.patches[i] = patch.weight * (nearness < 0 ? kLeastWeight * far[patch.parcel]
                                                      : nearness + far[patch.parcel]);
  }
  normalise(context.patches);

  if (sums) context.backdrop = near.mean;
  return context;
}

}  // namespace striate::target
