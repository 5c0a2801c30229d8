// Which pixels of a scene are target, surround and ignored: a Viewing, checked and applied.
#pragma once

#include "image/rectangles.hpp"
#include "striate/target.hpp"

namespace striate::target {

// The scale at which filters given in pixels are meant.
inline constexpr double kReferencePixelsPerDegree = 32;

// A mask that is given must have the scene's shape.
void require_fit(Mask mask, Shape scene, const char* name);

class Layout {
 public:
  enum class Target : std::uint8_t { required, optional };
  Layout(Shape scene, Mask target, const Viewing& viewing, Target need = Target::required);

  [[nodiscard]] Shape scene() const { return scene_; }
  [[nodiscard]] double pixels_per_degree() const { return pixels_per_degree_; }
  [[nodiscard]] Region target_region() const { return target_region_; }
  [[nodiscard]] bool ignores() const { return viewing_.ignore.data != nullptr; }
  // Whether some pixels may be neither target nor surround.
  [[nodiscard]] bool has_unseen() const {
    return ignores() || viewing_.surround.data != nullptr || viewing_.surround_degrees;
  }
  // Holds the target and all of its surround.
  [[nodiscard]] Region window() const { return window_; }

  // The roles of `count` pixels of row y, from column `left` on.
  void roles(Index y, Index left, Index count, Role* out) const;

 private:
  void require_both_roles() const;

  Shape scene_;
  Mask target_;
  Viewing viewing_;
  double pixels_per_degree_ = 0;
  Region target_region_;
  Region reach_;  // the surround lies within this
  Region window_;
};

}  // namespace striate::target
