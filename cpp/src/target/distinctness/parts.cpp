#include "target/distinctness/parts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "image/rectangles.hpp"
#include "image/reductions.hpp"
#include "image/row_kernels.hpp"
#include "target/distinctness/density_kernels.hpp"

namespace striate::target {
namespace {

// Two colours match within about this many standard deviations of the context's colours.
constexpr float kColourMatch = 0.35F;
// The target's own colours are in view too, with this weight. So rarity has a ceiling, and one
// speck of the same colour somewhere else changes little.
constexpr float kOwnShare = 0.0005F;
// No colour is rarer than if it covered a fiftieth of the target, so one odd pixel changes little.
constexpr float kLeastDensity = kOwnShare / 50;
// The target's pixels pool as a power mean of exp(rarity): one odd mark gives it away.
constexpr double kPooling = 1.3;
// A mean colour that lies more than this many standard deviations from the context's pops out, and
// rarity goes on rising past its ceiling.
constexpr double kPopOut = 4.5;
// Even on a perfectly regular ground, patches seem to vary by this much, squared.
constexpr float kLeastPatchVariance = 0.05F;
// Two patches match within about this many standard deviations of the context's patches.
constexpr float kPatchMatch = 0.7F;
// A lack of edges is harder to spot than an excess of them, so it counts this much.
constexpr double kLack = 0.5;
// The eye's blur, as a Gaussian's deviation in degrees. It halves contrast at 9 cycles per degree,
// and leaves under 1% at 25.
constexpr double kEyeBlur = 0.02;
// Area helps less and less beyond this many square degrees.
constexpr double kAmpleArea = 16;
// Vision falls off this many times faster upwards and downwards than sideways.
constexpr double kUpright = 1.5;
// A target this many of its radii from the start of a search is as easy as one with no known start.
constexpr double kUsualEccentricity = 10;

inline const Look& look_at(const Placed& target, Spot spot) {
  const Spot at = target.corner_in_looks + spot;
  const auto [rows, columns] = target.looks.shape();
  return target.looks(mirrored(at.y, rows), mirrored(at.x, columns));
}

double colour_rarity(const Scenery& scenery, const Placed& target, const Context& context,
                     const Whitening& whitening, View<float> map) {
  const Index count = std::ssize(target.footprint.colours);
  Points own = blank_points(kColourAxes, count);
  List<float> own_weights(own.shape().columns);
  for (Index i = 0; i < count; ++i) {
    const Look& look = look_at(target, target.footprint.colours[i]);
    for (int c = 0; c < kColourAxes; ++c) own(c, i) = look[kColour + c];
    own_weights[i] = kOwnShare / static_cast<float>(count);
  }
  own = whitening(own);
  const Points palette = whitening(scenery.palette);
  const auto rarities = [&](const Points& places, Index how_many) {
    List<float> values = densities(palette, context.colours, places, how_many);
    const List<float> more = densities(own, own_weights, places, how_many);
    for (Index i = 0; i < how_many; ++i)
      values[i] = -std::log(values[i] + more[i] + kLeastDensity) / 2;
    return values;
  };

  if (map.data != nullptr) {
    const List<float> known = rarities(palette, palette.shape().columns);
    for (Index y = 0; y < map.rows; ++y) {
      for (Index x = 0; x < map.columns; ++x) map(y, x) = known[scenery.entries(y, x).colour];
    }
  }
  double sum = 0;
  for (const float rarity : rarities(own, count)) sum += std::exp(kPooling * rarity);
  double squared = 0;
  for (int c = 0; c < kColourAxes; ++c) {
    const double mean = std::accumulate(&own(c, 0), &own(c, 0) + count, 0.0) / count;
    squared += std::pow(mean * kColourMatch / kPopOut, 2);
  }
  return std::max(std::log(sum / count) / kPooling, 0.0) + std::log1p(std::pow(squared, 4)) / 3;
}

struct PatchComparison {
  double look_alikes;
  double pattern_oddness;  // the mean squared standard score on the axes of pattern
  double busyness;
};

PatchComparison compare_patches(const Scenery& scenery, const Placed& target,
                                const Context& context) {
  Look sum = Look::Zero();
  for (const Spot spot : target.footprint.inside) sum += look_at(target, spot);
  Points own = blank_points(kPatchAxes, 1);
  describe_patch(sum / static_cast<float>(target.footprint.inside.size()), own, 0);
  const Whitening whitening =
      Whitening::of(scenery.patch_points, context.patches, kLeastPatchVariance, kPatchMatch);
  const double busyness = (own(0, 0) - whitening.mean()[0]) / kPatternGain;
  own = whitening(own);
  double oddness = 0;
  for (int axis = 0; axis < kPatternAxes; ++axis) {
    const bool lacks_edges = axis < 2 && own(axis, 0) < 0;
    oddness += std::pow(own(axis, 0) * kPatchMatch * (lacks_edges ? kLack : 1), 2) / kPatternAxes;
  }
  const float density = densities(whitening(scenery.patch_points), context.patches, own, 1)[0];
  return {std::log(density) / 4, oddness, busyness};
}

// The mean share of the outline's edge strength that lies in edges which cross it.
double outline_disruption(const Placed& target, const Whitening& whitening) {
  // In the whitening's units. It makes the share 1/2 on plain ground.
  constexpr float kNoEdge = 0.01F;
  const Eigen::Matrix3f matrix = whitening.matrix().topLeftCorner<3, 3>();
  double sum = 0;
  for (const Footprint::Edge& edge : target.footprint.outline) {
    const auto slope = [&](Spot step) -> Eigen::Vector3f {
      const Look change = look_at(target, edge.spot + step) - look_at(target, edge.spot - step);
      return matrix * change.segment<3>(kSmoothColour).matrix();
    };
    const Eigen::Vector3f down = slope({1, 0});
    const Eigen::Vector3f across = slope({0, 1});
    const float along = (edge.down * down + edge.across * across).norm() + kNoEdge;
    const float crossing = (edge.across * down - edge.down * across).norm() + kNoEdge;
    sum += crossing / (along + crossing);
  }
  return target.footprint.outline.empty() ? 0.5 : sum / std::ssize(target.footprint.outline);
}

// The log of the share of the target's contrast energy that a Gaussian blur leaves. The blur damps
// every frequency, so the share can only fall as it widens. That energy is the contrast's dot
// product with itself blurred twice. Moving the blur along one axis to the other factor leaves a
// product that is zero outside the target's bounding box.
double acuity(const Placed& target, const Eigen::Vector3f& backdrop, double sigma) {
  const auto [rows, columns] = target.footprint.shape;
  const double variance = 2 * sigma * sigma;
  const auto tap = [&](Index k) { return std::exp(-0.5 * k * k / variance); };
  const double wanted = 4.4 * std::sqrt(variance);  // beyond this, taps are under 1e-4
  const auto reach = static_cast<Index>(std::min<double>(wanted, longer({rows, columns})));
  double total = 0;
  for (Index k = -reach; k <= reach; ++k) total += tap(k);
  total = std::max(total, std::sqrt(2 * std::numbers::pi * variance));  // with any taps cut off

  // Four values to a pixel, and zeros after each row so that shifts along it never reach the next.
  const Index stride = 4 * (columns + reach);
  const Index size = rows * stride;
  List<float> contrast(size);
  const Eigen::Array4f behind(backdrop[0], backdrop[1], backdrop[2], 0);
  for (const Spot spot : target.footprint.inside) {
    Eigen::Map<Eigen::Array4f> values(&contrast[spot.y * stride + 4 * spot.x]);
    values = look_at(target, spot).head<4>() - behind;
    values[3] = 1;  // so that a target with no contrast fades as a plain one does
  }
  const auto blurred = [&](Index step) {
    List<float> sums = contrast;
    dispatch<RowKernels>([&](auto kernels) {
      for (Index k = 1; k <= reach && k * step < size; ++k) {
        const auto weight = static_cast<float>(tap(k));
        kernels.add_scaled(&contrast[k * step], weight, size - k * step, sums.data());
        kernels.add_scaled(contrast.data(), weight, size - k * step, &sums[k * step]);
      }
    });
    return sums;
  };
  const double after = dot_product(blurred(4).data(), blurred(stride).data(), size);
  const double before = dot_product(contrast.data(), contrast.data(), size);
  return std::log(after / (total * total * before));
}

}  // namespace

Parts parts_of(const Scenery& scenery, const Placed& target, double pixels_per_degree,
               View<float> rarity_map) {
  const Context context = context_of(scenery, target.footprint, target.corner);
  const Whitening colours = Whitening::of(scenery.palette, context.colours, 1, kColourMatch);
  const PatchComparison patches = compare_patches(scenery, target, context);
  const double area = target.footprint.area / (pixels_per_degree * pixels_per_degree);

  Parts parts{};
  parts[kColourRarity] = colour_rarity(scenery, target, context, colours, rarity_map);
  // Cues add before the logarithm, so pattern matters most where colour gives nothing away.
  parts[kPatternDifference] =
      std::log1p(patches.pattern_oddness * std::exp(1 - parts[kColourRarity]));
  parts[kClutter] = scenery.clutter;
  parts[kOutlineDisruption] = outline_disruption(target, colours);
  parts[kSize] = size_part(area);
  parts[kLookAlikes] = patches.look_alikes;
  parts[kBusyness] = patches.busyness;
  parts[kAcuity] = acuity(target, context.backdrop.value_or(colours.mean().head<3>()),
                          kEyeBlur * pixels_per_degree);
  return parts;
}

double size_part(double square_degrees) { return -std::log(1 / square_degrees + 1 / kAmpleArea); }

double eccentricity(const Viewing& viewing, double y, double x, double radius) {
  if (!viewing.fixation) return 0;
  const double away = std::hypot(x - viewing.fixation->x, kUpright * (y - viewing.fixation->y));
  return std::log((1 + std::pow(away / (kUsualEccentricity * radius), 2)) / 2);
}

}  // namespace striate::target
