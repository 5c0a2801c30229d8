// What every target in a scene is compared against, summed up once so that each costs little.
#pragma once

#include <array>

#include "image/morphology.hpp"
#include "target/distinctness/density.hpp"
#include "target/distinctness/footprint.hpp"
#include "target/distinctness/looks.hpp"

namespace striate::target {

// What kind of ground some pixels are.
struct Ground {
  float pixels = 0;
  Eigen::Vector3f mean = Eigen::Vector3f::Zero();  // of their colours
  // With one unit more on each axis, for the observer's own uncertainty.
  Eigen::Matrix3f covariance = Eigen::Matrix3f::Identity();
  float volume = 1;     // the covariance's determinant
  float roughness = 0;  // the log of their mean fine edge strength
};

class GroundSums {
 public:
  // Sums are taken about a look from nearby, so that float32 is enough for them.
  explicit GroundSums(const Look& origin) : origin_(origin.head<4>()) {}

  void add(const Look& look, float weight) {
    static_assert(kColour == 0 && kFineEdges == 3);
    const Eigen::Vector4f terms = look.head<4>().matrix() - origin_;
    sums_ += weight * terms;
    products_.noalias() += (weight * terms) * terms.head<3>().transpose();
    weight_ += weight;
  }
  [[nodiscard]] Ground ground() const;

 private:
  Eigen::Vector4f origin_;
  Eigen::Vector4f sums_ = Eigen::Vector4f::Zero();
  Eigen::Matrix<float, 4, 3> products_ = Eigen::Matrix<float, 4, 3>::Zero();
  float weight_ = 0;
};

// A square of the scene, two targets wide, whose pixels all get one weight in a far context. It is
// described as 3 x 3 plots, so that its ground shows between whatever lies on it.
inline constexpr Index kPlotsAcross = 3;
using Parcel = std::array<Ground, kPlotsAcross * kPlotsAcross>;

// A disc of the target's area, which might be mistaken for it.
struct Patch {
  Spot centre;
  Index parcel;
  float weight;  // 1 if all of it is clear surround
};

// Puts log edge strength and grain in about the units of colour: a fifth of either is one unit.
inline constexpr float kPatternGain = 5;

// Writes the axes on which patches are compared. The first kPatternAxes are for pattern: the logs
// of the fine and the coarse edge strength, and the grain. Then comes the colour.
inline constexpr int kPatternAxes = 4;
void describe_patch(const Look& mean, Points& points, Index column);

struct Scenery {
  struct Entry {
    std::int32_t colour;  // in the palette
    std::int32_t parcel;  // -1 if the pixel is not surround
  };

  // `clear` marks the pixels whose edges owe nothing to what is hidden.
  Scenery(Plane<Look> all_looks, const Marks& surround, const Marks& clear, double radius,
          const Execution& execution);

  Plane<Look> looks;
  Plane<Entry> entries;

  Plane<Parcel> parcels;
  Points palette;               // the scene's colours, with near ones merged
  Plane<float> parcel_colours;  // how many pixels of each parcel (row) have each colour (column)

  List<Patch> patches;
  Points patch_points;

  double clutter;  // the part of that name, which is the same for every place
};

}  // namespace striate::target
