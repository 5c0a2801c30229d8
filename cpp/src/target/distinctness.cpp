#include <algorithm>
#include <cmath>

#include "image/reductions.hpp"
#include "runtime/require.hpp"
#include "target/gabrat.hpp"
#include "target/opponent.hpp"
#include "target/rarity.hpp"
#include "target/texture.hpp"
#include "target/weights.hpp"

namespace striate {
namespace {

using namespace striate::target;

// Search is led by the periphery, which sees little above 8 cycles per degree.
constexpr double kPixelsPerDegree = 16;
// Filters near the surround's border see this much more of the scene, in degrees.
constexpr double kMargin = 1;
// A pixel's colour is the target's or the surround's when they cover this much of it.
constexpr float kPure = 0.9F;

Region analysed_region(const Layout& layout) {
  return grown(layout.window(), kMargin * layout.pixels_per_degree(), layout.scene());
}

Shape analysed_shape(const Layout& layout) {
  const Shape shape =
      resampled_shape(analysed_region(layout).shape, layout.pixels_per_degree() / kPixelsPerDegree);
  require(shape.size() <= kMaxViewedPixels, "at this scale the scene spans ",
          shape.rows / kPixelsPerDegree, " x ", shape.columns / kPixelsPerDegree,
          " degrees, more than anyone sees; check pixels_per_degree, or give a smaller surround");
  return shape;
}

double square_degrees(const Layout& layout, const Picture& picture) {
  const double covered = sum_of(picture.target);
  const double pixels = covered / picture.target.size() * analysed_region(layout).shape.size();
  return pixels / layout.pixels_per_degree() / layout.pixels_per_degree();
}

void show(const Picture& light, const Marks& target, const Marks& surround,
          const DistinctnessMaps& maps) {
  const Shape shape = target.shape();
  require(maps.light.planes == 3 && maps.light.shape() == shape && maps.rarity.shape() == shape &&
              maps.roles.shape() == shape,
          "the maps must be ", shape, ", with three planes of light");
  for (Index y = 0; y < shape.rows; ++y) {
    for (int c = 0; c < 3; ++c) {
      std::copy_n(&light.channels[c](y, 0), shape.columns, maps.light[c].row(y));
    }
    for (Index x = 0; x < shape.columns; ++x) {
      Role role = light.ignored(y, x) > 0.5F ? Role::ignored : Role::other;
      if (surround(y, x) != 0) role = Role::surround;
      maps.roles(y, x) = target(y, x) != 0 ? Role::target : role;
    }
  }
}

}  // namespace

Shape distinctness_shape(Shape scene, Mask target, const Viewing& viewing) {
  return analysed_shape(Layout(scene, target, viewing));
}

Parts distinctness_parts(const Image& scene, Mask target, Encoding encoding, const Viewing& viewing,
                         const DistinctnessMaps* maps, const Execution& execution) {
  const Layout layout(scene.shape, target, viewing);
  const Shape shape = analysed_shape(layout);
  require(longer(shape) >= kPixelsPerDegree / 2, "at ", layout.pixels_per_degree(),
          " pixels per degree the scene spans under half a degree; check pixels_per_degree");
  Picture picture =
      adapted_light(scene, encoding, layout, analysed_region(layout), shape, execution);
  const Marks inside = mostly(picture.target, kPure);
  const Marks around = mostly(picture.surround, kPure);
  if (maps != nullptr) show(picture, inside, around, *maps);
  to_opponent(picture, execution);

  const Texture energies = texture(picture, inside, around, execution);
  const View<float> rarity_map = maps != nullptr ? maps->rarity : View<float>{};
  Parts parts{};
  parts[kColourRarity] = colour_rarity(picture, inside, around, rarity_map, execution);
  // Cues add before the logarithm, so pattern matters most where colour gives nothing away.
  parts[kPatternDifference] = std::log1p(energies.oddness * std::exp(1 - parts[kColourRarity]));
  parts[kClutter] = energies.clutter;
  parts[kOutlineDisruption] = outline_disruption(picture, std::nullopt, execution).value_or(0.5);
  parts[kSize] = std::log(square_degrees(layout, picture));
  return parts;
}

DistinctnessModel default_distinctness_model() { return kButterflyModel; }

double distinctness_score(const Parts& parts, const DistinctnessModel& model) {
  double score = model.offset;
  for (int i = 0; i < kPartCount; ++i) score += model.weights[i] * (parts[i] - model.typical[i]);
  return score;
}

}  // namespace striate
